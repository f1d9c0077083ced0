// Load buffering and store buffering round a ring. In neither can every thread see the odd outcome.
// gpubmc: --kernel loads --grid 24 => verified
// gpubmc: --kernel stores --grid 12 => verified
// gpubmc: --kernel stores --grid 12 -DBUG => assertion
#include "common.cuh"

__device__ Word cells[64], odd[64];

__device__ void report(bool is_odd) {
  odd[self()].store(is_odd, kRelaxed);
  if (self() != 0) return;
  unsigned all = 1;
  for (unsigned other = 0; other < population(); ++other) all &= odd[other].load(kRelaxed);
  assert(all == 0);
}

__global__ void loads() {
  const unsigned seen = cells[(self() + 1) % population()].load(kAcquire);
  cells[self()].store(1, kRelease);
  report(seen == 1);
}

__global__ void stores() {
  cells[self()].store(1, CRUCIAL(kSeqCst));
  report(cells[(self() + 1) % population()].load(kSeqCst) == 0);
}
