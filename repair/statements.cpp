// A wrong guess here costs a candidate, never a wrong answer: what is inserted is compiled before it is believed.
#include "repair/statements.hpp"

#include <algorithm>

namespace gpubmc::repair {
namespace {

constexpr int kMaxDepth = 200;

using Extent = std::pair<size_t, size_t>;

std::vector<Extent> uncompiled_branches(const Text& text, const Activity& activity) {
  std::vector<Extent> branches;
  std::vector<size_t> open;
  for (const Directive& directive : text.directives()) {
    const std::string_view word = directive.tokens[0].text;
    const bool continues = word.starts_with("el");
    if ((continues || word == "endif") && !open.empty()) {
      if (!has_between(activity.code, open.back(), directive.begin))
        branches.emplace_back(open.back(), directive.begin);
      open.pop_back();
    }
    if (continues || word.starts_with("if")) open.push_back(directive.end);
  }
  return branches;
}

class Parser {
 public:
  Parser(Statements& found, const Activity& activity) : found_(found), tokens_(found.tokens), activity_(activity) {}

  void find_functions(size_t begin, size_t end, int depth) {
    for (size_t at = begin; at < end; ++at) {
      if (tokens_[at].text != "{" || tokens_[at].partner >= end || !opens_function(at)) continue;
      const size_t close = tokens_[at].partner;
      // One that calls nothing may only return a constant, which leaves no trace.
      if (!has(activity_.code, at, close) && contains(at, close, {"("}))
        found_.dead.emplace_back(tokens_[at].begin, tokens_[close].begin);
      const size_t gaps = found_.gaps.size();
      const bool is_usable = has(activity_.effects, at, close) && !header_has(at, {"constexpr", "consteval"});
      compound(at, {depth + 1, 0});
      if (!is_usable) found_.gaps.resize(gaps);
      at = close;
    }
  }

 private:
  struct Nesting {
    int depth = 0;
    int branches = 0;
  };

  bool has(const std::vector<size_t>& offsets, size_t first, size_t last) const {
    return has_between(offsets, tokens_[first].begin, tokens_[last].end());
  }

  bool header_has(size_t brace, std::initializer_list<std::string_view> words) const {
    for (size_t at = brace - 1; !tokens_[at].is_one_of({"", ";", "{", "}"}); --at) {
      if (tokens_[at].is_one_of(words)) return true;
    }
    return false;
  }

  // After a list of parameters, of member initialisers or of captures. A list of values has no semicolon.
  bool opens_function(size_t brace) const {
    if (!contains(brace, tokens_[brace].partner, {";", "while"})) return false;
    if (tokens_[brace - 1].is_one_of({"]", "(", "=", ","})) return tokens_[brace - 1].text == "]";
    if (tokens_[brace - 1].text == "}") return tokens_[tokens_[brace - 1].partner - 2].is_one_of({":", ","});
    for (size_t at = brace - 1; !tokens_[at].is_one_of({"", ";", "{", "}"}); --at) {
      if (tokens_[at].is_one_of({"struct", "class", "union", "namespace", "enum"})) return false;
      if (tokens_[at].text != ")" || tokens_[at].partner == kNowhere) continue;
      at = tokens_[at].partner;
      if (!tokens_[at - 1].is_one_of({"__attribute__", "__align__", "alignas", "__declspec", "decltype"})) return true;
    }
    return false;
  }

  // The colon that ends a label at this token, or kNowhere.
  size_t label_end(size_t at, size_t limit) const {
    if (tokens_[at].text != "case") return tokens_[at].is_word() && tokens_[at + 1].text == ":" ? at + 1 : kNowhere;
    while (at < limit && tokens_[at].text != ":") ++at;
    return at < limit ? at : kNowhere;
  }

  size_t compound(size_t open, Nesting nesting) {
    const size_t close = tokens_[open].partner;
    if (nesting.depth > kMaxDepth) return close;
    Gap pending{.after = open, .neighbour = open, .depth = nesting.depth, .branches = nesting.branches, .opens = true};
    for (size_t at = open + 1; at < close;) {
      if (const size_t colon = label_end(at, close); colon != kNowhere) {
        if (!pending.opens) found_.gaps.push_back(pending);
        pending.after = colon;
        pending.opens = true;
        at = colon + 1;
        continue;
      }
      const size_t last = statement(at, close, nesting, false);
      if (pending.opens) pending.neighbour = at;
      // Nothing tells the two sides of a statement apart that only computes.
      if (has(activity_.effects, at, last) || contains(at, last, {"return", "break", "continue", "goto"})) {
        const bool is_atomic = has(activity_.atomics, at, last);
        pending.by_atomic |= is_atomic;
        found_.gaps.push_back(pending);
        pending = {last, at, nesting.depth, nesting.branches, false, is_atomic};
      }
      at = last + 1;
    }
    if (tokens_[pending.after].text != ":") found_.gaps.push_back(pending);
    return close;
  }

  bool contains(size_t first, size_t last, std::initializer_list<std::string_view> words) const {
    for (size_t at = first; at <= last; ++at) {
      if (tokens_[at].is_one_of(words)) return true;
    }
    return false;
  }

  size_t body(size_t header, size_t first, size_t limit, Nesting nesting, bool is_loop) {
    while (tokens_[first].text == "[" && tokens_[first].partner < limit) first = tokens_[first].partner + 1;
    if (first >= limit) return limit - 1;
    nesting = {nesting.depth + 1, nesting.branches + (is_loop ? 0 : 1)};
    const size_t gaps = found_.gaps.size();
    const size_t last = statement(first, limit, nesting, true);
    if (tokens_[first].text != "{" && label_end(first, limit) == kNowhere) {
      const bool is_atomic = has(activity_.atomics, first, last);
      const BareBody bare{header, first, last};
      found_.gaps.push_back({first - 1, first, nesting.depth, nesting.branches, true, is_atomic, bare});
      const bool continues_chain = tokens_[header].text == "else" && tokens_[first].text == "if";
      if (has(activity_.effects, first, last) && !continues_chain)
        found_.gaps.push_back({last, first, nesting.depth, nesting.branches, false, is_atomic, bare});
    }
    // A loop that only delays or polls must stay as it is, or it would no longer be known to end or to spin.
    if (is_loop && !has(activity_.effects, first, last)) found_.gaps.resize(gaps);
    return last;
  }

  // Returns its last token.
  size_t statement(size_t first, size_t limit, Nesting nesting, bool is_bare) {
    const Token& word = tokens_[first];
    if (nesting.depth > kMaxDepth) return limit - 1;
    if (word.text == "{" && word.partner < limit) return compound(first, {nesting.depth + 1, nesting.branches});
    const size_t open = first + (tokens_[first + 1].text == "constexpr" ? 2 : 1);
    const size_t close = tokens_[open].text == "(" && tokens_[open].partner < limit ? tokens_[open].partner : kNowhere;
    if (word.text == "if" && close != kNowhere) {
      const size_t last = body(first, close + 1, limit, nesting, false);
      return tokens_[last + 1].text == "else" ? body(last + 1, last + 2, limit, nesting, false) : last;
    }
    if (word.text == "do") return simple_end(body(first, first + 1, limit, nesting, true) + 1, limit);
    if (word.text == "try") return body(first, first + 1, limit, nesting, false);
    if (word.is_word() && close != kNowhere) {
      if (word.is_one_of({"switch", "catch"})) return body(first, close + 1, limit, nesting, false);
      if (word.text == "_Pragma" && close + 1 < limit) return statement(close + 1, limit, nesting, is_bare);
      // A macro may stand for the header of a loop.
      if (word.is_one_of({"for", "while"}) || tokens_[close + 1].text == "{")
        return body(first, close + 1, limit, nesting, true);
    }
    // A macro may need no semicolon.
    const size_t after_macro = close != kNowhere ? close + 1 : first + 1;
    if (word.is_word() && after_macro < limit && tokens_[after_macro].is_one_of({"if", "for", "while", "do", "switch"}))
      return statement(after_macro, limit, nesting, is_bare);
    const size_t last = simple_end(first, limit);
    if (tokens_[last].text == ";") found_.simple.push_back({first, last, is_bare});
    find_functions(first, last, nesting.depth);
    return last;
  }

  size_t simple_end(size_t at, size_t limit) const {
    for (; at < limit && tokens_[at].text != ";"; ++at) {
      if (tokens_[at].partner > at && tokens_[at].partner < limit) at = tokens_[at].partner;
    }
    return std::min(at, limit - 1);
  }

  Statements& found_;
  const Tokens& tokens_;
  const Activity& activity_;
};

}  // namespace

bool has_between(const std::vector<size_t>& offsets, size_t begin, size_t end) {
  const auto first = std::ranges::lower_bound(offsets, begin);
  return first != offsets.end() && *first < end;
}

Statements find_statements(const Text& text, const Activity& activity) {
  Statements found;
  const std::vector<Extent> uncompiled = uncompiled_branches(text, activity);
  for (const Token& token : text.tokens()) {
    const auto holds = [&](const Extent& range) { return range.first <= token.begin && token.begin < range.second; };
    if (std::ranges::none_of(uncompiled, holds)) found.tokens.add(token);
  }
  found.tokens.pair_brackets();
  Parser(found, activity).find_functions(0, found.tokens.size(), 0);
  std::erase_if(found.gaps, [&](const Gap& gap) {
    return !gap.opens && (!found.tokens[gap.after].is_one_of({";", "}"}) ||
                          (!gap.body && found.tokens[gap.after + 1].text == "else"));
  });
  return found;
}

}  // namespace gpubmc::repair
