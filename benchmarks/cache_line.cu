// A line of a software cache as in GPU-initiated storage, with its flags and its reference count in one word. Readers
// pin it, and the first to miss fills it. Thread 0 evicts it if it is valid and nobody has it pinned.
// gpubmc: --grid 3 => verified
// gpubmc: --grid 3 -DBUG => data-race
#include "common.cuh"

#if TWIN == 1
constexpr unsigned kReference = 1, kEvicting = 1 << 29, kClaimed = 1 << 30, kValid = 1U << 31;
#else
constexpr unsigned kValid = 1, kClaimed = 2, kEvicting = 4, kReference = 8;
#endif
constexpr unsigned kPage = 42;

__device__ Word state;
__device__ unsigned line;

__device__ void pin() {
  if (state.fetch_add(kReference, kAcquire) & kValid) return;
  // The reference keeps another eviction from starting.
  while (state.load(kRelaxed) & kEvicting) {
  }
  if (state.fetch_or(kClaimed, kAcquire) & kClaimed) {
    while (!(state.load(kAcquire) & kValid)) {
    }
    return;
  }
  line = kPage;
  state.fetch_or(kValid, kRelease);
}

__device__ void unpin() {
  if (TWIN == 2) fence(CRUCIAL(kRelease));
  state.fetch_sub(kReference, TWIN == 2 ? kRelaxed : CRUCIAL(kRelease));
}

__device__ void try_to_evict() {
  unsigned idle = kValid | kClaimed;
  if (!state.compare_exchange_strong(idle, kEvicting, kAcquire, kRelaxed)) return;
  line = 0;
  state.fetch_and(~kEvicting, kRelease);
}

__global__ void cache_line() {
  if (self() == 0) {
    try_to_evict();
    return;
  }
  pin();
  assert(line == kPage);
  unpin();
}
