// The rough shape of C++ text that need not compile: its tokens, declarations and function bodies.
#pragma once

#include <string_view>
#include <vector>

namespace gpubmc::frontend {

// Words, literals and single other characters, without comments. The views are into `text`.
std::vector<std::string_view> tokens_of(std::string_view text, std::vector<std::string_view>* directives = nullptr);

struct Extent {
  size_t begin = 0;
  size_t end = 0;
  bool contains(size_t offset) const { return begin <= offset && offset < end; }
};

struct Outline {
  std::vector<Extent> declarations;  // those of namespaces, the global one included
  std::vector<Extent> bodies;        // of the outermost functions, between the braces
};

// Empty if the braces do not match, as can happen across the branches of an #if.
Outline outline_of(std::string_view text);

}  // namespace gpubmc::frontend
