// Ways for the blocks of one launch to hand results to each other.
// gpubmc: --kernel last_block --grid 32 --block 64 => verified
// gpubmc: --kernel last_block --grid 32 --block 64 -DBUG => data-race
// gpubmc: --kernel grid_barrier --grid 16 --block 32 => verified
// gpubmc: --kernel grid_barrier --grid 16 --block 32 -DBUG => data-race
// gpubmc: --kernel chained_scan --grid 32 --block 32 => verified
// gpubmc: --kernel chained_scan --grid 32 --block 32 -DBUG => data-race
#include "common.cuh"

__device__ Word arrivals, flags[1024];

__global__ void last_block(float* parts, float* out) {
  __shared__ bool is_last;
  parts[self()] = 1;
  __syncthreads();
  if (threadIdx.x == 0) is_last = arrivals.fetch_add(1, CRUCIAL(kAcqRel)) == gridDim.x - 1;
  __syncthreads();
  for (unsigned at = threadIdx.x; is_last && at < population(); at += blockDim.x) out[threadIdx.x] += parts[at];
}

__global__ void grid_barrier(float* parts, float* out) {
  parts[self()] = 1;
  __syncthreads();
  if (threadIdx.x == 0) flags[blockIdx.x].store(1, CRUCIAL(kRelease));
  if (threadIdx.x < gridDim.x) await(flags[threadIdx.x], 1);
  __syncthreads();
  out[self()] = parts[population() - 1 - self()];
}

__global__ void chained_scan(float* sums, float* out) {
  __shared__ float before;
  if (threadIdx.x == 0) {
    if (blockIdx.x > 0) await(flags[blockIdx.x - 1], 1);
    before = blockIdx.x > 0 ? sums[blockIdx.x - 1] : 0;
    sums[blockIdx.x] += before;
    flags[blockIdx.x].store(1, CRUCIAL(kRelease));
  }
  __syncthreads();
  out[self()] += before;
}
