// The user's text as a part of XML, HTML, CSV and commands, in which it must stay text.
#pragma once

#include <string>
#include <string_view>

namespace gpubmc::report {

// For XML and HTML, in content or in an attribute. Line breaks stay.
std::string xml_text(std::string_view text);
// The same for a sentence in HTML, in which backticks enclose code.
std::string html_prose(std::string_view text);
// Printable, and one word to a shell, which expands nothing in it.
std::string shell_word(std::string_view text);
// One field, which no spreadsheet takes for a formula.
std::string csv_field(std::string_view text);

}  // namespace gpubmc::report
