// PTX's barriers with a number and a count, and arrivals that do not wait.
// gpubmc: --kernel pairs --block 128 => verified
// gpubmc: --kernel pairs --block 128 -DREACH=64 => data-race
// gpubmc: --kernel pairs --block 96 => barrier-divergence at 33 "which has exited"
// gpubmc: --kernel two_places --block 64 => verified
// gpubmc: --kernel votes --block 64 => verified
// gpubmc: --kernel pipeline --block 64 -DPIPELINE=64 --engine dpor => verified
// gpubmc: --kernel pipeline --block 2 -DPIPELINE=2 --warp-size 1 => verified
// gpubmc: --kernel pipeline --block 64 -DPIPELINE=64 -DRELEASE_EARLY => data-race|assertion
// gpubmc: --kernel pipeline --block 64 -DPIPELINE=64 -DFILLED=ARRIVE => data-race|assertion
// gpubmc: --kernel pipeline --block 64 -DPIPELINE=96 => barrier-divergence "more than the block has"
// gpubmc: --kernel pipeline --block 64 -DPIPELINE=40 => barrier-divergence "multiple of the warp size"
// gpubmc: --kernel two_counts --block 96 -DNUMBER=0 => barrier-divergence "another thread count"
// gpubmc: --kernel two_counts --block 96 -DNUMBER=1 => verified
// gpubmc: --kernel short_warp --block 80 => verified
// gpubmc: --kernel short_warp --block 96 => barrier-divergence "--allow-early-exit"
// gpubmc: --kernel short_warp --block 96 --allow-early-exit => verified
// gpubmc: --kernel split_warp --block 32 => barrier-divergence
#include <cassert>

#ifndef REACH
#define REACH 32
#endif
#ifndef FILLED
#define FILLED SYNC
#endif
#define SYNC(number, count) asm volatile("bar.sync %0, %1;" ::"r"(number), "n"(count) : "memory")
#define ARRIVE(number, count) asm volatile("bar.arrive %0, %1;" ::"r"(number), "n"(count) : "memory")

__global__ void pairs(int* out) {
  __shared__ int cells[128];
  cells[threadIdx.x] = 1;
  SYNC(1 + threadIdx.x / 64, 64);
  out[threadIdx.x] = cells[threadIdx.x ^ REACH];
}

__global__ void two_places(int* cells) {
  if (threadIdx.x < 32) {
    cells[threadIdx.x] = 1;
    asm volatile("barrier.sync 0;" ::: "memory");
  } else {
    asm volatile("barrier.sync 0;" ::: "memory");
    assert(cells[threadIdx.x - 32] == 1);
  }
}

__global__ void votes() {
  unsigned count, all;
  asm volatile(
      "{ .reg .pred p, q; setp.lt.u32 p, %%tid.x, 40; bar.red.popc.u32 %0, 0, p;"
      "barrier.red.and.pred q, 3, 64, p; selp.u32 %1, 1, 0, q; }"
      : "=r"(count), "=r"(all));
  assert(count == 40 && !all);
}

#ifdef NUMBER
__global__ void two_counts() {
  if (threadIdx.x >= 32) SYNC(NUMBER, 64);
  __syncthreads();
  SYNC(NUMBER, 32);
}
#endif

__global__ void short_warp(int* cell) {
  if (threadIdx.x < 32 || threadIdx.x >= 80) return;
  if (threadIdx.x == 33) *cell = 1;
  SYNC(1, 64);
  assert(*cell == 1);
}

__global__ void split_warp() {
  if (threadIdx.x % 2 == 0) {
    SYNC(1, 32);
  } else {
    SYNC(1, 32);
  }
}

#ifdef PIPELINE
__global__ void pipeline() {
  __shared__ int cells[32];
  const unsigned half = blockDim.x / 2;
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x < half) {
      if (round > 0) SYNC(2, PIPELINE);
      cells[threadIdx.x] = round;
      ARRIVE(1, PIPELINE);
    } else {
      FILLED(1, PIPELINE);
#ifdef RELEASE_EARLY
      ARRIVE(2, PIPELINE);
      assert(cells[blockDim.x - 1 - threadIdx.x] == round);
#else
      assert(cells[blockDim.x - 1 - threadIdx.x] == round);
      ARRIVE(2, PIPELINE);
#endif
    }
  }
}
#endif
