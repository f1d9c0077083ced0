// Sets of *tokens*. A token stands for something that has happened, such as an access or the overwriting of a value.
// Whoever holds it knows that all of that happens before. Sets are immutable, and share their bits.
#pragma once

#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "core/support/ids.hpp"

namespace gpubmc::protocol {

enum class Token : uint32_t {};

class TokenSet {
 public:
  bool empty() const { return bits_ == nullptr; }
  bool has(Token token) const { return (word(index(token) / 64) >> index(token) % 64 & 1) != 0; }
  // Sets that are not identical may still be equal.
  bool is_identical(const TokenSet& other) const { return bits_ == other.bits_; }

  void set(Token token, bool is_in = true);
  TokenSet& operator|=(const TokenSet& other);
  TokenSet operator|(const TokenSet& other) const { return TokenSet(*this) |= other; }
  TokenSet operator-(const TokenSet& other) const;
  // What is known in both of two states, given what has happened in each. What has not happened needs no knowing.
  static TokenSet meet(const TokenSet& a, const TokenSet& happened_in_a, const TokenSet& b,
                       const TokenSet& happened_in_b);

  template <class Visit>
  void for_each(Visit visit) const {
    const TokenSet kept = *this;
    for (size_t at = 0; at < kept.size(); ++at) {
      for (uint64_t rest = kept.word(at); rest != 0; rest &= rest - 1)
        visit(make_id<Token>(64 * at + std::countr_zero(rest)));
    }
  }

 private:
  using Bits = std::vector<uint64_t>;

  static TokenSet of(Bits bits);
  size_t size() const { return bits_ == nullptr ? 0 : bits_->size(); }
  uint64_t word(size_t at) const { return at < size() ? (*bits_)[at] : 0; }

  std::shared_ptr<const Bits> bits_;  // the last word is not 0
};

}  // namespace gpubmc::protocol
