// Locations whose values can be worked out, each beside a program in which they only seem to be.
// gpubmc: --engine smt --kernel serve --grid 4 --block 4 => verified
// gpubmc: --engine smt --no-reduce=probe --kernel serve --grid 3 -DSTEP=2 --check hang => hang at 38
// gpubmc: --engine smt --no-reduce=probe --kernel serve_early --grid 3 => data-race
// gpubmc: --engine smt --no-reduce=probe --kernel skips_a_write --grid 2 => assertion
// gpubmc: --engine smt --kernel meet_twice --grid 6 => verified
// gpubmc: --engine smt --no-reduce=probe --kernel meet_twice --grid 3 -DEARLY=1 => data-race
// gpubmc: --engine smt --kernel carve --grid 2 --block 3 --arg out=any:12 => verified
// gpubmc: --engine smt --no-reduce=probe --kernel carve --grid 2 --block 3 --arg out=any:11 => invalid-access
// gpubmc: --engine smt --no-reduce=probe --kernel wraps --grid 3 => assertion at 76
// gpubmc: --engine smt --kernel publish --grid 3 => verified
// gpubmc: --engine smt --kernel publish --grid 3 -DEARLY=1 --check assertion => assertion
#include <assert.h>

#include <cuda/atomic>

#ifndef STEP
#define STEP 1
#endif
#ifndef EARLY
#define EARLY 0
#endif

__device__ cuda::atomic<unsigned, cuda::thread_scope_device> tickets, turn;
__device__ unsigned total, data[4];

constexpr auto kRelaxed = cuda::memory_order_relaxed;
constexpr auto kAcquire = cuda::memory_order_acquire;
constexpr auto kRelease = cuda::memory_order_release;

__device__ void await_at_least(unsigned value) {
  while (turn.load(kAcquire) < value) {
  }
}

__global__ void serve() {
  const unsigned mine = tickets.fetch_add(1, kRelaxed);
  while (turn.load(kAcquire) != mine) {
  }
  ++total;
  turn.store(turn.load(kRelaxed) + STEP, kRelease);
}

// Blocks 1 and 2 wait for the same value.
__global__ void serve_early() {
  await_at_least(min(blockIdx.x, 1U));
  ++total;
  turn.store(blockIdx.x + 1, kRelease);
}

// The second write follows the first if it is made, but what comes after it in its thread need not.
__global__ void skips_a_write() {
  if (blockIdx.x == 0) return turn.store(1, kRelaxed);
  if (turn.load(kRelaxed) == 1) turn.store(2, kRelaxed);
  assert(turn.load(kRelaxed) != 0);
}

__global__ void meet_twice(unsigned* cells, unsigned* out) {
  cells[blockIdx.x] = 1;
  turn.fetch_add(1, kRelease);
  await_at_least(gridDim.x);
  out[blockIdx.x] = cells[(blockIdx.x + 1) % gridDim.x];
  turn.fetch_add(1, kRelease);
  await_at_least(2 * gridDim.x - EARLY);
  cells[blockIdx.x] = 2;
}

__global__ void carve(int* out) {
  const unsigned count = 1 + threadIdx.x;
  const unsigned first = tickets.fetch_add(count, kRelaxed);
  out[first + count - 1] = 1;
}

__global__ void wraps() {
  const unsigned before = tickets.fetch_add(blockIdx.x == 0 ? 5 : 0x7fffffff, kRelaxed);
  assert(blockIdx.x == 0 || before != 0x80000004);
}

__global__ void publish() {
  if (blockIdx.x > 0) {
    await_at_least(blockIdx.x - EARLY);
    assert(data[blockIdx.x - 1] == 42);
  }
  data[blockIdx.x] = 42;
  turn.store(blockIdx.x + 1, kRelease);
}
