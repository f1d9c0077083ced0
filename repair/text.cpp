#include "repair/text.hpp"

#include <algorithm>
#include <array>

namespace gpubmc::repair {
namespace {

constexpr std::array<std::string_view, 18> kOperators{
    "::", "->", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "==", "!=", "<=", ">=", "&&", "||"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80) != 0;
}

size_t continuation_length(std::string_view rest) {
  return rest.starts_with("\\\n") ? 2 : rest.starts_with("\\\r\n") ? 3 : 0;
}

// Of white space other than a line end, or of a comment; else 0.
size_t blank_length(std::string_view rest) {
  if (std::string_view(" \t\r\f\v").find(rest[0]) != kNowhere) return 1;
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (!rest.starts_with("//")) return continuation_length(rest);
  size_t length = 0;
  while (length < rest.size() && rest[length] != '\n')
    length += std::max<size_t>(continuation_length(rest.substr(length)), 1);
  return length;
}

// A quote that is not closed on its line, as in the text of an #error, stands for itself.
size_t literal_length(std::string_view rest) {
  for (size_t at = 1; at < rest.size() && rest[at] != '\n'; ++at) {
    if (rest[at] == rest[0]) return at + 1;
    if (rest[at] == '\\') at += std::max<size_t>(continuation_length(rest.substr(at)), 2) - 1;
  }
  return 1;
}

size_t token_length(std::string_view rest) {
  if (rest[0] == '"' || rest[0] == '\'') return literal_length(rest);
  if (!is_word_character(rest[0])) {
    return std::ranges::count(kOperators, rest.substr(0, 2)) != 0 ? 2 : 1;
  }
  const bool is_number = is_digit(rest[0]);
  size_t length = 1;
  while (length < rest.size() &&
         (is_word_character(rest[length]) || (is_number && (rest[length] == '.' || rest[length] == '\'')))) {
    ++length;
  }
  if (length > 3 || !rest.substr(length - 1).starts_with("R\"")) return length;
  const size_t open = rest.find('(', length);
  if (open == kNowhere) return length;
  const std::string closer = ")" + std::string(rest.substr(length + 1, open - length - 1)) + "\"";
  const size_t close = rest.find(closer, open);
  return close == kNowhere ? length : close + closer.size();
}

}  // namespace

bool Token::is_word() const {
  return !text.empty() && is_word_character(text[0]) && !is_digit(text[0]) && !is_string();
}

bool Token::is_one_of(std::initializer_list<std::string_view> texts) const {
  return std::ranges::find(texts, text) != texts.end();
}

const Token& Tokens::operator[](size_t at) const {
  static constexpr Token kEmpty;
  return at < tokens_.size() ? tokens_[at] : kEmpty;
}

void Tokens::end_line(size_t next_line) {
  if (!tokens_.empty() && tokens_.back().next_line == kNowhere) tokens_.back().next_line = next_line;
}

void Tokens::pair_brackets() {
  constexpr std::string_view kBrackets = "([{)]}";
  std::array<std::vector<size_t>, 3> open;
  for (size_t at = 0; at < tokens_.size(); ++at) {
    tokens_[at].partner = kNowhere;
    const size_t kind = kBrackets.find(tokens_[at].text[0]);
    if (kind == kNowhere) continue;
    std::vector<size_t>& stack = open[kind % 3];
    if (kind < 3) {
      stack.push_back(at);
    } else if (!stack.empty()) {
      tokens_[at].partner = stack.back();
      tokens_[stack.back()].partner = at;
      stack.pop_back();
    }
  }
}

size_t Tokens::from_offset(size_t offset) const {
  return std::ranges::upper_bound(tokens_, offset, {}, &Token::end) - tokens_.begin();
}

size_t Tokens::at_offset(size_t offset) const {
  const size_t at = from_offset(offset);
  return at < size() && tokens_[at].begin == offset ? at : kNowhere;
}

Text::Text(std::string contents) : contents_(std::move(contents)), lines_{0} {
  for (size_t at = 0; (at = contents_.find('\n', at)) != kNowhere;) lines_.push_back(++at);
  const std::string_view all = contents_;
  bool starts_line = true;
  bool in_directive = false;
  for (size_t at = all.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < all.size();) {
    const std::string_view rest = all.substr(at);
    if (rest[0] == '\n') {
      ++at;
      if (in_directive) directives_.back().end = at;
      tokens_.end_line(at);
      starts_line = true;
      in_directive = false;
    } else if (const size_t blank = blank_length(rest); blank > 0) {
      at += blank;
    } else if (starts_line && rest[0] == '#') {
      directives_.push_back({at++, all.size()});
      starts_line = false;
      in_directive = true;
    } else {
      const size_t length = token_length(rest);
      (in_directive ? directives_.back().tokens : tokens_).add({rest.substr(0, length), at});
      starts_line = false;
      at += length;
    }
  }
  tokens_.pair_brackets();
  for (Directive& directive : directives_) directive.tokens.pair_brackets();
}

size_t Text::offset_of(uint32_t line, uint32_t column) const {
  if (line == 0 || line > lines_.size()) return contents_.size();
  return std::min(lines_[line - 1] + std::max(column, 1U) - 1, contents_.size());
}

uint32_t Text::line_of(size_t offset) const { return std::ranges::upper_bound(lines_, offset) - lines_.begin(); }

uint32_t Text::column_of(size_t offset) const { return offset - lines_[line_of(offset) - 1] + 1; }

std::string Text::indentation_at(size_t offset) const {
  const size_t start = lines_[line_of(offset) - 1];
  return slice(start, std::min(contents_.find_first_not_of(" \t", start), contents_.size()));
}

std::string_view Text::line_end() const {
  return lines_.size() > 1 && lines_[1] > 1 && contents_[lines_[1] - 2] == '\r' ? "\r\n" : "\n";
}

std::vector<TextEdit> normalised(std::vector<TextEdit> edits) {
  std::ranges::sort(edits);
  std::vector<TextEdit> kept;
  for (TextEdit& edit : edits) {
    const bool overlaps = !kept.empty() && kept.back().file == edit.file && edit.begin < kept.back().end;
    if (overlaps && edit.begin == kept.back().begin)
      kept.back() = std::move(edit);
    else if (!overlaps && (kept.empty() || kept.back() != edit))
      kept.push_back(std::move(edit));
  }
  return kept;
}

std::string patched(std::string_view text, std::span<const TextEdit> edits) {
  std::string result;
  size_t copied = 0;
  for (const TextEdit& edit : edits) {
    result.append(text.substr(copied, edit.begin - copied)).append(edit.text);
    copied = edit.end;
  }
  return result.append(text.substr(copied));
}

size_t offset_before(size_t offset_after, std::span<const TextEdit> edits) {
  size_t offset = offset_after;
  for (const TextEdit& edit : edits) {
    if (offset < edit.begin) break;
    if (offset < edit.begin + edit.text.size()) return edit.begin;
    offset = offset - edit.text.size() + (edit.end - edit.begin);
  }
  return offset;
}

}  // namespace gpubmc::repair
