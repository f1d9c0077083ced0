#include "frontend/declarations.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace gpubmc::frontend {
namespace {

using Text = std::string_view;
using Tokens = std::span<const Text>;
using Kind = Declaration::Kind;

bool is_one_of(Text token, std::initializer_list<Text> words) { return std::ranges::count(words, token) != 0; }

bool is_builtin_type(Text token) {
  return is_one_of(token, {"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned",
                           "const", "volatile", "auto"});
}

bool is_specifier(Text token) {
  return is_builtin_type(token) ||
         is_one_of(token, {"static",   "extern",     "inline",     "constexpr",    "consteval",    "constinit",
                           "typename", "final",      "friend",     "virtual",      "explicit",     "thread_local",
                           "__inline", "__inline__", "__restrict", "__restrict__", "__noinline__", "__extension__",
                           "template", "namespace",  "try"});
}

// The parentheses after it belong to it, and not to a declarator.
bool has_own_parentheses(Text token) {
  return is_one_of(token, {"__attribute__", "__attribute", "__declspec", "alignas", "decltype", "__decltype", "typeof",
                           "__typeof__", "noexcept", "throw", "asm", "__asm", "__asm__", "requires"});
}

// After preprocessing, such a name is likely a macro of a missing header.
bool looks_like_macro(Text token) {
  return token.size() > 3 && is_identifier(token) &&
         std::ranges::none_of(token, [](char c) { return c >= 'a' && c <= 'z'; });
}

// The position of the bracket that closes the one at `at`, or the last position.
size_t partner(Tokens tokens, size_t at) {
  const bool is_angle = tokens[at] == "<";
  for (size_t next = at + 1; next < tokens.size(); ++next) {
    if (is_one_of(tokens[next], {")", "]", "}"}) || (is_angle && tokens[next] == ">")) return next;
    if (is_one_of(tokens[next], {"(", "[", "{"}) || (is_angle && tokens[next] == "<")) next = partner(tokens, next);
  }
  return tokens.size() - 1;
}

// `T f(U)` may also be a variable with its initialiser.
bool are_parameters(Tokens inside) {
  return inside.empty() || is_builtin_type(inside[0]) ||
         (inside.size() > 1 && is_identifier(inside[0]) && is_identifier(inside[1]) && inside[0] != "new");
}

class Classifier {
 public:
  explicit Classifier(Declaration& declaration) : declaration_(declaration), head_(declaration.head) {}

  void run() {
    const bool instantiates =
        (peek(0) == "template" && peek(1) != "<") || (peek(0) == "extern" && peek(1) == "template");
    if (instantiates || is_one_of(peek(0), {"static_assert", "_Static_assert"}) ||
        std::ranges::none_of(head_, is_identifier)) {
      declaration_.kind = Kind::Inert;
      return;
    }
    for (; at_ < head_.size(); ++at_) {
      if (is_identifier(head_[at_])) {
        read_word(head_[at_]);
      } else {
        read_punctuation(head_[at_]);
      }
    }
    declaration_.kind = kind_.value_or(Kind::Variable);
  }

 private:
  Text peek(size_t ahead) const { return at_ + ahead < head_.size() ? head_[at_ + ahead] : ""; }
  void settle(Kind kind) { kind_ = kind_.value_or(kind); }

  Tokens skip_group() {
    const size_t open = at_;
    at_ = partner(head_, at_);
    return head_.subspan(open + 1, std::max(at_, open + 1) - open - 1);
  }

  void skip_until(std::initializer_list<Text> ends) {
    while (at_ + 1 < head_.size() && !is_one_of(peek(1), ends)) {
      if (is_one_of(head_[++at_], {"(", "[", "{"})) skip_group();
    }
  }

  void declare() {
    declaration_.names.insert(declaration_.names.end(), chain_.begin(), chain_.end());
    chain_.clear();
  }
  void declare_all(Tokens tokens) {
    std::ranges::copy_if(tokens, std::back_inserter(declaration_.names), is_identifier);
  }

  void read_word(Text word) {
    const bool is_qualified = std::exchange(is_qualified_, false);
    if (has_own_parentheses(word)) {
      if (peek(1) == "(") ++at_, skip_group();
    } else if (is_one_of(word, {"struct", "class", "union", "enum"})) {
      is_enumeration_ |= word == "enum";
      has_class_key_ = true;
    } else if (word == "typedef" || word == "using") {
      settle(Kind::Alias);
    } else if (!is_specifier(word)) {
      if (!is_qualified) chain_.clear();
      chain_.push_back(word);
      if (word == kOperator) skip_until({"("});
    }
  }

  void read_parentheses() {
    const Tokens inside = skip_group();
    if (!inside.empty() && (is_one_of(inside[0], {"*", "&"}) || peek(1) == "(") && !is_after_parameters_ &&
        (chain_.empty() || chain_.back() != kOperator)) {
      // The name is in parentheses, as that of a pointer to a function is.
      chain_.clear();
      declare_all(inside);
    } else if (!chain_.empty()) {
      const bool is_macro = looks_like_macro(chain_.back());
      if (is_macro) declare_all(inside);
      if (is_macro && !kind_) kind_ = Kind::Macro;
      settle(are_parameters(inside) || !declaration_.bodies.empty() ? Kind::Function : Kind::Variable);
      declare();
    }
    is_after_parameters_ = true;
  }

  void read_braces() {
    declare();
    const Tokens inside = skip_group();
    if (has_class_key_) settle(Kind::Type);
    for (size_t at = 0; is_enumeration_ && at < inside.size(); ++at) {
      if (at == 0 || inside[at - 1] == ",") declare_all(inside.subspan(at, 1));
    }
  }

  void read_punctuation(Text token) {
    if (token == ":" && peek(1) == ":") {
      ++at_;
      is_qualified_ = true;
    } else if (token == "<" || (token == "[" && peek(1) == "[")) {
      skip_group();
    } else if (token == "(") {
      read_parentheses();
    } else if (token == "{") {
      read_braces();
    } else if (is_one_of(token, {"[", "=", ":", ",", ";"})) {
      if (token == ";" && has_class_key_ && head_.size() <= 3) settle(Kind::Type);
      declare();
      if (token == "[") skip_group();
      if (token == ":") skip_until({"{", ";"});
      if (token == "=") settle(Kind::Variable), skip_until({",", ";"});
      if (token == ",") is_after_parameters_ = false;
    }
  }

  Declaration& declaration_;
  Tokens head_;
  size_t at_ = 0;
  std::vector<Text> chain_;  // the qualified name that was read last
  std::optional<Kind> kind_;
  bool is_qualified_ = false;
  bool is_after_parameters_ = false;
  bool has_class_key_ = false;
  bool is_enumeration_ = false;
};

bool has_inline_variable(Tokens head) {
  for (size_t at = 1; at < head.size(); ++at) {
    if (!is_one_of(head[at], {"static", "inline"}) || !is_one_of(head[at - 1], {"static", "inline"})) continue;
    size_t end = at;
    for (; end + 1 < head.size() && !is_one_of(head[end], {"(", "=", "{", ";"}); ++end) {
      if (has_own_parentheses(head[end]) && head[end + 1] == "(") end = partner(head, end + 1);
    }
    if (end < head.size() && head[end] != "(") return true;
  }
  return false;
}

}  // namespace

bool Declaration::has(Text token) const { return std::ranges::count(head, token) != 0; }

bool Declaration::is_host_function() const {
  return kind == Kind::Function && std::ranges::none_of(head, [](Text token) {
           return is_one_of(token, {"device", "global", "constexpr", "consteval"}) || looks_like_macro(token);
         });
}

bool Declaration::may_run_unasked(const std::set<Text>& user_names) const {
  if (has("constructor") || has("destructor") || kind == Kind::Macro) return true;
  if (kind == Kind::Type) return has_inline_variable(head) || (has("}") && head[head.size() - 2] != "}");
  if (kind != Kind::Variable || (has("extern") && !has("=")) || has("constexpr")) return false;
  for (size_t at = 0; at < head.size(); ++at) {
    if (head[at] == "(" || (user_names.contains(head[at]) && std::ranges::count(names, head[at]) == 0)) return true;
    const bool is_bound =
        head[at] == "[" && std::count(head.begin(), head.begin() + static_cast<ptrdiff_t>(at), "=") == 0;
    if (is_bound) at = partner(head, at);
    if (head[at] == "__attribute__" && at + 1 < head.size()) at = partner(head, at + 1);
  }
  return false;
}

void classify(Declaration& declaration) { Classifier(declaration).run(); }

bool callers_see_body(const std::vector<Text>& head) {
  for (size_t at = head.size() - 1; at-- > 0 && head[at] != ";";) {
    if (is_one_of(head[at], {"auto", "constexpr", "consteval"})) return true;
    if (head[at] == "}" && at > 0 && head[at - 1] == "{") break;  // an earlier member's body
  }
  return false;
}

}  // namespace gpubmc::frontend
