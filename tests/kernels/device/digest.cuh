// The measured_*.cu programs fold the results of many calls into digests, whose expected values come from a real GPU.
// Built with `nvcc -arch=sm_90 -DMEASURE`, such a program prints the line and the value of each digest that differs.
#pragma once

#include <cassert>
#include <cstdio>

typedef unsigned long long u64;

struct Digest {
  u64 value = 0;

  template <class T>
  __device__ void add(T item) {
    u64 bits = 0;
    memcpy(&bits, &item, sizeof item);
    value = (value ^ bits ^ value >> 29) * 0x9e3779b97f4a7c15 + 1;
  }
  // The bits of a NaN are not specified.
  __device__ void add(float item) { add(item != item ? 1 : __float_as_int(item)); }
  __device__ void add(double item) { add(item != item ? 1 : __double_as_longlong(item)); }
};

// Every thread of the block calls it.
__device__ inline void expect(Digest &own, u64 expected, int line) {
  __shared__ u64 values[64];
  values[threadIdx.x] = own.value;
  own = {};
  __syncthreads();
  if (threadIdx.x == 0) {
    Digest all;
    for (unsigned at = 0; at < blockDim.x; ++at) all.add(values[at]);
#ifdef MEASURE
    if (all.value != expected) printf("%d 0x%016llx\n", line, all.value);
#else
    assert(all.value == expected);
#endif
  }
  __syncthreads();
}

#define EXPECT(value) expect(d, value, __LINE__)

// Edge cases first, then scattered bits.
__device__ inline unsigned sample(unsigned n) {
  const unsigned edges[] = {0, 1, ~0u, 0x80000000, 0x7fffffff, 31, 32, 0x807f80ff};
  return n < 8 ? edges[n] : (n * 0x9e3779b97f4a7c15 >> 32) * (n * 0x85ebca6b | 1);
}
