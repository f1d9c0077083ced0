// Where the default model of asynchronous operations asks less than PTX does. A proof lists those that it used.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpubmc {

enum class Concession : uint8_t { ReadWithoutFence, WriteAfterUse, BarrierScopes, BarrierReuse, UntestedPhase };

inline constexpr std::array<std::string_view, 5> kConcessions{
    "the async proxy may read what an asynchronous copy wrote without a proxy fence",
    "a write by the async proxy need only be issued after the reads and copies before it, with no proxy fence",
    "operations on an mbarrier do not race, whatever their scopes",
    "a live mbarrier may be overwritten or initialised again",
    "threads may arrive at an mbarrier before any test has seen its last phase complete",
};

class Concessions {
 public:
  constexpr void add(Concession concession) { bits_ |= 1U << static_cast<unsigned>(concession); }
  constexpr void add(Concessions others) { bits_ |= others.bits_; }
  constexpr bool has(Concession concession) const { return (bits_ >> static_cast<unsigned>(concession) & 1) != 0; }

 private:
  unsigned bits_ = 0;
};

}  // namespace gpubmc
