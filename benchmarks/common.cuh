// What the CUDA benchmarks share. The size of each is its launch unless it says otherwise, and -DBUG seeds its mistake.
// -DTWIN=1 and -DTWIN=2 each make one edit that leaves it correct; families.toml says which.
#pragma once

#include <cassert>
#include <cuda/atomic>

#ifndef TWIN
#define TWIN 0
#endif

using Word = cuda::atomic<unsigned, cuda::thread_scope_device>;

constexpr auto kRelaxed = cuda::memory_order_relaxed;
constexpr auto kAcquire = cuda::memory_order_acquire;
constexpr auto kRelease = cuda::memory_order_release;
constexpr auto kAcqRel = cuda::memory_order_acq_rel;
constexpr auto kSeqCst = cuda::memory_order_seq_cst;

// The order that the bug weakens.
#ifdef BUG
#define CRUCIAL(order) kRelaxed
#else
#define CRUCIAL(order) order
#endif

__device__ inline unsigned self() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline unsigned population() { return gridDim.x * blockDim.x; }

__device__ inline void fence(cuda::memory_order order) { cuda::atomic_thread_fence(order, cuda::thread_scope_device); }

__device__ inline void await(Word& word, unsigned value) {
  while (word.load(kAcquire) != value) {
  }
}

// The same by a relaxed poll that backs off, and a fence.
__device__ inline void await_politely(Word& word, unsigned value) {
  for (unsigned pause = 8; word.load(kRelaxed) != value; pause = min(2 * pause, 256U)) __nanosleep(pause);
  fence(kAcquire);
}

__device__ inline void lock(Word& word) {
  const unsigned taken = TWIN == 1 ? self() + 1 : 1;
  for (unsigned open = 0; !word.compare_exchange_strong(open, taken, TWIN == 2 ? kRelaxed : kAcquire, kRelaxed);)
    open = 0;
  if (TWIN == 2) fence(kAcquire);
}

__device__ inline void unlock(Word& word) {
  if (TWIN == 1) {
    assert(word.exchange(0, CRUCIAL(kRelease)) == self() + 1);
  } else {
    if (TWIN == 2) fence(CRUCIAL(kRelease));
    word.store(0, TWIN == 2 ? kRelaxed : CRUCIAL(kRelease));
  }
}

// Scatters consecutive numbers, by Knuth's multiplicative hash.
__device__ inline unsigned scatter(unsigned number) { return number * 2654435761U >> 16; }
