// gpubmc: --arch sm_90 --block 2 --kernel hand_over => verified
// gpubmc: --arch sm_90 --block 2 --kernel hand_over -DSLIP=1 => data-race "this arrival at `ready` is relaxed"
// gpubmc: --arch sm_90 --block 2 --kernel hand_over -DSLIP=2 => data-race|invalid-access
// gpubmc: --arch sm_90 --block 2 --kernel hand_over -DSLIP=3 --strict-async => invalid-access "`ready` is initialised again while it is a live mbarrier"
// gpubmc: --arch sm_90 --block 2 --kernel run_ahead => hang "has missed phase 0 of `ticks`"
// gpubmc: --arch sm_90 --block 2 --kernel run_ahead --strict-async => invalid-access "before any test has seen phase 0 complete"
// gpubmc: --arch sm_90 --block 2 --kernel tagged => data-race "publishes only what was copied"
// gpubmc: --arch sm_90 --block 64 --kernel numbered -DSLIP=1 => barrier-divergence "phase 0 of barrier 3, which is short of 1 of its 2 warps"
// gpubmc: --arch sm_90 --block 64 --kernel numbered => data-race "this arrival at barrier 3 lets the other side go on"
// gpubmc-repair: --arch sm_90 --block 2 --kernel hand_over -DSLIP=1 => 1
// gpubmc-repair: --arch sm_90 --block 2 --kernel hand_over -DSLIP=2 => 1
#include "explained.cuh"

__global__ void hand_over(int* out) {
  __shared__ Word ready;
  __shared__ int note;
  if (threadIdx.x == 0) set_up(&ready, 1);
  if (threadIdx.x == 0 && SLIP == 3) set_up(&ready, 1);
  if (SLIP != 2) __syncthreads();
  if (threadIdx.x == 0) {
    note = 1;
    SLIP == 1 ? arrive_relaxed(&ready) : arrive(&ready);
  } else {
    await_parity(&ready, 0);
    *out = note;
  }
}

__global__ void run_ahead() {
  __shared__ Word ticks;
  if (threadIdx.x == 0) set_up(&ticks, 1), arrive(&ticks), arrive(&ticks);
  __syncthreads();
  if (threadIdx.x == 1) await_parity(&ticks, 0);
}

__global__ void tagged(const int* in, int* out) {
  __shared__ alignas(16) int data[4];
  __shared__ Word filled;
  __shared__ int tag;
  if (threadIdx.x == 0) set_up(&filled, 1), arrive_expecting(&filled, 16);
  __syncthreads();
  if (threadIdx.x == 0) {
    tag = 1;
    load_in_bulk(data, in, 16, &filled);
  }
  await_parity(&filled, 0);
  out[threadIdx.x] = tag + data[0];
}

__global__ void numbered(int* out) {
  __shared__ int note;
  if (threadIdx.x < 32) {
    asm volatile("bar.arrive %0, 64;" ::"n"(SLIP == 1 ? 4 : 3) : "memory");
    if (threadIdx.x == 5) note = 1;
  } else {
    asm volatile("bar.sync 3, 64;" ::: "memory");
    out[threadIdx.x] = note;
  }
}
