// The core of a throughput-oriented allocator. A counting semaphore admits as many threads to a free list as it has
// chunks. Of each batch of requests, the first is told to carve a new batch of chunks, and grants them in one signal.
// gpubmc: --grid 3 => verified
// gpubmc: --grid 3 -DBUG => assertion
#include "common.cuh"

#ifndef BATCH
#define BATCH 2
#endif

// Chunks are numbered from 1, and 0 ends the list.
struct Chunk {
  unsigned next, owner;
};

__device__ Word requested, granted, first_free;

__device__ void push_batch(Chunk* heap, unsigned first) {
  const unsigned last = first + BATCH - 1;
  for (unsigned chunk = first; chunk < last; ++chunk) heap[chunk].next = chunk + 1;
  unsigned top = first_free.load(kRelaxed);
  do {
    heap[last].next = top;
  } while (!first_free.compare_exchange_strong(top, first, TWIN == 1 ? kAcqRel : kRelease, kRelaxed));
}

// No chunk comes back, so a top that is unchanged has an unchanged successor.
__device__ unsigned pop(const Chunk* heap) {
  while (true) {
    unsigned top = first_free.load(kAcquire);
    assert(top != 0);
    if (first_free.compare_exchange_strong(top, heap[top].next, kRelaxed)) return top;
  }
}

__global__ void allocate(Chunk* heap) {
  const unsigned request = requested.fetch_add(1, kRelaxed);
  if (request % BATCH == 0) {
    push_batch(heap, request + 1);
    granted.fetch_add(BATCH, CRUCIAL(kRelease));
  }
  while (granted.load(kAcquire) <= request) {
    if (TWIN == 2) __nanosleep(32);
  }
  // Two threads that got the same chunk would race here.
  heap[pop(heap)].owner = self();
}
