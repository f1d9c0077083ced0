#include "frontend/ptx/syntax.hpp"

#include <llvm/ADT/StringExtras.h>

#include "frontend/ptx_opcode/opcode.hpp"
#include "frontend/respell.hpp"

#include <utility>

namespace gpubmc::frontend::ptx {
namespace {

using llvm::StringRef;

constexpr unsigned kMaxNesting = 16;

// Drops comments, and spells `${0:x}` as `$0`. `%=` becomes a fixed text: it only keeps labels of different
// `asm` statements apart, and each statement has its own labels here.
std::string plain_text(StringRef text) {
  std::string plain;
  while (!text.empty()) {
    if (text.consume_front("//")) {
      text = text.drop_until([](char c) { return c == '\n'; });
    } else if (text.consume_front("/*")) {
      text = text.split("*/").second;
      plain += ' ';
    } else if (text.consume_front("$$") || text.consume_front("${:uid}")) {
      plain += "_$";
    } else if (text.consume_front("${")) {
      plain += '$' + text.take_while(llvm::isDigit).str();
      text = text.split('}').second;
    } else {
      plain += text.front() == kRegisterSign ? '%' : text.front();
      text = text.drop_front();
    }
  }
  return plain;
}

class Parser {
 public:
  explicit Parser(StringRef text) : rest_(text) {}

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    int depth = 0;
    while (depth >= 0 && !rest_.trim().empty()) {
      if (accept(";")) continue;
      if (accept("{")) {
        all.push_back({.kind = Statement::Kind::Open});
        ++depth;
      } else if (accept("}")) {
        all.push_back({.kind = Statement::Kind::Close});
        --depth;
      } else {
        all.push_back(statement());
      }
    }
    if (depth != 0) throw Refusal("inline assembly whose braces do not match");
    return all;
  }

  Statement statement() {
    Statement result;
    if (accept("@")) result.guard = atom(0);
    result.spelling = word();
    if (!result.guard && accept(":")) return {.kind = Statement::Kind::Label, .spelling = result.spelling};
    while (rest_.ltrim().starts_with(".")) result.spelling += word();
    // An instruction that is not modelled may have operands of any form, and is to be refused by its name.
    const auto [operands, after] = rest_.split(';');
    rest_ = operands;
    try {
      read_operands(result);
    } catch (const Refusal&) {
      result.is_malformed = true;
    }
    rest_ = after;
    return result;
  }

 private:
  bool accept(StringRef token) { return (rest_ = rest_.ltrim()).consume_front(token); }

  void expect(StringRef token) {
    if (!accept(token)) fail();
  }

  [[noreturn]] void fail() const {
    throw Refusal("inline assembly that cannot be read at `" + rest_.split('\n').first.take_front(24).str() + "`");
  }

  // A qualifier may hold `::`.
  StringRef word() {
    rest_ = rest_.ltrim();
    size_t size = 0;
    while (size < rest_.size() && (is_word(rest_[size]) || rest_.substr(size).starts_with("::"))) {
      size += rest_[size] == ':' ? 2 : 1;
    }
    if (size == 0) fail();
    const StringRef taken = rest_.take_front(size);
    rest_ = rest_.drop_front(size);
    return taken;
  }

  void read_operands(Statement& statement) {
    if (rest_.trim().empty()) return;
    do {
      Term term = operand(0);
      if (accept("|")) term = {.kind = Term::Kind::List, .parts = {term, atom(0)}};
      if (ptx_opcode::base_name(statement.spelling) == ".reg" && accept("<")) {
        term.kind = Term::Kind::Family;
        term.bits = atom(0).bits;
        expect(">");
      }
      statement.operands.push_back(std::move(term));
    } while (accept(","));
    if (!rest_.trim().empty()) fail();
  }

  Term operand(unsigned depth) {
    if (accept("[")) {
      Term address = sum(depth);
      address.kind = Term::Kind::Address;
      if (accept(",")) address = {.kind = Term::Kind::Box, .parts = {address, list(depth)}};
      expect("]");
      return address;
    }
    if (rest_.starts_with("{")) return list(depth);
    Term total = sum(depth);
    return total.parts.size() == 1 ? total.parts[0] : total;
  }

  Term list(unsigned depth) {
    Term all{.kind = Term::Kind::List};
    expect("{");
    do all.parts.push_back(atom(depth));
    while (accept(","));
    expect("}");
    return all;
  }

  Term sum(unsigned depth) {
    Term total{.kind = Term::Kind::Sum, .parts = {atom(depth)}};
    for (bool subtracts = false; (subtracts = accept("-")) || accept("+");) {
      total.parts.push_back(atom(depth));
      if (std::exchange(total.parts.back().is_negated, subtracts)) fail();
    }
    return total;
  }

  Term atom(unsigned depth) {
    if (depth > kMaxNesting) fail();
    if (accept("(")) {
      Term inner = sum(depth + 1);
      expect(")");
      return inner;
    }
    const bool is_negated = accept("!");
    const bool is_negative = accept("-");
    const StringRef text = word();
    if (llvm::isDigit(text.front())) {
      Term term = number(text, is_negative);
      if (is_negated && term.kind != Term::Kind::Integer) fail();
      if (is_negated) term.bits = term.bits == 0 ? 1 : 0;
      return term;
    }
    if (is_negative) fail();
    return {.name = text.str(), .is_negated = is_negated};
  }

  Term number(StringRef text, bool is_negative) {
    const std::optional<Term> parsed = parse_number(text);
    if (!parsed) fail();
    Term term = *parsed;
    if (is_negative) {
      term.bits = term.is_single_pattern ? term.bits ^ uint64_t { 1 } << 31 : -term.bits;
      term.real = -term.real;
    }
    return term;
  }

  StringRef rest_;
};

}  // namespace

bool is_word(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || c == '%' || c == '.'; }

std::optional<Term> parse_number(std::string_view word) {
  StringRef text = word;
  Term term{.kind = Term::Kind::Real};
  if (text.consume_front_insensitive("0f") || text.consume_front_insensitive("0d")) {
    if (text.getAsInteger(16, term.bits) || (text.size() != 8 && text.size() != 16)) return std::nullopt;
    term.is_single_pattern = text.size() == 8;
    term.real =
        text.size() == 8 ? llvm::bit_cast<float>(static_cast<uint32_t>(term.bits)) : llvm::bit_cast<double>(term.bits);
  } else if (!text.rtrim('U').getAsInteger(0, term.bits)) {
    term.kind = Term::Kind::Integer;
  } else if (text.getAsDouble(term.real)) {
    return std::nullopt;
  }
  return term;
}

Statement parse_instruction(std::string_view text) { return Parser(text).statement(); }

std::vector<Statement> parse(std::string_view text) { return Parser(plain_text(text)).statements(); }

}  // namespace gpubmc::frontend::ptx
