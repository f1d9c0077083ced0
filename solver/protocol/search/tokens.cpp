#include "solver/protocol/search/tokens.hpp"

#include <algorithm>

namespace gpubmc::protocol {

TokenSet TokenSet::of(Bits bits) {
  while (!bits.empty() && bits.back() == 0) bits.pop_back();
  TokenSet set;
  if (!bits.empty()) set.bits_ = std::make_shared<const Bits>(std::move(bits));
  return set;
}

void TokenSet::set(Token token, bool is_in) {
  if (has(token) == is_in) return;
  Bits bits = empty() ? Bits() : *bits_;
  bits.resize(std::max<size_t>(bits.size(), index(token) / 64 + 1));
  bits[index(token) / 64] ^= uint64_t{1} << index(token) % 64;
  *this = of(std::move(bits));
}

TokenSet& TokenSet::operator|=(const TokenSet& other) {
  if (other.empty() || is_identical(other)) return *this;
  if (empty()) return *this = other;
  const bool is_longer = size() >= other.size();
  Bits bits = is_longer ? *bits_ : *other.bits_;
  const Bits& shorter = is_longer ? *other.bits_ : *bits_;
  for (size_t at = 0; at < shorter.size(); ++at) bits[at] |= shorter[at];
  if (bits == *bits_) return *this;
  if (bits == *other.bits_) return *this = other;
  return *this = of(std::move(bits));
}

TokenSet TokenSet::operator-(const TokenSet& other) const {
  if (empty() || other.empty()) return *this;
  Bits bits = *bits_;
  for (size_t at = 0; at < std::min(size(), other.size()); ++at) bits[at] &= ~(*other.bits_)[at];
  return of(std::move(bits));
}

TokenSet TokenSet::meet(const TokenSet& a, const TokenSet& happened_in_a, const TokenSet& b,
                        const TokenSet& happened_in_b) {
  if (a.is_identical(b)) return a;
  Bits bits(std::max(a.size(), b.size()));
  for (size_t at = 0; at < bits.size(); ++at)
    bits[at] = (a.word(at) & (b.word(at) | ~happened_in_b.word(at))) | (b.word(at) & ~happened_in_a.word(at));
  return !a.empty() && bits == *a.bits_ ? a : of(std::move(bits));
}

}  // namespace gpubmc::protocol
