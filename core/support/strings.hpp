// Cutting text into parts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpubmc {

// Empty parts are kept, so there is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trimmed(std::string_view text);
// Words end at blanks, and quotes and backslashes work as in a shell. Throws InputError for a quote that stays open.
std::vector<std::string> shell_words(std::string_view text);

}  // namespace gpubmc
