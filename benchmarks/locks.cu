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
  const unsigned mine = tickets.fetch_add(1, kRelaxed);
  await(gate, mine);
  total += self();
  gate.store(mine + 1, CRUCIAL(kRelease));
}

__global__ void test_then_set() {
  while (gate.load(kRelaxed) != 0 || gate.exchange(1, kAcquire) != 0) {
  }
  total += self();
  unlock(gate);
}
