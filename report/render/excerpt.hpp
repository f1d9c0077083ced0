// The user's text, made fit for a terminal.
#pragma once

#include <map>

#include "report/report.hpp"

namespace gpubmc::report {

// Expands tabs, and spells out control characters and bytes that are not UTF-8, so that no text can drive a terminal.
std::string printable(std::string_view text);

struct Excerpt {
  std::string text;             // printable, and clipped if the line is very long
  std::optional<size_t> caret;  // in terminal columns, from 0
};

// `column` counts bytes from 1, as clang does.
Excerpt excerpt(std::string_view line, uint32_t column);

class SourceFiles {
 public:
  const std::vector<std::string>& lines(const std::string& file);
  // None if there is no such line.
  std::optional<Excerpt> at(const Location& location);

 private:
  std::map<std::string, std::vector<std::string>> lines_;
};

}  // namespace gpubmc::report
