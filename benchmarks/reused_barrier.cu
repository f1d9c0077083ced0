// A grid barrier that is passed four times. The last block to arrive clears the count and opens the next phase.
// gpubmc: --grid 16 --block 32 => verified
// gpubmc: --grid 4 --block 32 -DBUG => data-race
#include "common.cuh"

__device__ Word waiting, phase;

__device__ void meet(unsigned number) {
  __syncthreads();
  if (threadIdx.x == 0) {
    const unsigned next = TWIN == 1 ? (number + 1) % 2 : number + 1;
    if (TWIN == 2) {
      waiting.fetch_add(1, CRUCIAL(kRelease));
      while (waiting.load(kAcquire) < next * gridDim.x) {
      }
    } else if (waiting.fetch_add(1, kAcqRel) + 1 < gridDim.x) {
      await(phase, next);
    } else {
      waiting.store(0, kRelaxed);
      phase.store(next, CRUCIAL(kRelease));
    }
  }
  __syncthreads();
}

__global__ void mirror(float* values) {
  for (unsigned pass = 0; pass < 2; ++pass) {
    const float opposite = values[population() - 1 - self()];
    meet(2 * pass);
    values[self()] = opposite;
    meet(2 * pass + 1);
  }
}
