// gpubmc: --kernel other_call --grid 2 --block 2 --engine smt => assertion
// gpubmc: --kernel two_calls --grid 2 --block 2 --unroll 6 => inconclusive "bound"
// gpubmc: --kernel rising_winner --grid 1 --block 6 --engine smt => assertion
// Loops that look like collective spins, and must not be cut short as such.
#include <cuda/atomic>

__device__ cuda::atomic<int, cuda::thread_scope_device> stop;

// One lane's vote meets the other's at another call, in a loop that counts.
__global__ void other_call() {
  if (blockIdx.x == 1) return stop.store(1);
  if (threadIdx.x == 0) {
    while (!__ballot_sync(3, stop.load())) {
    }
    return;
  }
  for (int round = 0; !__ballot_sync(3, 0); ++round) assert(round != 7);
}

__global__ void two_calls() {
  if (blockIdx.x == 1) return stop.store(1);
  if (threadIdx.x == 0) {
    while (!__any_sync(3, stop.load())) {
    }
    return;
  }
  while (!__any_sync(3, 0)) {
  }
}

// Each thread stores the same in every iteration, but another may come last.
__global__ void rising_winner() {
  __shared__ int cell;
  const cuda::atomic_ref<int, cuda::thread_scope_block> winner(cell);
  if (threadIdx.x == 0) cell = 0;
  __syncthreads();
  for (;;) {
    const int before = winner.load(cuda::memory_order_relaxed);
    __syncthreads();
    winner.store(threadIdx.x, cuda::memory_order_relaxed);
    const int is_over = stop.load(cuda::memory_order_relaxed);
    __syncthreads();
    const int after = winner.load(cuda::memory_order_relaxed);
    if (is_over || after != before + 1) return;
    assert(after != 5);
  }
}
