// Threads draw places from a counter, in whatever order they come.
// gpubmc: --kernel filter --grid 64 --block 256 --arg items=any:16384 --arg kept=any:16384 => verified
// gpubmc: --kernel filter --grid 64 --block 256 --arg items=any:16384 --arg kept=any:16384 -DBUG => data-race
// gpubmc: --kernel drain --grid 64 --block 128 --arg jobs=512 --arg results=any:65536 => verified
// gpubmc: --kernel drain --grid 64 --block 128 --arg jobs=512 --arg results=any:65536 -DBUG => data-race
#include "common.cuh"

#ifdef BUG
constexpr bool kIsBroken = true;
#else
constexpr bool kIsBroken = false;
#endif

__device__ unsigned used;

// Keeps the odd items. The bug reserves no place for a warp's last lane, or for any item.
__global__ void filter(const unsigned* items, unsigned* kept) {
  const unsigned item = items[self()];
#if TWIN == 1
  if (item % 2 != 0) kept[atomicAdd(&used, kIsBroken ? 0 : 1)] = item;
#else
  const unsigned lane = threadIdx.x % warpSize;
  const unsigned odd = __ballot_sync(~0U, item % 2 != 0);
  const unsigned leader = TWIN == 2 ? 31 : 0;
  unsigned start = 0;
  if (lane == leader) start = atomicAdd(&used, __popc(kIsBroken ? odd << 1 : odd));
  start = __shfl_sync(~0U, start, leader);
  if (item % 2 != 0) kept[start + __popc(TWIN == 2 ? odd >> lane >> 1 : odd & ~(~0U << lane))] = item;
#endif
}

// Each block takes jobs until there are none. The bug lets it take the next while some threads still look at the last.
__global__ void drain(float* results, unsigned jobs) {
  constexpr unsigned kBatch = TWIN == 1 ? 2 : 1;
  __shared__ unsigned drawn;
  while (true) {
    if (threadIdx.x == (TWIN == 2 ? blockDim.x - 1 : 0)) drawn = atomicAdd(&used, kBatch);
    __syncthreads();
    const unsigned first = drawn;
    if (TWIN == 2 && !kIsBroken) __syncthreads();
    if (first >= jobs) break;
    for (unsigned job = first; job < first + kBatch && job < jobs; ++job) results[job * blockDim.x + threadIdx.x] = 0;
    if (TWIN != 2 && !kIsBroken) __syncthreads();
  }
}
