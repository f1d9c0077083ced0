// gpubmc: => verified
// gpubmc: --model ptx => assertion
// gpubmc: --model ptx --engine dpor => inconclusive "load buffering may let the write"
// gpubmc: --model ptx --engine summary => inconclusive "the summaries know only scoped RC11"
// gpubmc: --model ptx -DLINK=1 => verified
// gpubmc: --model ptx -DLINK=2 => verified
// gpubmc: --model ptx -DLINK=2 --engine dpor => verified
// gpubmc: --model ptx -DLINK=3 => verified
// gpubmc: --model ptx -DLINK=3 --no-reduce => verified
// gpubmc: --model ptx -DLINK=4 => verified
// gpubmc: --model ptx -DLINK=5 => assertion
// gpubmc: --model ptx -DLINK=6 => verified
// gpubmc-repair: --model ptx => 2
// Each block loads its own cell and sets the other's. LINK says what lies between: 1 a fence, 2 a branch, 3 a value
// that passes through shared memory to another thread, 4 the same through a shuffle, 5 only a barrier, 6 arithmetic.
#include <cuda/atomic>

__device__ cuda::atomic<int, cuda::thread_scope_device> cells[2];

__global__ void swap(int* seen) {
  __shared__ int relayed;
  auto& other = cells[1 - blockIdx.x];
  int value = 0;
  if (threadIdx.x == 0) value = cells[blockIdx.x].load(cuda::memory_order_relaxed);
#if LINK == 1
  __threadfence();
#elif LINK == 2
  if (value > 1) return;
#elif LINK == 3 || LINK == 5
  if (threadIdx.x == 0) relayed = value;
  __syncthreads();
#endif
#if LINK == 3
  if (threadIdx.x == 1) other.store(relayed, cuda::memory_order_relaxed);
#elif LINK == 4
  const int first = __shfl_sync(3, value, 0);
  if (threadIdx.x == 1) other.store(first, cuda::memory_order_relaxed);
#elif LINK == 5
  if (threadIdx.x == 1) other.store(1, cuda::memory_order_relaxed);
#elif LINK == 6
  if (threadIdx.x == 0) other.store(value / 2 + 1, cuda::memory_order_relaxed);
#else
  if (threadIdx.x == 0) other.store(1, cuda::memory_order_relaxed);
#endif
  if (threadIdx.x == 0) seen[blockIdx.x] = value;
}

int main() {
  int* seen;
  cudaMallocManaged(&seen, 2 * sizeof(int));
  swap<<<2, 2>>>(seen);
  cudaDeviceSynchronize();
  assert(seen[0] == 0 || seen[1] == 0);
}
