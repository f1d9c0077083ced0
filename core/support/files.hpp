// Text files, read by line and written whole.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpubmc {

// Of a regular file; none of any other. A line ends as clang ends it, and a byte-order mark is part of the first.
std::vector<std::string> read_lines(const std::string& file);
// Whether they were saved as UTF-16 or UTF-32, with a byte-order mark or without.
bool is_wide_text(const std::vector<std::string>& lines);
// Throws InputError, naming the cause, unless all of it was written.
void write_file(const std::string& file, std::string_view text);

// In any case. The extensions are in lower case, with their dots.
bool has_extension(const std::string& file, const std::vector<std::string>& extensions);

}  // namespace gpubmc
