// gpubmc: --kernel offered --grid 2 --block 2 => verified
// gpubmc: --kernel offered --grid 2 --block 2 --model ptx => assertion
// gpubmc: --kernel unread_updates --grid 2 --block 2 => verified
// gpubmc: --kernel unread_updates --grid 2 --block 2 --model ptx => data-race
// Load buffering that shows only by way of a warp's collectives, which meet from any call and order no memory.
#include <cuda/atomic>

using cuda::memory_order_acquire, cuda::memory_order_relaxed, cuda::memory_order_release;

__device__ cuda::atomic<int, cuda::thread_scope_device> x, y, began, ended;
__device__ int data, copy;

__global__ void offered() {
  if (blockIdx.x == 1) {
    if (threadIdx.x == 0) x.store(y.load(memory_order_relaxed), memory_order_relaxed);
  } else if (threadIdx.x == 0) {
    const int seen = x.load(memory_order_relaxed);
    y.store(1, memory_order_relaxed);
    __shfl_sync(3, seen, 0);
  } else {
    assert(__shfl_sync(3, 0, 0) == 0);
  }
}

// Without a cycle, the updates of x or those of y synchronise.
__global__ void unread_updates() {
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    data = 1;
    began.store(1, memory_order_release);
    x.fetch_add(1, memory_order_release);
    __shfl_sync(3, 0, 0);
  } else if (blockIdx.x == 0) {
    __shfl_sync(3, 0, 0);
    y.fetch_add(1, memory_order_acquire);
    ended.store(1, memory_order_release);
  } else if (threadIdx.x == 0) {
    while (!began.load(memory_order_acquire)) {
    }
    y.fetch_add(1, memory_order_release);
    __ballot_sync(3, 1);
  } else {
    __ballot_sync(3, 1);
    x.fetch_add(1, memory_order_acquire);
    while (!ended.load(memory_order_acquire)) {
    }
    copy = data;
  }
}
