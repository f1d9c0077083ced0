// Spin loops in which the whole block meets.
// gpubmc: --kernel locked --grid 3 --block 32 --arg lock=0 => verified
// gpubmc: --kernel locked --grid 2 --block 2 --arg lock=0 -DSETTLE= => data-race
// gpubmc: --kernel locked --grid 2 --block 2 --arg lock=0 -DFREE=1 => hang
// gpubmc: --kernel locked --grid 2 --block 2 --arg lock=0 -DGUARD= => data-race
// gpubmc: --kernel in_turn --grid 3 --block 32 --arg turn=0 => verified
// gpubmc: --kernel in_turn --grid 2 --block 2 --arg turn=0 -DSTEP=2 => hang
// gpubmc: --kernel in_turn --grid 2 --block 2 --arg turn=0 -DORDER=relaxed => data-race
// gpubmc: --kernel counting --block 2 --arg flag=0 => assertion
#include <cassert>
#include <cuda/atomic>

#ifndef SETTLE
#define SETTLE __syncthreads()
#endif
#ifndef GUARD
#define GUARD __syncthreads()
#endif
#ifndef FREE
#define FREE 0
#endif
#ifndef STEP
#define STEP 1
#endif
#ifndef ORDER
#define ORDER acquire
#endif
#define ORDER_OF(order) ORDER_NAMED(order)
#define ORDER_NAMED(order) cuda::memory_order_##order

using Word = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void locked(int* lock, int* sums) {
  __shared__ int was_held;
  do {
    GUARD;
    if (threadIdx.x == 0) was_held = Word(*lock).exchange(1, cuda::memory_order_acquire);
    __syncthreads();
  } while (was_held);
  ++sums[threadIdx.x];
  SETTLE;
  if (threadIdx.x == 0) Word(*lock).store(FREE, cuda::memory_order_release);
}

__global__ void in_turn(int* turn, int* sums) {
  int seen = -1;
  while (__syncthreads_and(seen != blockIdx.x)) {
    if (threadIdx.x == 0) seen = Word(*turn).load(ORDER_OF(ORDER));
  }
  ++sums[threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) Word(*turn).store(blockIdx.x + STEP, cuda::memory_order_release);
}

// Thread 1 does the same each time, but the block does not.
__global__ void counting(int* flag) {
  __shared__ int rounds;
  if (threadIdx.x == 0) rounds = 0;
  while (__syncthreads_and(threadIdx.x != 0 || (Word(*flag).load() == 0 && ++rounds < 9))) {
  }
  assert(false);
}
