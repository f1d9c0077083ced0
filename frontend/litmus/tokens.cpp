#include "frontend/litmus/tokens.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/execution/context.hpp"

namespace gpubmc::litmus {
namespace {

constexpr unsigned kMaxNesting = 256;
constexpr size_t kMaxQuoted = 60;

// Longest first.
constexpr std::array<std::string_view, 24> kOperators{
    "<<=", ">>=", "/\\", "\\/", "==", "!=", "<=", ">=", "<>", "=>", "&&", "||",
    "<<",  ">>",  "++",  "--",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

class Scanner {
 public:
  Scanner(std::string_view text, const Tokens& blame) : rest_(text), blame_(blame) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    if (rest_.find('\0') != std::string_view::npos) {
      blame_.fail(here(), "the file has zero bytes, as UTF-16 and binary files do; save it as UTF-8");
    }
  }

  Token bare_word(bool on_this_line) {
    const uint32_t line = line_;
    skip_blanks(true);
    if (on_this_line && line_ != line) return here();
    return take(Token::Kind::Word, std::ranges::find_if(rest_, is_blank) - rest_.begin());
  }

  // Descriptions and KEY=VALUE lines may hold anything.
  void skip_preamble() {
    for (skip_blanks(true); !rest_.empty() && rest_[0] != '{'; skip_blanks(true)) {
      if (rest_[0] == '"') {
        skip_through("\"", 1, "quotation");
      } else {
        advance(1);
      }
    }
  }

  std::vector<Token> tokens(Dialect dialect) {
    std::vector<Token> found;
    int braces = 0;
    do {
      // Between braces `(*` may be C, as in `if (*x)`. There, a comment stands apart and opens with a blank.
      const bool between_statements = braces > 0 && found.back().text.find_first_of(";{}") == 0;
      skip_blanks(braces <= 0 || dialect == Dialect::Ptx, between_statements);
      found.push_back(token(dialect));
      braces += (found.back().text == "{" ? 1 : 0) - (found.back().text == "}" ? 1 : 0);
    } while (found.back().kind != Token::Kind::End);
    if (found.size() > 1) found.back().line = found[found.size() - 2].line;
    return found;
  }

 private:
  Token here() const { return {.line = line_, .column = column_}; }

  void advance(size_t count) {
    for (size_t at = 0; at < count; ++at) {
      const bool ends_line = rest_[at] == '\n' || (rest_[at] == '\r' && rest_.substr(at + 1, 1) != "\n");
      line_ += ends_line ? 1 : 0;
      column_ = ends_line ? 1 : column_ + 1;
    }
    rest_.remove_prefix(count);
  }

  Token take(Token::Kind kind, size_t length) {
    const Token taken{kind, rest_.substr(0, length), line_, column_};
    advance(length);
    return taken;
  }

  void skip_through(std::string_view closer, size_t from, const std::string& what) {
    const size_t end = rest_.find(closer, from);
    if (end == std::string_view::npos) blame_.fail(here(), "this " + what + " has no closing " + backquoted(closer));
    advance(end + closer.size());
  }

  bool opens_spaced_comment(size_t at) const {
    return rest_.substr(at).starts_with("(*") && at + 2 < rest_.size() && is_blank(rest_[at + 2]);
  }

  // These nest, as in OCaml, but code such as `(*x)` inside one opens nothing.
  void skip_bracketed_comment() {
    int depth = 1;
    for (size_t at = 2; at < rest_.size(); ++at) {
      if (opens_spaced_comment(at)) ++depth;
      if (rest_.substr(at).starts_with("*)") && --depth == 0) return advance(at + 2);
    }
    blame_.fail(here(), "this comment has no closing `*)`");
  }

  void skip_blanks(bool any_bracketed_comment, bool spaced_comment = false) {
    while (!rest_.empty()) {
      if (is_blank(rest_[0])) {
        advance(1);
      } else if (rest_.starts_with("//")) {
        advance(std::min(rest_.find_first_of("\r\n"), rest_.size()));
      } else if (rest_.starts_with("/*")) {
        skip_through("*/", 2, "comment");
      } else if ((any_bracketed_comment && rest_.starts_with("(*")) || (spaced_comment && opens_spaced_comment(0))) {
        skip_bracketed_comment();
      } else {
        return;
      }
    }
  }

  template <class Predicate>
  size_t run_of(Predicate belongs) const {
    return std::find_if_not(rest_.begin() + 1, rest_.end(), belongs) - rest_.begin();
  }

  Token token(Dialect dialect) {
    if (rest_.empty()) return here();
    const bool is_ptx = dialect == Dialect::Ptx;
    const char first = rest_[0];
    if (is_letter(first) || is_digit(first) || (is_ptx && (first == '%' || first == '$'))) {
      return take(is_digit(first) ? Token::Kind::Number : Token::Kind::Word,
                  run_of([](char c) { return is_letter(c) || is_digit(c); }));
    }
    const auto is_beyond_ascii = [](char c) { return static_cast<uint8_t>(c) >= 0x80; };
    if (is_beyond_ascii(first)) return take(Token::Kind::Symbol, run_of(is_beyond_ascii));
    // In PTX, `||` is an empty cell.
    const auto* const compound = std::ranges::find_if(kOperators, [&](auto op) { return rest_.starts_with(op); });
    const bool is_compound = compound != kOperators.end() && !(is_ptx && first == '|');
    return take(Token::Kind::Symbol, is_compound ? compound->size() : 1);
  }

  std::string_view rest_;
  const Tokens& blame_;
  uint32_t line_ = 1;
  uint32_t column_ = 1;
};

}  // namespace

std::string backquoted(std::string_view text) {
  return "`" + std::string(text.substr(0, kMaxQuoted)) + (text.size() > kMaxQuoted ? "...`" : "`");
}

Tokens::Tokens(std::string_view text, std::string file) : file_(std::move(file)) {
  Scanner scanner(text, *this);
  const Token language = scanner.bare_word(false);
  std::string upper(language.text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  if (upper != "C" && upper != "OPENCL" && upper != "PTX") {
    fail(language, "a litmus test begins with its dialect, C, OPENCL or PTX, " +
                       (upper.empty() ? "but the file is empty" : "not " + backquoted(language.text)));
  }
  if (upper != "C") dialect_ = upper == "PTX" ? Dialect::Ptx : Dialect::OpenCl;
  title_ = scanner.bare_word(true).text;
  if (title_.empty()) fail(language, "expected the name of the test after " + backquoted(language.text));
  scanner.skip_preamble();
  tokens_ = scanner.tokens(dialect_);
}

const Token& Tokens::peek(size_t ahead) const { return tokens_[std::min(position_ + ahead, tokens_.size() - 1)]; }

const Token& Tokens::next() { return at_end() ? peek() : tokens_[position_++]; }

bool Tokens::accept(std::string_view text) {
  if (!is(text)) return false;
  next();
  return true;
}

const Token& Tokens::expect(std::string_view text) {
  if (!is(text)) expected(backquoted(text));
  return next();
}

const Token& Tokens::word(std::string_view what) {
  if (peek().kind != Token::Kind::Word) expected(what);
  return next();
}

bool Tokens::at_integer() const { return peek(is("-") ? 1 : 0).kind == Token::Kind::Number; }

int64_t Tokens::integer() {
  if (!at_integer()) expected("a number");
  const bool is_negative = accept("-");
  const Token& number = next();
  std::string_view digits = number.text.substr(0, number.text.find_last_not_of("uUlL") + 1);
  int base = digits.size() > 1 && digits[0] == '0' ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0X")) {
    base = 16;
    digits.remove_prefix(2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc{} || end != digits.end()) fail(number, backquoted(number.text) + " is not a 64-bit integer");
  return static_cast<int64_t>(is_negative ? 0 - value : value);
}

uint32_t Tokens::natural(std::string_view what, uint32_t limit) {
  if (peek().kind != Token::Kind::Number) expected(what);
  const Token& at = peek();
  const auto value = static_cast<uint64_t>(integer());
  if (value > limit) fail(at, std::string(what) + " may be at most " + std::to_string(limit));
  return static_cast<uint32_t>(value);
}

void Tokens::skip_group(std::string_view open, std::string_view close) {
  const Token& opening = expect(open);
  for (int depth = 1; depth > 0; next()) {
    if (at_end()) fail(opening, "this " + backquoted(open) + " has no closing " + backquoted(close));
    depth += (is(open) ? 1 : 0) - (is(close) ? 1 : 0);
  }
}

std::string Tokens::spelling(size_t first) const {
  std::string text;
  for (size_t at = first; at < position_; ++at) {
    if (at > first && tokens_[at - 1].text.end() != tokens_[at].text.begin()) text += ' ';
    text += tokens_[at].text;
  }
  return text;
}

void Tokens::fail(const Token& at, const std::string& message) const {
  throw InputError(file_ + ":" + std::to_string(at.line) + ":" + std::to_string(at.column) + ": " + message);
}

void Tokens::expected(std::string_view what) const {
  fail(peek(),
       "expected " + std::string(what) + (at_end() ? ", but the file ends" : ", not " + backquoted(peek().text)));
}

Tokens::Nested::Nested(Tokens& tokens) : depth_(tokens.depth_) {
  if (depth_ == kMaxNesting) {
    tokens.fail(tokens.peek(), "this is nested more than " + std::to_string(kMaxNesting) + " deep");
  }
  ++depth_;
}

}  // namespace gpubmc::litmus
