// What the CUDA benchmarks share. The size of each is its launch unless it says otherwise, and -DBUG seeds its mistake.
#pragma once

#include <cassert>
#include <cuda/atomic>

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

__device__ inline void await(Word& word, unsigned value) {
  while (word.load(kAcquire) != value) {
  }
}

__device__ inline void lock(Word& word) {
  for (unsigned open = 0; !word.compare_exchange_strong(open, 1, kAcquire, kRelaxed);) open = 0;
}

__device__ inline void unlock(Word& word) { word.store(0, CRUCIAL(kRelease)); }

// Scatters consecutive numbers, by Knuth's multiplicative hash.
__device__ inline unsigned scatter(unsigned number) { return number * 2654435761U >> 16; }
