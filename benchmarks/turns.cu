// Eight blocks add to each tile, one after the other. All threads of a block wait together for its turn.
// gpubmc: --grid 2,8 --block 32 --arg turns=zeros:2 => verified
// gpubmc: --grid 2,8 --block 32 --arg turns=zeros:2 -DBUG => data-race
#include "common.cuh"

__device__ void wait_for_turn(Word& turn) {
#if TWIN == 1
  __shared__ bool is_ours;
  for (bool may_go = false; !may_go; __syncthreads()) {
    if (threadIdx.x == 0) is_ours = turn.load(kAcquire) == blockIdx.y;
    __syncthreads();
    may_go = is_ours;
  }
#elif TWIN == 2
  if (threadIdx.x == 0) await_politely(turn, blockIdx.y);
  __syncthreads();
#else
  for (unsigned current = ~0U; !__syncthreads_or(current == blockIdx.y);) {
    if (threadIdx.x == 0) current = turn.load(kAcquire);
  }
#endif
}

__global__ void add_in_turn(Word* turns, float* sums) {
  wait_for_turn(turns[blockIdx.x]);
  sums[self()] += blockIdx.y;
  __syncthreads();
  if (threadIdx.x == 0) turns[blockIdx.x].store(blockIdx.y + 1, CRUCIAL(kRelease));
}
