// gpubmc: --grid 2 --block 1 => invalid-access
// gpubmc: --grid 2 --block 1 --model ptx => verified
// gpubmc: --grid 2 --block 1 --model ptx --no-reduce => verified
// gpubmc: --grid 2 --block 1 --model ptx -DEARLY --no-reduce => invalid-access
// The count that block 0 waits for is the last access of block 1, and so precedes the free under PTX's model.
#include <cuda/atomic>

__device__ cuda::atomic<int*, cuda::thread_scope_device> published;

__global__ void share() {
  if (blockIdx.x == 1) {
    if (int* count = published.load(cuda::memory_order_acquire)) atomicAdd(count, 1);
    return;
  }
  int* count = static_cast<int*>(malloc(sizeof(int)));
  if (count == nullptr) return;
  *count = 0;
  published.store(count, cuda::memory_order_release);
#ifndef EARLY
  if (atomicAdd(count, 0) == 0) return;
#endif
  free(count);
}
