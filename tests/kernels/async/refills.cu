// A bulk load may overwrite an earlier one's bytes once that has run, though a relaxed arrival publishes nothing.
// gpubmc: --arch sm_90 --grid 1 --block 2 --engine both => verified
// gpubmc: --arch sm_90 --grid 1 --block 2 --engine both -DSLIP=1 => data-race
#include "explained.cuh"

__global__ void refill(const int4* in) {
  __shared__ int4 stage;
  __shared__ Word filled[2], freed;
  if (threadIdx.x == 0) set_up(&filled[0], 1), set_up(&filled[1], 1), set_up(&freed, 1);
  __syncthreads();
  if (threadIdx.x == 1) {
    await_parity(&filled[0], 0);
    return arrive_relaxed(&freed);
  }
  for (int round = 0; round < 2; ++round) {
    arrive_expecting(&filled[round], sizeof stage);
    load_in_bulk(&stage, &in[round], sizeof stage, &filled[round]);
    if (SLIP != 1) await_parity(&freed, 0);
  }
  await_parity(&filled[1], 0);
}
