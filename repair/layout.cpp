// Adds and removes statements and includes as a person would: on lines of their own, indented like their neighbours.
#include <algorithm>

#include "repair/statements.hpp"

namespace gpubmc::repair {
namespace {

// At one offset, what belongs to an inner statement comes before what follows the outer one.
constexpr int kRanksPerDepth = 16;
constexpr int kClosingRank = kRanksPerDepth - 1;
constexpr int kFirstRank = -1'000'000;

bool starts_line(const Tokens& tokens, size_t at) { return at == 0 || tokens[at - 1].next_line != kNowhere; }

std::string one_level(const Text& text, const Tokens& tokens) {
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at].text != "{" || tokens[at].next_line == kNowhere) continue;
    const std::string outer = text.indentation_at(tokens[at].begin);
    const std::string inner = text.indentation_at(tokens[at + 1].begin);
    if (inner.size() > outer.size() && inner.starts_with(outer)) return inner.substr(outer.size());
  }
  return "  ";
}

}  // namespace

std::vector<TextEdit> insertion(size_t file, const Text& text, const Tokens& tokens, const Gap& gap,
                                const std::string& statement, int rank, bool on_same_line) {
  if (gap.body && !starts_line(tokens, gap.body->first)) on_same_line = true;
  std::vector<TextEdit> edits;
  const auto add = [&](size_t after, const std::string& what, const std::string& indentation, int order) {
    const Token& token = tokens[after];
    order -= gap.depth * kRanksPerDepth;
    const size_t next_line = gap.after_endif.value_or(token.next_line);
    if (on_same_line || next_line == kNowhere) {
      edits.push_back({file, token.end(), token.end(), order, " " + what});
    } else {
      edits.push_back({file, next_line, next_line, order, indentation + what + std::string(text.line_end())});
    }
  };
  std::string indentation = text.indentation_at(tokens[gap.neighbour].begin);
  if (tokens[gap.neighbour].text == "{" && gap.neighbour == gap.after) indentation += one_level(text, tokens);
  add(gap.after, statement, indentation, rank);
  if (gap.body) {
    const size_t brace = tokens[gap.body->first - 1].end();
    edits.push_back({file, brace, brace, kFirstRank, " {"});
    add(gap.body->last, "}", text.indentation_at(tokens[gap.body->header].begin), kClosingRank);
  }
  return edits;
}

TextEdit removal(size_t file, const Text& text, const Tokens& tokens, const Statement& statement) {
  const std::string& contents = text.contents();
  const size_t begin = tokens[statement.first].begin;
  const size_t end = tokens[statement.last].end();
  // In another build, it may be the body of what an #if has before it.
  const Token& previous = text.tokens()[text.tokens().at_offset(begin) - 1];
  if (statement.is_bare_body || !previous.is_one_of({";", "{", "}", ":"})) return {file, begin, end, 0, "{}"};
  if (tokens[statement.first - 1].text == ":" && tokens[statement.last + 1].text == "}")
    return {file, begin, end, 0, ";"};
  const size_t before = contents.find_last_not_of(" \t", begin - 1) + 1;
  const size_t after = contents.find_first_not_of(" \t", end);
  const bool ends_line = contents[after] == '\r' || contents[after] == '\n';
  if (contents[before - 1] != '\n') return {file, before, end};
  return ends_line ? TextEdit{file, before, tokens[statement.last].next_line} : TextEdit{file, begin, after};
}

std::optional<TextEdit> inclusion(size_t file, const Text& text, const std::vector<Branch>& stand_ins,
                                  const std::string& header, std::string_view guard) {
  const size_t first_token = text.tokens()[0].begin;
  const std::string end(text.line_end());
  std::string line = "#include " + header + end;
  if (!guard.empty()) line = "#ifdef " + std::string(guard) + end + line + "#endif" + end;
  size_t after_includes = kNowhere;
  size_t before_code = text.offset_of(text.line_of(first_token), 1);
  int depth = 0;
  for (const Directive& directive : text.directives()) {
    const std::string_view word = directive.tokens[0].text;
    const auto hides = [&](const Branch& branch) { return branch.contains(directive.begin); };
    if (word == "include" && text.slice(directive.begin, directive.end).find(header) != kNowhere &&
        std::ranges::none_of(stand_ins, hides))
      return std::nullopt;
    if (directive.begin > first_token) continue;
    if (word == "include" && depth == 0) after_includes = directive.end;
    if (word.starts_with("if") && depth++ == 0) before_code = text.offset_of(text.line_of(directive.begin), 1);
    if (word == "endif" && --depth == 0) before_code = text.offset_of(text.line_of(first_token), 1);
  }
  if (after_includes != kNowhere) return TextEdit{file, after_includes, after_includes, kFirstRank, line};
  if (before_code == 0 && text.contents().starts_with("\xEF\xBB\xBF")) before_code = 3;
  return TextEdit{file, before_code, before_code, kFirstRank, line + end};
}

}  // namespace gpubmc::repair
