// A block that waits at the grid's barrier has not diverged because another block is still on its way.
// gpubmc: --grid 2 --block 2 --engine both => verified
// gpubmc: --grid 2 --block 2 --engine both -DVALUE=2 --check barrier-divergence => inconclusive "stops every thread"
// gpubmc: --grid 2 --block 2 --engine both -DVALUE=2 => hang at 20 "keeps reading 1 from `flag`"
// gpubmc: --grid 2 --block 2 --engine both -DLEAVES=3 => barrier-divergence
#include <cooperative_groups.h>

#ifndef VALUE
#define VALUE 1
#endif
#ifndef LEAVES
#define LEAVES 4
#endif

__device__ int flag;

__global__ void wait_then_meet() {
  const unsigned self = blockIdx.x * blockDim.x + threadIdx.x;
  if (self == 0) atomicExch(&flag, 1);
  while (self == 2 && atomicAdd(&flag, 0) != VALUE) {
  }
  if (self != LEAVES) cooperative_groups::this_grid().sync();
}
