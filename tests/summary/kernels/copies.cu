// A pipeline of `cp.async` on a whole grid.
// gpubmc: --arch sm_80 --grid 65536 --block 128 --arg tiles=2..100000 => verified
// gpubmc: --arch sm_80 --grid 65536 --block 128 --arg tiles=2..100000 -DPENDING=2 => data-race
// gpubmc: --arch sm_80 --grid 65536 --block 128 --arg tiles=2..100000 -DSTAGES=2 => data-race
#include <cuda_pipeline.h>

#ifndef PENDING
#define PENDING 1
#endif
#ifndef STAGES
#define STAGES 3
#endif

__global__ void sum_tiles(const float* in, float* out, int tiles) {
  __shared__ float stages[STAGES][128];
  const auto fetch = [&](int tile) {
    if (tile < tiles) __pipeline_memcpy_async(&stages[tile % STAGES][threadIdx.x], &in[tile * 128 + threadIdx.x], 4);
    __pipeline_commit();
  };
  fetch(0);
  fetch(1);
  float sum = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    __pipeline_wait_prior(PENDING);
    __syncthreads();
    fetch(tile + 2);
    sum += stages[tile % STAGES][127 - threadIdx.x];
  }
  out[blockIdx.x * 128 + threadIdx.x] = sum;
}
