// gpubmc: --arch sm_80 --block 2 => verified
// gpubmc: --arch sm_80 --block 2 -DSLIP=1 => data-race "`wait_group 2` leaves the copy in flight"
// gpubmc: --arch sm_80 --block 2 -DSLIP=1 => data-race "the copy of iteration 0 writes stage 0 while thread"
// gpubmc: --arch sm_80 --block 2 -DSLIP=2 => data-race "no commit lies between the copy and it"
// gpubmc: --arch sm_80 --block 2 -DSLIP=3 => data-race "covers only what the thread itself has issued"
// gpubmc: --arch sm_80 --block 2 -DSLIP=4 => data-race "nothing waits for this copy"
// gpubmc: --arch sm_80 --block 2 -DSLIP=5 => data-race "and the issue of this copy"
// gpubmc-repair: --arch sm_80 --block 2 -DSLIP=1 => 1
// gpubmc-repair: --arch sm_80 --block 2 -DSLIP=2 => 1
// gpubmc-repair: --arch sm_80 --block 2 -DSLIP=3 => 1
// gpubmc-repair: --arch sm_80 --block 2 -DSLIP=4 => 1
// gpubmc-repair: --arch sm_80 --block 2 -DSLIP=5 => 1
#include "explained.cuh"

constexpr int kStages = 2, kRounds = 4;

__global__ void swap_pairs(const int* in, int* out) {
  __shared__ int ring[kStages][2];
  const int me = threadIdx.x;
  for (int round = 0; round <= kRounds; ++round) {
    if (round < kRounds) copy(&ring[round % kStages][me], &in[2 * round + me]);
    if (SLIP != 2) commit_copies();
    if (round == 0) continue;
    if (SLIP != 4) await_copies<SLIP == 1 ? 2 : 1>();
    if (SLIP != 3) __syncthreads();
    out[2 * round + me] = ring[(round - 1) % kStages][1 - me];
    if (SLIP != 5) __syncthreads();
  }
}
