// libcu++'s barrier, latch and semaphores.
// gpubmc: --kernel whole --block 3 -DCOUNT=2 => data-race|assertion|hang
// gpubmc: --kernel whole --grid 2 --block 64 => verified
// gpubmc: --kernel whole --block 64 -DPUBLISH= => data-race
// gpubmc: --kernel split --block 3 -DSPLIT => verified
// gpubmc: --kernel split --block 3 -DSPLIT -DEARLY => data-race
// gpubmc: --kernel drop --block 3 -DSPLIT => verified
// gpubmc: --kernel drop --block 3 -DSPLIT -DLEAVE=arrive => hang at 74
// gpubmc: --kernel completion --block 3 => verified
// gpubmc: --kernel gate --grid 3 => verified
// gpubmc: --kernel gate --grid 3 -DSCOPE=block => scope-race
// gpubmc: --kernel gate --grid 2 => hang at 93
// gpubmc: --kernel exclusive --grid 3 => verified
// gpubmc: --kernel exclusive --grid 3 -DPERMITS=2 => data-race
// gpubmc: --kernel exclusive --grid 2 -DSCOPE=block => scope-race
// gpubmc: --kernel builtin --block 2 --arg count=0 => verified
// gpubmc: --kernel builtin --grid 2 --arg count=0 => scope-race
#include <cassert>
#include <cuda/barrier>
#include <cuda/semaphore>
#include <cuda/std/latch>
#include <cuda/std/limits>

#ifndef PUBLISH
#define PUBLISH __syncthreads()
#endif
#ifndef COUNT
#define COUNT blockDim.x
#endif
#ifndef LEAVE
#define LEAVE arrive_and_drop
#endif
#ifndef SCOPE
#define SCOPE device
#endif
#ifndef PERMITS
#define PERMITS 1
#endif
#define NAMED(scope) cuda::thread_scope_##scope
#define SCOPE_OF(scope) NAMED(scope)

#define PREPARE                                                  \
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;    \
  __shared__ int cells[64];                                      \
  if (threadIdx.x == 0) init(&barrier, COUNT);                   \
  PUBLISH;                                                       \
  const unsigned me = threadIdx.x, next = (me + 1) % blockDim.x; \
  cells[me] = me

__global__ void whole() {
  PREPARE;
  barrier.arrive_and_wait();
  assert(cells[next] == next);
  barrier.arrive_and_wait();
  cells[me] = 0;
}

#ifdef SPLIT
__global__ void split(int* out) {
  PREPARE;
  auto token = barrier.arrive();
#ifdef EARLY
  out[me] = cells[next];
#endif
  barrier.wait(cuda::std::move(token));
  assert(cells[next] == next);
}

__global__ void drop() {
  PREPARE;
  if (me == 0) return void(barrier.LEAVE());
  barrier.arrive_and_wait();
  assert(cells[next] == next);
  barrier.arrive_and_wait();
}
#endif

__global__ void completion() {
  __shared__ int cells[3], total;
  const auto add = [] { total = cells[0] + cells[1] + cells[2]; };
  __shared__ cuda::barrier<cuda::thread_scope_block, decltype(add)> barrier;
  if (threadIdx.x == 0) init(&barrier, 3, add);
  __syncthreads();
  cells[threadIdx.x] = 2;
  barrier.arrive_and_wait();
  assert(total == 6);
}

__device__ cuda::latch<SCOPE_OF(SCOPE)> latch(3);

__global__ void gate(int* cells) {
  cells[blockIdx.x] = 1;
  latch.arrive_and_wait();
  assert(cells[(blockIdx.x + 1) % 3] == 1);
}

__device__ cuda::counting_semaphore<SCOPE_OF(SCOPE), PERMITS> semaphore(PERMITS);

__global__ void exclusive(int* count) {
  semaphore.acquire();
  ++*count;
  semaphore.release();
}

__global__ void builtin(int* count) {
  const int most = cuda::std::numeric_limits<int>::max();
  assert(__nv_atomic_fetch_max(count, most, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK) % most == 0);
}
