// gpubmc: --arch sm_90 --block 2 => verified
// gpubmc: --arch sm_90 --block 2 --strict-async => data-race "only --strict-async reports this"
// gpubmc: --arch sm_90 --block 2 -DSLIP=1 => hang "phase 0 of `filled`, which is short of 16 bytes"
// gpubmc: --arch sm_90 --block 2 -DSLIP=2 => hang "phase 0 of `drained`, which is short of 1 of its 2 arrivals"
// gpubmc: --arch sm_90 --block 2 -DSLIP=3 => hang "passes only parity 1"
// gpubmc: --arch sm_90 --block 2 -DSLIP=4 --check data-race => data-race "it expects only 16 bytes"
// gpubmc: --arch sm_90 --block 2 -DSLIP=5 --check data-race => data-race "this wait is satisfied by phase 0 of `filled`"
// gpubmc: --arch sm_90 --block 2 -DSLIP=6 => data-race "this arrival at `drained` lets the other side go on"
// gpubmc-repair: --arch sm_90 --block 2 --strict-async => 1
#include "explained.cuh"

__global__ void relay(const int* in, int* out) {
  __shared__ alignas(16) int halves[2][4];
  __shared__ Word filled, drained;
  if (threadIdx.x == 0) set_up(&filled, 1), set_up(&drained, SLIP == 2 ? 2 : 1);
  __syncthreads();
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x == 0) {
      await_parity(&drained, SLIP == 3 ? round : 1 - round);
      arrive_expecting(&filled, SLIP == 1 ? 48 : SLIP == 4 ? 16 : 32);
      load_in_bulk(halves[0], in + 8 * round, 16, &filled);
      load_in_bulk(halves[1], in + 8 * round + 4, 16, &filled);
    } else {
      await_parity(&filled, SLIP == 5 ? 0 : round);
      if (SLIP == 6) arrive(&drained);
      out[round] = halves[0][0] + halves[1][0];
      if (SLIP != 6) arrive(&drained);
    }
  }
}
