// Every thread adds to one total under a lock.
// gpubmc: --kernel compare_exchange --grid 4 --block 8 => verified
// gpubmc: --kernel compare_exchange --grid 32 --block 32 -DBUG => data-race
// gpubmc: --kernel ticket --grid 4 --block 8 => verified
// gpubmc: --kernel ticket --grid 32 --block 32 -DBUG => data-race
// gpubmc: --kernel test_then_set --grid 4 --block 4 => verified
// gpubmc: --kernel test_then_set --grid 32 --block 32 -DBUG => data-race
#include "common.cuh"

__device__ Word gate, tickets;
__device__ unsigned total;

__global__ void compare_exchange() {
  lock(gate);
  total += self();
  unlock(gate);
}

__global__ void ticket() {
#if TWIN == 1
  const unsigned mine = gate.fetch_add(1 << 16, kRelaxed) >> 16;
  while ((gate.load(kAcquire) & 0xffff) != mine) {
  }
  total += self();
  gate.fetch_add(1, CRUCIAL(kRelease));
#else
  const unsigned mine = tickets.fetch_add(1, kRelaxed);
  TWIN == 2 ? await_politely(gate, mine) : await(gate, mine);
  total += self();
  gate.store(mine + 1, CRUCIAL(kRelease));
#endif
}

__global__ void test_then_set() {
#if TWIN == 1
  while ((gate.load(kRelaxed) & 1) != 0 || (gate.fetch_or(1, kAcquire) & 1) != 0) {
  }
  total += self();
  gate.fetch_add(1, CRUCIAL(kRelease));
#else
  while (gate.load(kRelaxed) != 0 || gate.exchange(1, kAcquire) != 0) {
    if (TWIN == 2) __nanosleep(32);
  }
  total += self();
  unlock(gate);
#endif
}
