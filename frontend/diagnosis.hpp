// Reads clang's messages, and says in one line what keeps a file from compiling and which option would help.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpubmc::frontend {

struct CompileError {
  std::string file;  // of the first place that is the user's; empty if there is none
  size_t line = 0;
  size_t column = 0;
  std::string message;
  std::string own_place;      // FILE:LINE, even in a library
  bool is_directive = false;  // #error

  std::string place() const;
  std::optional<std::string> missing_header() const;
  // The names that it quotes, each without its qualifiers and with its outermost one.
  std::vector<std::string> names() const;
  // Whether a declaration that the compiler has not seen would explain it.
  bool lacks_declaration() const;
  // The one of these absent headers that would declare what it names.
  std::optional<std::string> header_to_blame(const std::set<std::string>& absent) const;
};

std::vector<CompileError> errors_in(const std::string& diagnostics);

// "FILE:LINE: message; remedy".
std::string explain(const CompileError& error, const std::set<std::string>& absent_headers);

}  // namespace gpubmc::frontend
