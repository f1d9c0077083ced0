#include "solver/protocol/search/state.hpp"

#include <algorithm>

namespace gpubmc::protocol {
namespace {

template <class Pairs, class First>
auto place_of(Pairs& pairs, const First& first) {
  return std::ranges::lower_bound(pairs, first, {}, [](const auto& pair) { return pair.first; });
}

void meet(Knowledge& into, const TokenSet& happened, const Knowledge& other, const TokenSet& happened_there) {
  for (size_t at = 0; at < into.parts.size(); ++at)
    into.parts[at] = TokenSet::meet(into.parts[at], happened, other.parts[at], happened_there);
}

// It does not exist on the other side, where nobody can read it. But anybody may hold its token there.
void excuse(Message& message, const TokenSet& happened, const TokenSet& happened_there) {
  const TokenSet only_there = happened_there - happened;
  for_each_set(message, [&](TokenSet& set) { set |= only_there; });
  for (TokenSet* set : {&message.before_latest, &message.fenced}) *set = *set - happened_there;
}

}  // namespace

const Knowledge* find(const Holders& holders, Holder holder) {
  const auto at = place_of(holders, holder);
  return at != holders.end() && at->first == holder ? &at->second : nullptr;
}

Knowledge& find_or_add(Holders& holders, Holder holder) {
  const auto at = place_of(holders, holder);
  return (at != holders.end() && at->first == holder ? at : holders.emplace(at, holder, Knowledge{}))->second;
}

void erase(Holders& holders, Holder holder) {
  if (const auto at = place_of(holders, holder); at != holders.end() && at->first == holder) holders.erase(at);
}

void meet(Holders& into, const TokenSet& happened, const Holders& other, const TokenSet& happened_there) {
  for (const auto& [holder, knowledge] : other) find_or_add(into, holder);
  for (auto& [holder, knowledge] : into) {
    const Knowledge* there = find(other, holder);
    meet(knowledge, happened, there != nullptr ? *there : Knowledge{}, happened_there);
  }
}

void meet(Message& into, const TokenSet& happened, const Message& other, const TokenSet& happened_there) {
  meet(into.passes, happened, other.passes, happened_there);
  for (const auto set : {&Message::overwritten, &Message::before_latest, &Message::fenced})
    into.*set = TokenSet::meet(into.*set, happened, other.*set, happened_there);
}

void meet(Word& into, const TokenSet& happened, const Word& other, const TokenSet& happened_there) {
  meet(into.last, happened, other.last, happened_there);
  if (into.writer != other.writer) into.writer = kNone<LocalId>;
  for (auto& [token, message] : into.stale) {
    if (!other.stale_tokens.has(token)) excuse(message, happened, happened_there);
  }
  for (const auto& [token, message] : other.stale) {
    const auto at = place_of(into.stale, token);
    if (into.stale_tokens.has(token)) {
      meet(at->second, happened, message, happened_there);
    } else {
      excuse(into.stale.emplace(at, token, message)->second, happened_there, happened);
    }
  }
  into.stale_tokens |= other.stale_tokens;
}

}  // namespace gpubmc::protocol
