// gpubmc: --arch sm_90a --block 129 => verified
// gpubmc: --arch sm_90a --block 129 -DSLIP=1 => data-race "releases the memory before the matrix product has finished"
// gpubmc: --arch sm_90a --block 129 -DSLIP=2 => hang|barrier-divergence "warp 2 never issues this one"
// gpubmc: --arch sm_90a --block 129 -DSLIP=2 --check barrier-divergence --engine smt => barrier-divergence
// gpubmc: --arch sm_90a --block 129 -DSLIP=2 --check barrier-divergence --engine dpor => barrier-divergence
// gpubmc-repair: --arch sm_90a --block 129 -DSLIP=1 => 1
#include "explained.cuh"

// A warpgroup multiplies, and one more thread then refills the operand.
__global__ void multiply(const int* in) {
  __shared__ alignas(128) int operand[64];
  __shared__ Word drained, filled;
  if (threadIdx.x == 128) set_up(&drained, 4), set_up(&filled, 1);
  __syncthreads();
  if (threadIdx.x == 128) {
    await_parity(&drained, 0);
    arrive_expecting(&filled, 16);
    load_in_bulk(operand, in, 16, &filled);
    return await_parity(&filled, 0);
  }
  if (SLIP == 2 && threadIdx.x / 32 == 2) return;
  const Word b = (in_shared(operand) & 0x3ffff) / 16 | 8 << 16;
  float sums[4] = {};
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
               : "l"(b)
               : "memory");
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(SLIP == 1) : "memory");
  if (threadIdx.x % 32 == 0) arrive(&drained);
}
