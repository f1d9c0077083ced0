// Files as text, and text as a part of the formats that reports come in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpubmc::cli {

// Of a regular file; none of any other. A line ends as clang ends it, and a byte-order mark is part of the first.
std::vector<std::string> read_lines(const std::string& file);
// Whether they were saved as UTF-16 or UTF-32, with a byte-order mark or without.
bool is_wide_text(const std::vector<std::string>& lines);
// Throws InputError, naming the cause, unless all of it was written.
void write_file(const std::string& file, std::string_view text);

// In any case. The extensions are in lower case, with their dots.
bool has_extension(const std::string& file, const std::vector<std::string>& extensions);

std::string_view trimmed(std::string_view text);
// Words end at blanks, and quotes and backslashes work as in a shell. Throws InputError for a quote that stays open.
std::vector<std::string> shell_words(std::string_view text);

// For XML and HTML, in content or in an attribute. Line breaks stay.
std::string xml_text(std::string_view text);
// One field, which no spreadsheet takes for a formula.
std::string csv_field(std::string_view text);

}  // namespace gpubmc::cli
