// Integers that hold every 64-bit value, signed or not, and intervals of them. Nothing here wraps.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace gpubmc::summary {

// The program, or a question about it, is beyond the summaries. The message says why.
struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Int = __int128;

[[noreturn, gnu::cold, gnu::noinline]] inline void overflowed() { throw Declined("a number is beyond 128 bits"); }

inline Int plus(Int a, Int b) {
  Int sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) overflowed();
  return sum;
}

inline Int times(Int a, Int b) {
  if (a == static_cast<int64_t>(a) && b == static_cast<int64_t>(b)) return a * b;
  Int product = 0;
  if (__builtin_mul_overflow(a, b, &product)) overflowed();
  return product;
}

constexpr Int power_of_two(unsigned exponent) { return Int{1} << exponent; }
constexpr Int magnitude(Int a) { return a < 0 ? -a : a; }
// The divisor is positive.
constexpr Int floor_of(Int a, Int divisor) { return divisor == 1 ? a : a / divisor - (a % divisor < 0 ? 1 : 0); }
constexpr Int ceiling_of(Int a, Int divisor) { return -floor_of(-a, divisor); }
constexpr Int modulo(Int a, Int divisor) { return a - floor_of(a, divisor) * divisor; }

constexpr Int common_divisor(Int a, Int b) {
  while (b != 0 && a != 1) a = std::exchange(b, a % b);
  return magnitude(a);
}

constexpr unsigned bits_in(Int natural) {
  unsigned count = 0;
  for (; natural > 0; natural >>= 1) ++count;
  return count;
}

struct Range {
  Int low = 0;
  Int high = 0;

  static constexpr Range of_signed(unsigned width) { return {-power_of_two(width - 1), power_of_two(width - 1) - 1}; }
  static constexpr Range of_unsigned(unsigned width) { return {0, power_of_two(width) - 1}; }
  // Of a value that nothing is known of. Narrow ones are mostly widened without a sign.
  static constexpr Range of_any(unsigned width) { return width < 32 ? of_unsigned(width) : of_signed(width); }

  auto operator<=>(const Range&) const = default;
  bool is_point() const { return low == high; }
  bool is_empty() const { return low > high; }
  bool contains(const Range& other) const { return low <= other.low && other.high <= high; }
  bool meets(const Range& other) const { return low <= other.high && other.low <= high; }
  Int magnitude() const { return std::max(-low, high); }
  Int nearest_to_zero() const { return std::clamp<Int>(0, low, high); }
  Range hull(const Range& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  Range within(const Range& other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
  Range operator+(const Range& other) const { return {plus(low, other.low), plus(high, other.high)}; }
  Range operator*(Int factor) const {
    return factor < 0 ? Range{times(high, factor), times(low, factor)} : Range{times(low, factor), times(high, factor)};
  }
  Range operator*(const Range& other) const { return (*this * other.low).hull(*this * other.high); }
};

}  // namespace gpubmc::summary
