// The forms of PTX's mbarrier, and their misuse.
// gpubmc: --arch sm_90 --kernel counts --block 2 => verified
// gpubmc: --arch sm_90 --kernel counts --block 2 -DEXPECTED=4 => hang
// gpubmc: --arch sm_90 --kernel counts --block 1 -DEXPECTED=0 => invalid-access
// gpubmc: --arch sm_90 --kernel counts --block 1 -DEXPECTED=1 => invalid-access
// gpubmc: --arch sm_90 --kernel counts --block 1 -DEXPECTED=70000 => inconclusive "more than 65535 arrivals"
// gpubmc: --arch sm_90 --kernel early --block 1 => verified
// gpubmc: --arch sm_90 --kernel early --block 1 -DEXPECTED=2 => invalid-access
// gpubmc: --arch sm_90 --kernel drop --block 3 => verified
// gpubmc: --arch sm_90 --kernel bytes --block 2 => verified
// gpubmc: --arch sm_90 --kernel bytes --block 2 -DBYTES=24 => hang
// gpubmc: --arch sm_90 --kernel bytes --block 2 -DBYTES=0x100000 => invalid-access
// gpubmc: --arch sm_90 --kernel bytes --block 2 -DORDER=relaxed => data-race
// gpubmc: --arch sm_90 --kernel dead --block 1 => invalid-access
// gpubmc: --arch sm_90 --kernel global --block 1 => invalid-access
// gpubmc: --arch sm_90 --kernel builtins --block 2 => verified
// gpubmc: --arch sm_90 --kernel unknown --block 1 => error "is not supported"
#include <assert.h>
#include <stdint.h>

#ifndef EXPECTED
#define EXPECTED 3
#endif
#ifndef BYTES
#define BYTES 16
#endif
#ifndef ORDER
#define ORDER acquire
#endif
#define QUOTED(word) #word
#define TEXT(word) QUOTED(word)

__shared__ uint64_t barrier;
__shared__ int cell;

__device__ unsigned address() { return __cvta_generic_to_shared(&barrier); }

__device__ void start(unsigned expected) {
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(expected));
  __syncthreads();
}

__device__ void wait(unsigned parity) {
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity." TEXT(ORDER) ".cta.shared.b64 p, [%0], %1, 1000;"
               "@!p bra L; }" ::"r"(address()), "r"(parity));
}

__global__ void counts() {
  start(EXPECTED);
  if (threadIdx.x == 0) cell = 1;
  asm volatile("mbarrier.arrive.b64 _, [%0], %1;" ::"l"(&barrier), "r"(2 - threadIdx.x));
  wait(0);
  assert(cell == 1);
}

__global__ void early() {
  start(EXPECTED);
  uint64_t state;
  unsigned pending;
  asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;" : "=l"(state) : "r"(address()));
  asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(pending) : "l"(state));
  assert(pending == 3);
}

__global__ void drop() {
  start(3);
  if (threadIdx.x == 2) {
    cell = 1;
    asm volatile("mbarrier.arrive_drop.release.cta.shared.b64 _, [%0];" ::"r"(address()));
    return;
  }
  for (unsigned phase = 0; phase < 2; ++phase) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address()));
    wait(phase);
    assert(cell == 1);
  }
}

// The bytes may come before they are expected.
__global__ void bytes() {
  start(1);
  if (threadIdx.x == 0) {
    cell = 1;
    asm volatile("mbarrier.expect_tx.relaxed.cta.shared.b64 [%0], 16;" ::"r"(address()));
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address()), "n"(BYTES));
  } else {
    asm volatile("mbarrier.complete_tx.shared::cluster.b64 [%0], 32;" ::"r"(address()));
    wait(0);
    assert(cell == 1);
  }
}

__global__ void dead() {
  start(1);
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(address()));
  wait(1);
}

__global__ void global(uint64_t* word) { asm volatile("mbarrier.init.b64 [%0], 1;" ::"l"(word)); }

__global__ void builtins() {
  long* word = reinterpret_cast<long*>(&barrier);
  if (threadIdx.x == 0) __nvvm_mbarrier_init(word, 3);
  __syncthreads();
  if (threadIdx.x == 0) cell = 1, __nvvm_mbarrier_arrive_drop_noComplete(word, 1);
  const long state = __nvvm_mbarrier_arrive(word);
  while (!__nvvm_mbarrier_test_wait(word, state)) {
  }
  assert(cell == 1);
}

__global__ void unknown() { asm volatile("mbarrier.arrive.release.gpu.shared.b64 _, [%0];" ::"r"(address())); }
