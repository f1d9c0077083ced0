#include "core/support/files.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "core/support/errors.hpp"
#include "core/support/strings.hpp"

namespace gpubmc {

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

}  // namespace gpubmc
