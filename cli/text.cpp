#include "cli/text.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "cli/excerpt.hpp"
#include "cli/option_values.hpp"

namespace gpubmc::cli {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

}  // namespace

// Reading a pipe or a device, which a #line directive may name, could block or never end.
std::vector<std::string> read_lines(const std::string& file) {
  std::vector<std::string> lines;
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    for (const std::string_view part : split(line, '\r')) lines.emplace_back(part);
  }
  return lines;
}

bool is_wide_text(const std::vector<std::string>& lines) {
  if (lines.empty()) return false;
  const std::string start = lines[0].substr(0, 8) + (lines.size() > 1 ? lines[1].substr(0, 1) : "");
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.find('\0') != std::string::npos;
}

void write_file(const std::string& file, std::string_view text) {
  std::ofstream stream(file, std::ios::binary);
  stream << text;
  if (stream) stream.close();
  if (!stream) throw InputError("cannot write " + file + ": " + std::generic_category().message(errno));
}

bool has_extension(const std::string& file, const std::vector<std::string>& extensions) {
  std::string extension = std::filesystem::path(file).extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::ranges::count(extensions, extension) != 0;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string> shell_words(std::string_view text) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool separates = quote == 0 && kBlanks.find(c) != std::string_view::npos;
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    const bool escapes = c == '\\' && at + 1 < text.size() &&
                         (quote == 0 || (quote == '"' && (text[at + 1] == '"' || text[at + 1] == '\\')));
    if (escapes) {
      words.back() += text[++at];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (in_word) {
      words.back() += c;
    }
  }
  if (quote != 0) throw InputError(std::string("a ") + quote + " is not closed");
  return words;
}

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

}  // namespace gpubmc::cli
