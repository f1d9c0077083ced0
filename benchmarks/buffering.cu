// Load buffering and store buffering round a ring. In neither can every thread see the odd outcome.
// gpubmc: --kernel loads --grid 24 --arg cells=zeros:24 --arg odd=zeros:24 => verified
// gpubmc: --kernel loads --grid 12 --arg cells=zeros:12 --arg odd=zeros:12 -DBUG => assertion
// gpubmc: --kernel stores --grid 12 --arg cells=zeros:12 --arg odd=zeros:12 => verified
// gpubmc: --kernel stores --grid 12 --arg cells=zeros:12 --arg odd=zeros:12 -DBUG => assertion
#include "common.cuh"

__device__ void report(Word* odd, bool is_odd) {
  odd[self()].store(is_odd, kRelaxed);
  if (self() != 0) return;
  unsigned all = 1;
  for (unsigned other = 0; other < population(); ++other) all &= odd[other].load(kRelaxed);
  assert(all == 0);
}

// RC11 forbids this cycle at every memory order, so the bug is that one thread stores before it loads.
__global__ void loads(Word* cells, Word* odd) {
#ifdef BUG
  if (self() == 0) cells[0].store(1, kRelease);
#endif
  const unsigned seen = cells[(self() + 1) % population()].load(kAcquire);
  cells[self()].store(1, kRelease);
  report(odd, seen == 1);
}

__global__ void stores(Word* cells, Word* odd) {
  cells[self()].store(1, CRUCIAL(kSeqCst));
  report(odd, cells[(self() + 1) % population()].load(kSeqCst) == 0);
}
