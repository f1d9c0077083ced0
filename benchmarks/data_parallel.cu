// Kernels that barriers alone keep in order, for all input data.
// gpubmc: --kernel histogram --grid 256 --block 256 => verified
// gpubmc: --kernel histogram --grid 256 --block 256 -DBUG => data-race
// gpubmc: --kernel segmented_scan --grid 64 --block 256 => verified
// gpubmc: --kernel segmented_scan --grid 64 --block 256 -DBUG => data-race
#include "common.cuh"

__device__ void crucial_barrier() {
#ifndef BUG
  __syncthreads();
#endif
}

__global__ void histogram(const unsigned char* in, unsigned* bins) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&own[in[self()]], 1);
  crucial_barrier();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void segmented_scan(float* values, const int* starts) {
  __shared__ float sums[256];
  __shared__ int closed[256];
  const unsigned lane = threadIdx.x;
  sums[lane] = values[self()];
  closed[lane] = starts[self()];
  for (unsigned reach = 1; reach < blockDim.x; reach *= 2) {
    __syncthreads();
    const unsigned from = lane >= reach ? lane - reach : lane;
    const float sum = sums[from];
    const int is_closed = closed[from];
    crucial_barrier();
    if (from != lane && closed[lane] == 0) {
      sums[lane] += sum;
      closed[lane] = is_closed;
    }
  }
  values[self()] = sums[lane];
}
