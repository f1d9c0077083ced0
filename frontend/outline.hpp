// The rough shape of C++ text that need not compile: its tokens, declarations and function bodies.
#pragma once

#include <string_view>
#include <vector>

namespace gpubmc::frontend {

// Words, literals and single other characters, without comments. The views are into `text`.
std::vector<std::string_view> tokens_of(std::string_view text);

bool is_identifier(std::string_view token);

// Lines and columns count from 1, as in clang's messages.
size_t offset_of(std::string_view text, size_t line, size_t column);

struct Directive {
  std::string_view text;     // from the # to the end of its last line
  std::string_view command;  // such as "ifdef"
  std::vector<std::string_view> operands;
};

std::vector<Directive> directives_of(std::string_view text);

struct Extent {
  size_t begin = 0;
  size_t end = 0;
  bool contains(size_t offset) const { return begin <= offset && offset < end; }
};

struct Namespace {
  Extent extent;
  std::vector<std::string_view> names;  // none if its members are found without one
};

struct Outline {
  std::vector<Namespace> namespaces;  // outer ones first
  std::vector<Extent> declarations;   // those of namespaces, the global one included
  std::vector<Extent> bodies;         // of the outermost functions, between the braces
};

// Empty if the braces do not match, as can happen across the branches of an #if.
Outline outline_of(std::string_view text);

}  // namespace gpubmc::frontend
