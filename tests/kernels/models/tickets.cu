// gpubmc: --grid 2 --block 2 => data-race
// gpubmc: --grid 2 --block 2 --model ptx => verified
// gpubmc: --grid 2 --block 2 --model ptx --no-reduce => verified
// gpubmc: --grid 2 --block 2 --model ptx --engine dpor => verified
// gpubmc: --grid 32 --block 128 --model ptx => verified
// gpubmc: --grid 2 --block 2 --model ptx -DSLIP=1 => data-race
// gpubmc: --grid 2 --block 2 --model ptx -DSLIP=1 --no-reduce => data-race
// gpubmc: --grid 2 --block 2 --model ptx -DSLIP=2 --engine dpor => data-race
// gpubmc: --grid 64 --block 64 --model ptx -DSLIP=2 => data-race
// gpubmc-repair: --grid 2 --block 2 --model ptx -DSLIP=2 => 1
// Thread 0 takes the ticket for its block, and only the other threads fence before it. The last block resets the
// counter by a plain store. SLIP 1 narrows the first fence to the block, and 2 leaves out the second.
__device__ unsigned tickets, parts[128][256];

__global__ void gather(unsigned* sum) {
  if (threadIdx.x != 0) {
    parts[blockIdx.x][threadIdx.x] = 1;
#if SLIP == 1
    __threadfence_block();
#else
    __threadfence();
#endif
  }
  __syncthreads();
  if (threadIdx.x != 0 || atomicAdd(&tickets, 1) != gridDim.x - 1) return;
#if SLIP != 2
  __threadfence();
#endif
  for (unsigned block = 0; block < gridDim.x; ++block) *sum += parts[block][1];
  tickets = 0;
}
