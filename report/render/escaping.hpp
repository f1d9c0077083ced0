// The user's text as a part of XML, HTML and CSV, in which it must stay text.
#pragma once

#include <string>
#include <string_view>

namespace gpubmc::report {

// For XML and HTML, in content or in an attribute. Line breaks stay.
std::string xml_text(std::string_view text);
// One field, which no spreadsheet takes for a formula.
std::string csv_field(std::string_view text);

}  // namespace gpubmc::report
