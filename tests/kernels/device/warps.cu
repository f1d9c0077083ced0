// Who meets whom in a warp, and what that orders.
// gpubmc: --kernel halves --block 32 => verified
// gpubmc: --kernel halves --block 32 -DREACH=16 => data-race
// gpubmc: --kernel halves --block 64 --warp-size 64 => verified
// gpubmc: --kernel orders_nothing --block 2 '-DMEET=__shfl_sync(3,0,0)' => data-race at 38,42 "orders no memory"
// gpubmc: --kernel orders_nothing --block 2 '-DMEET=__ballot_sync(3,0)' => data-race
// gpubmc: --kernel orders_nothing --block 2 '-DMEET=__match_any_sync(3,0)' => data-race
// gpubmc: --kernel orders_nothing --block 2 '-DMEET=__reduce_add_sync(3,0)' => data-race
// gpubmc: --kernel orders_nothing --block 2 => verified
// gpubmc: --kernel exited --block 4 => verified
// gpubmc: --kernel exited --block 4 -DSOURCE=3 => assertion at 48
// gpubmc: --kernel unequal_masks --block 3 => barrier-divergence at 51 "the same mask"
// gpubmc: --kernel not_in_own_mask --block 2 => barrier-divergence
// gpubmc: --kernel two_dimensions --block 8,5 => verified
// gpubmc: --kernel record --block 4 => verified
// gpubmc: --kernel maskless --block 4 => verified
// gpubmc: --kernel maskless --block 4 -DAPART => error at 68 "lanes have taken different branches"
#include <cassert>

#ifndef REACH
#define REACH 1
#endif
#ifndef MEET
#define MEET __syncwarp(3)
#endif
#ifndef SOURCE
#define SOURCE 2
#endif

__global__ void halves(int* out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;
  __syncwarp(0xffffull << threadIdx.x / 16 * 16);
  out[threadIdx.x] = cells[threadIdx.x ^ REACH];
}

__global__ void orders_nothing(int* cells) {
  cells[threadIdx.x] = 1;
  __threadfence();
  MEET;
  __threadfence();
  assert(cells[1 - threadIdx.x] == 1);
}

__global__ void exited() {
  if (threadIdx.x == 3) return;
  assert(__ballot_sync(~0u, 1) == 7 && __all_sync(~0u, 1) && __reduce_add_sync(~0u, 2) == 6);
  assert(__shfl_sync(~0u, 5, SOURCE) == 5);
}

__global__ void unequal_masks() { __syncwarp(threadIdx.x == 0 ? 3 : 7); }

__global__ void not_in_own_mask() { __syncwarp(1); }

__global__ void two_dimensions() {
  const unsigned rank = threadIdx.y * 8 + threadIdx.x;
  assert(__shfl_sync(~0u, rank, 0) == rank / 32 * 32);
}

__global__ void record() {
  const double3 got = __shfl_xor_sync(~0u, double3{1.0 * threadIdx.x, 2, -1.0 * threadIdx.x}, 1);
  assert(got.x == (threadIdx.x ^ 1) && got.y == 2 && got.z == -got.x);
}

__global__ void maskless(int* out) {
#ifdef APART
  if (threadIdx.x < 2) {
    out[threadIdx.x] = __ballot(1);
    return;
  }
#endif
  out[threadIdx.x] = __ballot(1);
  assert(__shfl_down(threadIdx.x, 1, 2) == (threadIdx.x | 1));
}
