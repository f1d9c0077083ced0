// What an excerpt leaves out must not make a finding of what is none.
// gpubmc: --engine summary --kernel relayed --grid 1000000 --block 32 => inconclusive
// gpubmc: --kernel stops_first --block 1 --arg cells=any:500000 => assertion at 20
// gpubmc: --engine summary --kernel assumes --block 1 --arg cells=any:500000 => inconclusive
// gpubmc: --engine summary --kernel spoils --grid 1000 --block 256 => inconclusive
#include <cassert>

// The order passes through lane 1.
__global__ void relayed(int* out) {
  __shared__ int word;
  if (threadIdx.x == 0) word = 1;
  if (threadIdx.x < 2) __syncwarp(0b011);
  if (threadIdx.x == 1 || threadIdx.x == 2) __syncwarp(0b110);
  if (threadIdx.x == 2) out[blockIdx.x] = word;
}

__global__ void stops_first(int* cells) {
  for (int at = 0; at < 1000000; ++at) {
    cells[at] = 0;
    assert(at != 400000);
  }
}

__global__ void assumes(int* cells) {
  for (int at = 0; at < 1000000; ++at) {
    cells[at] = 0;
    __builtin_assume(at < 100);
  }
}

// Each try makes itself fail.
__global__ void spoils(int* word) {
  for (int seen = 0, expected = 1; seen != expected;) {
    atomicAdd(word, 1);
    seen = atomicCAS(word, expected = seen, 7);
  }
}
