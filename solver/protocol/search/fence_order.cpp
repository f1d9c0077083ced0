#include "solver/protocol/search/fence_order.hpp"

namespace gpubmc::protocol {

// Whatever overwrites a later value overwrites this one too.
void leave_with_values(Word& word, const FencedRead& read) {
  word.last.fenced |= read.fenced;
  if (read.value == kNone<Token>) return;
  for (auto& [token, message] : word.stale) {
    if (token == read.value || message.before_latest.has(read.value)) message.fenced |= read.fenced;
  }
}

TokenSet collect_at_fence(const State& state, TokenSet known) {
  for (TokenSet before; !known.is_identical(before);) {
    before = known;
    for (const auto& word : state.words) {
      if (word == nullptr) continue;
      for (const auto& [token, message] : word->stale) {
        if (known.has(token)) known |= message.fenced;
      }
    }
  }
  return known;
}

}  // namespace gpubmc::protocol
