// A wrong guess here costs a candidate, never a wrong answer: what is inserted is compiled before it is believed.
#include "repair/statements.hpp"

#include <algorithm>

namespace gpubmc::repair {
namespace {

constexpr int kMaxDepth = 200;

class Parser {
 public:
  Parser(Statements& found, const Activity& activity, const std::vector<Branch>& branches)
      : found_(found), tokens_(found.tokens), activity_(activity), branches_(branches) {}

  void find_functions(size_t begin, size_t end, int depth) {
    for (size_t at = begin; at < end; ++at) {
      if (tokens_[at].text != "{" || tokens_[at].partner >= end || !opens_function(at)) continue;
      const size_t close = tokens_[at].partner;
      // One that calls nothing may only return a constant, which leaves no trace.
      if (!has(activity_.code, at, close) && contains(at, close, {"("}))
        found_.dead.emplace_back(tokens_[at].begin, tokens_[close].begin);
      found_.functions.push_back({header_begin(at), at, close});
      const size_t gaps = found_.gaps.size();
      const bool is_usable =
          has(activity_.effects, at, close) && !contains(header_begin(at), at, {"constexpr", "consteval"});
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

  size_t header_begin(size_t brace) const {
    size_t at = brace - 1;
    for (; !tokens_[at].is_one_of({"", ";", "{"}); --at) {
      if (tokens_[at].text != "}") continue;
      // Only the initialiser of a member belongs to the header.
      if (tokens_[at].partner == kNowhere || !tokens_[tokens_[at].partner - 2].is_one_of({":", ","})) break;
      at = tokens_[at].partner;
    }
    return at + 1;
  }

  // Whether both tokens are in a branch of an #if that begins after the brace.
  bool share_branch(size_t brace, size_t first, size_t last) const {
    return std::ranges::any_of(branches_, [&](const Branch& branch) {
      return branch.begin > tokens_[brace].begin && branch.contains(tokens_[first].begin) &&
             branch.contains(tokens_[last].begin);
    });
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
      } else if (share_branch(open, pending.after, last)) {
        // Only from the end of the branch can the gap reach past the #endif.
        pending = {last, at, nesting.depth, nesting.branches, false, pending.by_atomic};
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
  const std::vector<Branch>& branches_;
};

// It stays in a branch that keeps it from the host, or whose neighbours end in the middle of a statement.
std::optional<size_t> after_endif(const Gap& gap, const Text& text, const Tokens& tokens,
                                  const std::vector<Branch>& branches) {
  const Tokens& all = text.tokens();
  std::optional<size_t> offset;
  for (const Branch& round : branches) {
    if (!round.contains(tokens[gap.after].begin)) continue;
    const auto ends_statement = [&](const Branch& branch) {
      const Token& last = all[all.from_offset(branch.end) - 1];
      return branch.group_end != round.group_end || last.begin < branch.begin || last.is_one_of({";", "{", "}"});
    };
    if (tokens[gap.after + 1].begin < round.group_end || is_device_only(round) ||
        !std::ranges::all_of(branches, ends_statement))
      break;
    offset = round.group_end;
  }
  return offset;
}

// Whether a build that compiles other branches would still have both braces, and no `else` cut off from its `if`.
bool suits_every_build(const Gap& gap, const Text& text, const Tokens& tokens, const std::vector<Branch>& branches) {
  if (!gap.body) {
    const Tokens& all = text.tokens();
    return all[all.from_offset(gap.after_endif.value_or(tokens[gap.after].end()))].text != "else";
  }
  return std::ranges::all_of(branches, [&](const Branch& branch) {
    return branch.contains(tokens[gap.body->first - 1].begin) == branch.contains(tokens[gap.body->last].begin);
  });
}

}  // namespace

bool has_between(const std::vector<size_t>& offsets, size_t begin, size_t end) {
  const auto first = std::ranges::lower_bound(offsets, begin);
  return first != offsets.end() && *first < end;
}

Statements find_statements(const Text& text, const Activity& activity, const std::vector<Branch>& branches) {
  Statements found;
  std::vector<Branch> uncompiled = branches;
  std::erase_if(uncompiled, [&](const Branch& branch) { return has_between(activity.code, branch.begin, branch.end); });
  for (const Token& token : text.tokens()) {
    const auto holds = [&](const Branch& branch) { return branch.contains(token.begin); };
    if (std::ranges::none_of(uncompiled, holds)) found.tokens.add(token);
  }
  found.tokens.pair_brackets();
  Parser(found, activity, branches).find_functions(0, found.tokens.size(), 0);
  std::vector<Gap> gaps;
  for (Gap& gap : found.gaps) {
    const bool splits_statement = !gap.opens && (!found.tokens[gap.after].is_one_of({";", "}"}) ||
                                                 (!gap.body && found.tokens[gap.after + 1].text == "else"));
    if (!gap.body) gap.after_endif = after_endif(gap, text, found.tokens, branches);
    if (!splits_statement && suits_every_build(gap, text, found.tokens, branches)) gaps.push_back(gap);
  }
  found.gaps = std::move(gaps);
  return found;
}

}  // namespace gpubmc::repair
