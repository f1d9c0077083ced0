// Small concurrent containers.
// gpubmc: --kernel queue --grid 2 --block 4 => verified
// gpubmc: --kernel queue --grid 8 --block 8 -DBUG => data-race
// gpubmc: --kernel cache_line --grid 4 --block 4 => verified
// gpubmc: --kernel cache_line --grid 8 --block 8 -DBUG => data-race
// gpubmc: --kernel hash_table --grid 2 --block 2 => verified
// gpubmc: --kernel hash_table --grid 2 --block 2 -DBUG => data-race
#include "common.cuh"

__device__ Word head, tail, releases, keys[8], ready[64];
__device__ unsigned items[64];

// Producers fill the slots in any order, and publish them in the order of their tickets.
__global__ void queue(unsigned* out) {
  if (self() == 0) {
    const unsigned published = tail.load(kAcquire);
    if (published > 0) *out = items[0];
    return;
  }
  const unsigned ticket = head.fetch_add(1, kRelaxed);
  items[ticket] = self();
  await(tail, ticket);
  tail.store(ticket + 1, CRUCIAL(kRelease));
}

// Whoever drops the last reference may reuse the line.
__global__ void cache_line(unsigned* out) {
  out[self()] = items[0];
  if (releases.fetch_add(1, CRUCIAL(kAcqRel)) == population() - 1) items[0] = 0;
}

// Open addressing. Pairs of threads bring the same key, and the one that comes second reads the value of the first.
__global__ void hash_table(unsigned* out) {
  const unsigned key = self() / 2 + 1;
  for (unsigned slot = 0; slot < 8; ++slot) {
    unsigned found = 0;
    if (keys[slot].compare_exchange_strong(found, key, kRelaxed)) {
      items[slot] = self();
      ready[slot].store(1, CRUCIAL(kRelease));
      return;
    }
    if (found != key) continue;
    await(ready[slot], 1);
    out[self()] = items[slot];
    return;
  }
}
