#include "report/render/excerpt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "core/support/files.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kTabStop = 8;
constexpr size_t kMaxExcerpt = 160;

// Source files are UTF-8 whatever the user's locale. Where the system lacks this one, all but ASCII is spelt out.
class Utf8Locale {
 public:
  Utf8Locale() : utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), previous_(uselocale(utf8_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(previous_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_;
  locale_t previous_;
};

struct Glyph {
  std::string text;
  size_t byte = 0;
  size_t column = 0;
};

bool reorders_text(wchar_t c) { return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069); }

// Ends with an empty glyph at the end of the text.
std::vector<Glyph> glyphs(std::string_view text) {
  const Utf8Locale locale;
  std::vector<Glyph> result;
  size_t column = 0;
  for (size_t byte = 0; byte < text.size();) {
    wchar_t c = 0;
    std::mbstate_t state{};
    size_t length = std::max<size_t>(1, std::mbrtowc(&c, &text[byte], text.size() - byte, &state));
    std::string shown;
    int width = -1;
    if (length > text.size() - byte) {
      length = 1;
      shown = fmt::format("<{:02X}>", static_cast<uint8_t>(text[byte]));
    } else if (c == L'\t') {
      shown.assign(kTabStop - column % kTabStop, ' ');
    } else if (wcwidth(c) < 0 || c == 0 || reorders_text(c)) {
      shown = fmt::format("<U+{:04X}>", static_cast<uint32_t>(c));
    } else {
      shown = text.substr(byte, length);
      width = wcwidth(c);
    }
    result.push_back({shown, byte, column});
    byte += length;
    column += width < 0 ? shown.size() : width;
  }
  result.push_back({"", text.size(), column});
  return result;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::string result;
  for (const Glyph& glyph : glyphs(text)) result += glyph.text;
  return result;
}

Excerpt excerpt(std::string_view line, uint32_t column) {
  const std::vector<Glyph> all = glyphs(line);
  const bool has_caret = column > 0 && column <= line.size() + 1;
  const size_t caret =
      has_caret ? std::prev(std::ranges::upper_bound(all, size_t{column} - 1, {}, &Glyph::byte))->column : 0;
  const size_t skipped = all.back().column > kMaxExcerpt && caret > kMaxExcerpt / 2 ? caret - kMaxExcerpt / 2 : 0;
  const auto first = std::ranges::lower_bound(all, skipped, {}, &Glyph::column);
  Excerpt result{.text = skipped > 0 ? "..." : ""};
  if (has_caret) result.caret = result.text.size() + caret - first->column;
  for (auto glyph = first; !glyph->text.empty(); ++glyph) {
    if (glyph->column >= skipped + kMaxExcerpt) {
      result.text += "...";
      break;
    }
    result.text += glyph->text;
  }
  return result;
}

const std::vector<std::string>& SourceFiles::lines(const std::string& file) {
  const auto [entry, added] = lines_.try_emplace(file);
  if (added) entry->second = read_lines(file);
  return entry->second;
}

std::optional<Excerpt> SourceFiles::at(const Location& location) {
  const std::vector<std::string>& all = lines(location.file);
  if (location.line == 0 || location.line > all.size()) return std::nullopt;
  return excerpt(all[location.line - 1], location.column);
}

}  // namespace gpubmc::report
