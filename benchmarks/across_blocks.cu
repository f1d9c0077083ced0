// Ways for the blocks of one launch to hand results to each other.
// gpubmc: --kernel last_block --grid 16 --block 32 => verified
// gpubmc: --kernel last_block --grid 16 --block 32 -DBUG => data-race
// gpubmc: --kernel flat_barrier --grid 16 --block 32 --arg flags=zeros:16 => verified
// gpubmc: --kernel flat_barrier --grid 16 --block 32 --arg flags=zeros:16 -DBUG => data-race
// gpubmc: --kernel master_barrier --grid 16 --block 32 --arg flags=zeros:16 => verified
// gpubmc: --kernel master_barrier --grid 16 --block 32 --arg flags=zeros:16 -DBUG => data-race
// gpubmc: --kernel chained_scan --grid 32 --block 32 --arg flags=zeros:32 => verified
// gpubmc: --kernel chained_scan --grid 32 --block 32 --arg flags=zeros:32 -DBUG => data-race
#include "common.cuh"

__device__ Word arrivals;

// The block that finishes last adds up the results of all.
__global__ void last_block(float* parts, float* out) {
  __shared__ bool is_last;
  parts[self()] = 1;
  __syncthreads();
  if (threadIdx.x == 0) {
    if (TWIN == 2) fence(CRUCIAL(kSeqCst));
    is_last = arrivals.fetch_add(1, TWIN == 2 ? kRelaxed : CRUCIAL(kAcqRel)) == gridDim.x - 1;
    if (TWIN == 2) fence(kSeqCst);
    if (TWIN == 1 && is_last) arrivals.store(0, kRelaxed);
  }
  __syncthreads();
  for (unsigned at = threadIdx.x; is_last && at < population(); at += blockDim.x) out[threadIdx.x] += parts[at];
}

__device__ void raise_flag(Word& flag, cuda::memory_order order) {
  TWIN == 1 ? void(flag.fetch_add(1, order)) : flag.store(1, order);
}

__device__ void watch(Word& flag, unsigned value) { TWIN == 2 ? await_politely(flag, value) : await(flag, value); }

// A grid barrier in which every block watches the flag of every other.
__global__ void flat_barrier(Word* flags, float* parts, float* out) {
  parts[self()] = 1;
  __syncthreads();
  if (threadIdx.x == 0) raise_flag(flags[blockIdx.x], CRUCIAL(kRelease));
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) watch(flags[block], 1);
  __syncthreads();
  out[self()] = parts[population() - 1 - self()];
}

// Xiao and Feng's grid barrier. Each block raises its flag, and block 0 lowers them once it has seen them all raised.
__device__ void meet_at_master(Word* flags) {
  __syncthreads();
  if (blockIdx.x == 0) {
    for (unsigned block = threadIdx.x + 1; block < gridDim.x; block += blockDim.x) watch(flags[block], 1);
    __syncthreads();
    for (unsigned block = threadIdx.x + 1; block < gridDim.x; block += blockDim.x) {
      flags[block].store(0, CRUCIAL(kRelease));
    }
  } else if (threadIdx.x == 0) {
    raise_flag(flags[blockIdx.x], kRelease);
    watch(flags[blockIdx.x], 0);
  }
  __syncthreads();
}

__global__ void master_barrier(Word* flags, float* parts, float* out) {
  parts[self()] = 1;
  meet_at_master(flags);
  out[self()] = parts[population() - 1 - self()];
}

// Each block waits for the running total of the one before it.
__global__ void chained_scan(Word* flags, float* sums, float* out) {
  __shared__ float before;
  if (threadIdx.x == 0) {
    if (blockIdx.x > 0) watch(flags[blockIdx.x - 1], 1);
    before = blockIdx.x > 0 ? sums[blockIdx.x - 1] : 0;
    sums[blockIdx.x] += before;
    raise_flag(flags[blockIdx.x], CRUCIAL(kRelease));
  }
  __syncthreads();
  out[self()] += before;
}
