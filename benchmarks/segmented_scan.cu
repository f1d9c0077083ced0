// A segmented scan in each block, of up to 1,024 threads, for all values and all places where segments start.
// gpubmc: --grid 16 --block 256 => verified
// gpubmc: --grid 16 --block 256 -DBUG => data-race
#include "common.cuh"

__global__ void segmented_scan(float* values, const int* starts) {
  __shared__ float sums[1024];
  __shared__ int closed[1024];
  const unsigned lane = threadIdx.x;
  sums[lane] = values[self()];
  closed[lane] = starts[self()];
  for (unsigned reach = 1; reach < blockDim.x; reach *= 2) {
    __syncthreads();
    const unsigned from = lane >= reach ? lane - reach : lane;
    const float sum = sums[from];
    const int is_closed = closed[from];
#ifndef BUG
    __syncthreads();
#endif
    if (from != lane && closed[lane] == 0) {
      sums[lane] += sum;
      closed[lane] = is_closed;
    }
  }
  values[self()] = sums[lane];
}
