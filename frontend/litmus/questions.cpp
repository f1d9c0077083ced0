// What follows the threads: `locations`, `filter`, and the final condition.
#include <algorithm>
#include <utility>

#include "core/ir/arithmetic.hpp"
#include "frontend/litmus/outline.hpp"

namespace gpubmc::litmus {
namespace {

using Kind = Proposition::Step::Kind;

class Questions {
 public:
  explicit Questions(Outline& outline) : outline_(outline), tokens_(outline.tokens), test_(outline.test) {}

  void read() {
    while (!tokens_.at_end() && read_clause()) tokens_.accept(";");
    read_condition();
    tokens_.accept(";");
    // Expected results and drawing commands, which are for other tools.
    if (!tokens_.at_end() && !tokens_.is("with") && !tokens_.is("<<")) tokens_.expected("the end of the test");
  }

 private:
  bool read_clause() {
    if (tokens_.accept("scopes") || tokens_.accept("scopeTree") || tokens_.accept("ScopeTree")) {
      tokens_.accept(":");
      read_scope_tree(outline_);
    } else if (tokens_.accept("regions")) {
      tokens_.expect(":");
      read_regions(outline_);
    } else if (tokens_.accept("locations")) {
      read_locations();
    } else if (tokens_.is("filter")) {
      if (!test_.filter.steps.empty()) tokens_.fail(tokens_.peek(), "the test already has a filter");
      tokens_.next();
      test_.filter = read_proposition(false);
    } else {
      return false;
    }
    return true;
  }

  void read_locations() {
    tokens_.expect("[");
    while (!tokens_.accept("]")) {
      test_.columns[read_column()].is_shown = true;
      tokens_.accept("*");
      if (!tokens_.is("]") && !tokens_.accept(",")) tokens_.expect(";");
    }
  }

  void read_condition() {
    if (tokens_.at_end()) return;
    const bool is_negated = tokens_.accept("~") || tokens_.accept("not");
    const bool is_universal = !is_negated && tokens_.accept("forall");
    if (!is_universal && !tokens_.accept("exists") && (is_negated || !tokens_.accept("final"))) {
      tokens_.expected("`exists`, `~exists` or `forall`");
    }
    if (!is_universal) test_.quantifier = is_negated ? Quantifier::NotExists : Quantifier::Exists;
    const size_t first = tokens_.position();
    test_.condition = read_proposition(true);
    test_.condition_text =
        std::array{"exists ", "~exists ", "forall "}[static_cast<size_t>(test_.quantifier)] + tokens_.spelling(first);
  }

  size_t add_column(const Column& column) {
    const auto [entry, is_new] = positions_.try_emplace(column.name, test_.columns.size());
    if (is_new) test_.columns.push_back(column);
    return entry->second;
  }

  size_t read_register() {
    Thread& thread = outline_.known_thread();
    tokens_.expect(":");
    const Token& name = tokens_.word("a register");
    const std::string label = std::to_string(thread.number) + ":" + std::string(name.text);
    const auto [result, is_new] = thread.results.try_emplace(name.text);
    if (is_new) result->second = {name, outline_.builder.global(label, kCellBytes)};
    return add_column({label, thread.number, {make_id<ObjectId>(result->second.place.object.bits), 0, kCellBytes}});
  }

  size_t read_column() {
    if (tokens_.is(":", 1)) return read_register();
    const bool is_bracketed = tokens_.accept("[");
    const Token& name = tokens_.word("a location, or a register such as `0:r0`");
    if (!outline_.has_location(name.text)) outline_.first_named_in_questions.push_back(name);
    const uint64_t length = *outline_.object(name.text).size / kCellBytes;
    std::string label(name.text);
    uint32_t element = 0;
    if (tokens_.accept("[")) {
      element = tokens_.natural("the index", length - 1);
      tokens_.expect("]");
      label += "[" + std::to_string(element) + "]";
    }
    if (is_bracketed) tokens_.expect("]");
    const auto object = make_id<ObjectId>(outline_.location(name.text).object.bits);
    return add_column({label, std::nullopt, {object, element * kCellBytes, kCellBytes}});
  }

  Proposition read_proposition(bool is_shown) {
    is_shown_ = is_shown;
    read_implication();
    return {std::exchange(steps_, {})};
  }

  void add(Kind kind, int64_t value = 0) { steps_.push_back({kind, value}); }

  void read_implication() {
    const Tokens::Nested nested(tokens_);
    read_conjunction();
    while (tokens_.accept("\\/") || tokens_.accept("||")) {
      read_conjunction();
      add(Kind::Or);
    }
    if (!tokens_.accept("=>")) return;
    add(Kind::Not);
    read_implication();
    add(Kind::Or);
  }

  void read_conjunction() {
    read_literal();
    while (tokens_.accept("/\\") || tokens_.accept("&&")) {
      read_literal();
      add(Kind::And);
    }
  }

  void read_literal() {
    bool is_negated = false;
    while (tokens_.accept("~") || tokens_.accept("not") || tokens_.accept("!")) is_negated = !is_negated;
    if (tokens_.accept("(")) {
      read_implication();
      tokens_.expect(")");
    } else if (tokens_.is("true") || tokens_.is("false")) {
      add(Kind::Constant, tokens_.next().text == "true" ? 1 : 0);
    } else {
      read_comparison();
    }
    if (is_negated) add(Kind::Not);
  }

  // A bare location is its final value on the left, and its address on the right.
  void read_operand(bool is_right) {
    const bool is_register = tokens_.is(":", 1);
    if (!is_register && tokens_.at_integer()) return add(Kind::Constant, tokens_.integer());
    if (tokens_.is("true") || tokens_.is("false")) return add(Kind::Constant, tokens_.next().text == "true" ? 1 : 0);
    if (is_right && !is_register && !tokens_.is("[") && !tokens_.is("[", 1)) {
      tokens_.accept("&");
      const Token& name = tokens_.word("a value");
      if (!outline_.has_location(name.text)) outline_.first_named_in_questions.push_back(name);
      return add(Kind::Constant, static_cast<int64_t>(address_of(outline_.location(name.text).object.bits, 0)));
    }
    const size_t position = read_column();
    test_.columns[position].is_shown |= is_shown_;
    add(Kind::Column, static_cast<int64_t>(position));
  }

  void read_comparison() {
    using enum Kind;
    static const std::map<std::string_view, std::vector<Kind>> comparisons{
        {"=", {Equal}}, {"==", {Equal}},     {"!=", {Equal, Not}}, {"<>", {Equal, Not}},
        {"<", {Less}},  {">=", {Less, Not}}, {">", {Swap, Less}},  {"<=", {Swap, Less, Not}}};
    read_operand(false);
    const auto found = comparisons.find(tokens_.peek().text);
    if (found == comparisons.end()) tokens_.expected("a comparison such as `=`");
    tokens_.next();
    read_operand(true);
    for (const Kind kind : found->second) add(kind);
  }

  Outline& outline_;
  Tokens& tokens_;
  Test& test_;
  std::map<std::string, size_t> positions_;  // of the columns, by name
  std::vector<Proposition::Step> steps_;
  bool is_shown_ = false;
};

}  // namespace

bool at_questions(const Tokens& tokens) {
  constexpr std::array<std::string_view, 10> kOpeners{"exists", "forall",  "~",     "locations", "filter",
                                                      "scopes", "regions", "final", "scopeTree", "ScopeTree"};
  return tokens.at_end() || std::ranges::count(kOpeners, tokens.peek().text) != 0 ||
         (tokens.is("not") && tokens.is("exists", 1));
}

void read_questions(Outline& outline) { Questions(outline).read(); }

}  // namespace gpubmc::litmus
