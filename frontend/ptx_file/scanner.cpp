#include "frontend/ptx_file/scanner.hpp"

#include <llvm/Support/raw_ostream.h>

#include "core/support/errors.hpp"

namespace gpubmc::frontend::ptx_file {

using llvm::StringRef;
using ptx::Term;

void Scanner::fail(const std::string& cause, uint32_t line) const {
  throw InputError(file_ + ":" + std::to_string(line != 0 ? line : line_) + ": " + cause);
}

void Scanner::expected(const std::string& what) {
  if (at_end()) fail("the file ends where " + what + " should follow; it may be cut short", last_line_);
  std::string found;
  llvm::raw_string_ostream stream(found);
  llvm::printEscapedString(rest_.take_until(llvm::isSpace).take_front(32), stream);
  fail("expected " + what + ", but found `" + found + "`");
}

bool Scanner::at_end() {
  for (bool skips = true; skips;) {
    advance(rest_.take_while(llvm::isSpace).size());
    skips = skip_comment();
  }
  return rest_.empty();
}

bool Scanner::accept(char mark) {
  if (!sees(mark)) return false;
  take(1);
  return true;
}

void Scanner::expect(char mark) {
  if (!accept(mark)) expected(std::string("`") + mark + "`");
}

StringRef Scanner::peek() {
  if (at_end()) return {};
  const StringRef word = rest_.take_while(ptx::is_word);
  return word.starts_with(".") ? word.take_front(word.find('.', 1)) : word;
}

bool Scanner::accept(StringRef word) {
  if (peek() != word) return false;
  take(word.size());
  return true;
}

StringRef Scanner::word(const std::string& what) {
  if (peek().empty()) expected(what);
  return take(peek().size());
}

std::string Scanner::name() {
  if (peek().contains('.') || sees_number()) expected("a name");
  return word("a name").str();
}

Term Scanner::number() {
  const std::optional<Term> term = sees_number() ? ptx::parse_number(peek()) : std::nullopt;
  if (!term) expected("a number");
  take(peek().size());
  return *term;
}

uint64_t Scanner::integer() {
  const Term term = number();
  if (term.kind != Term::Kind::Integer) fail("expected an integer");
  return term.bits;
}

std::string Scanner::quoted() {
  if (!sees('"')) expected("a string");
  const size_t end = rest_.find_first_of("\"\n", 1);
  if (end == StringRef::npos || rest_[end] != '"') fail("a string is not closed");
  return take(end + 1).drop_front().drop_back().str();
}

bool Scanner::sees_label() {
  const StringRef after = rest_.drop_front(peek().size()).ltrim();
  return !peek().empty() && after.starts_with(":") && !after.starts_with("::");
}

std::string Scanner::statement_text() {
  const uint32_t first = line();
  std::string text;
  for (int depth = 0; !rest_.consume_front(";");) {
    if (rest_.empty()) fail("the file ends inside this statement; it may be cut short", first);
    const char next = skip_comment() ? ' ' : take(1).front();
    depth += static_cast<int>(next == '{') - static_cast<int>(next == '}');
    if (depth < 0) fail("this statement lacks its `;`", first);
    text += next;
  }
  return text;
}

bool Scanner::skip_comment() {
  if (rest_.starts_with("//")) {
    advance(rest_of_line().size());
  } else if (rest_.starts_with("/*")) {
    const size_t end = rest_.find("*/", 2);
    if (end == StringRef::npos) fail("a comment is not closed");
    advance(end + 2);
  } else {
    return false;
  }
  return true;
}

void Scanner::advance(size_t size) {
  line_ += rest_.take_front(size).count('\n');
  rest_ = rest_.drop_front(size);
}

StringRef Scanner::take(size_t size) {
  const StringRef taken = rest_.take_front(size);
  last_line_ = line_;
  advance(size);
  return taken;
}

}  // namespace gpubmc::frontend::ptx_file
