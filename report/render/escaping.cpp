#include "report/render/escaping.hpp"

#include "core/support/strings.hpp"
#include "report/render/excerpt.hpp"

namespace gpubmc::report {

std::string xml_text(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(text, '\n')) {
    for (const char c : printable(line)) {
      switch (c) {
        case '<': result += "&lt;"; break;
        case '>': result += "&gt;"; break;
        case '&': result += "&amp;"; break;
        case '"': result += "&quot;"; break;
        case '\'': result += "&#39;"; break;
        default: result += c;
      }
    }
    result += '\n';
  }
  result.pop_back();
  return result;
}

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  if (field.find_first_of("=+-@") == 0 || (field.starts_with(' ') && !trimmed(field).empty())) field.insert(0, "'");
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  std::string result = "\"";
  for (const char c : field) result.append(c == '"' ? 2 : 1, c);
  return result + '"';
}

}  // namespace gpubmc::report
