#include "repair/macros.hpp"

#include <set>

namespace gpubmc::repair {

void Macros::read(const Text& text) {
  for (const Directive& directive : text.directives()) {
    const Tokens& tokens = directive.tokens;
    if (tokens[0].text != "define" || !tokens[1].is_word()) continue;
    const bool has_parameters = tokens[2].text == "(" && tokens[2].begin == tokens[1].end();
    const size_t first = has_parameters && tokens[2].partner != kNowhere ? tokens[2].partner + 1 : 2;
    definitions_[tokens[1].text].push_back({&tokens, first, tokens.size()});
  }
}

void Macros::define(const std::string& option) {
  const size_t equals = option.find('=');
  read(options_.emplace_back("#define " + option.substr(0, equals) + " " +
                             (equals == kNowhere ? "1" : option.substr(equals + 1))));
}

std::span<const TokenRange> Macros::definitions(std::string_view name) const {
  const auto found = definitions_.find(name);
  return found == definitions_.end() ? std::span<const TokenRange>() : found->second;
}

bool Macros::may_expand_to(TokenRange range, const std::function<bool(const Token&)>& is_wanted) const {
  std::set<std::string_view> seen;
  for (std::vector<TokenRange> work{range}; !work.empty();) {
    const auto [tokens, first, end] = work.back();
    work.pop_back();
    for (size_t at = first; at < end; ++at) {
      const Token& token = (*tokens)[at];
      if (is_wanted(token)) return true;
      const std::span<const TokenRange> more = definitions(token.text);
      if (!more.empty() && seen.insert(token.text).second) work.insert(work.end(), more.begin(), more.end());
    }
  }
  return false;
}

bool Macros::may_expand_to(TokenRange range, std::initializer_list<std::string_view> words) const {
  return may_expand_to(range, [&](const Token& token) { return token.is_one_of(words); });
}

}  // namespace gpubmc::repair
