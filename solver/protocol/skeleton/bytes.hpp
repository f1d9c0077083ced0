// The bytes of one object that some accesses may touch. The fields of an array of structs are told apart, even at
// unknown indices, by the low bits of their offsets.
#pragma once

#include <set>

#include "encoder/unroll/refinements.hpp"

namespace gpubmc::protocol {

// The bytes of an access, or all of the object for a Free.
encoder::ByteRange bytes_of(const encoder::Node& node);

class Bytes {
 public:
  void add(const encoder::Terms& terms, const encoder::Node& node);
  bool meet(const encoder::Terms& terms, const encoder::Node& node) const;

 private:
  // `size` bytes from each offset in the range whose last `known` bits are `bits`.
  struct Strided {
    int64_t first = 0;
    int64_t last = 0;
    uint64_t bits = 0;
    uint8_t known = 0;
    uint8_t size = 0;
    auto operator<=>(const Strided&) const = default;
  };

  static Strided strided(const encoder::Terms& terms, const encoder::Node& node);

  encoder::ByteSet fixed_;
  std::set<Strided> moving_;
};

}  // namespace gpubmc::protocol
