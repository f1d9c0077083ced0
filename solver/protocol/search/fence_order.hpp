// What the order of seq_cst fences forbids, without choosing that order. If a read that follows one fence takes a value
// whose overwriting precedes another, `psc` leads from the first fence to the second. So no read after the second takes
// a value whose overwriting precedes the first. The fences must all be inclusive.
//
// The read leaves what its fence knew with the value, and the second fence collects it there.
#pragma once

#include "solver/protocol/search/catalogue.hpp"

namespace gpubmc::protocol {

struct FencedRead {
  WordId word{};
  Token value = kNone<Token>;  // none for the last
  TokenSet fenced;

  bool operator==(const FencedRead& other) const {
    return word == other.word && value == other.value && fenced.is_identical(other.fenced);
  }
};

void leave_with_values(Word& word, const FencedRead& read);

// The overwritings that precede a fence, given some that do.
TokenSet collect_at_fence(const State& state, TokenSet known);

}  // namespace gpubmc::protocol
