// Operands for the values_*.cu programs, which hold each operation against its definition in plain C++. They are
// ordinary CUDA programs, so a GPU can run them too.
#pragma once

#include <cassert>

typedef unsigned long long u64;

// Edge cases first, then scattered bits.
__device__ inline unsigned sample(unsigned n) {
  const unsigned edges[] = {0, 1, ~0u, 0x80000000, 0x7fffffff, 31, 32, 0x807f80ff};
  return n < 8 ? edges[n] : (n * 0x9e3779b97f4a7c15 >> 32) * (n * 0x85ebca6b | 1);
}
