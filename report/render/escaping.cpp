#include "report/render/escaping.hpp"

#include <fmt/format.h>

#include <algorithm>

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

std::string html_prose(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '`');
  std::string result;
  for (size_t at = 0; at < parts.size(); ++at) {
    const std::string part = xml_text(parts[at]);
    result += at % 2 == 0 ? part : at + 1 < parts.size() ? "<code>" + part + "</code>" : "`" + part;
  }
  return result;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return c < 0x80 &&
           (std::isalnum(c) != 0 || std::string_view("_-+=.,:/@%").find(static_cast<char>(c)) != std::string::npos);
  };
  if (!text.empty() && !text.starts_with('=') && std::ranges::all_of(text, is_plain)) return std::string(text);
  const bool is_printable = printable(text) == text;
  std::string word = is_printable ? "'" : "$'";
  for (const char c : text) {
    if (is_printable) {
      word += c == '\'' ? "'\\''" : std::string(1, c);
    } else {
      word += is_plain(c) ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  return word + "'";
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
