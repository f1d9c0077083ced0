// Small programs that an unroller could go round for ever.
// gpubmc: --engine smt --no-reduce=probe --kernel watches_meanwhile --block 2 => hang at 11
// gpubmc: --engine smt --no-reduce=probe --kernel two_barriers --block 2 --check assertion => verified
#include <cuda/atomic>

__device__ cuda::atomic<unsigned, cuda::thread_scope_device> never_set, other;

__global__ void watches_meanwhile(unsigned* out) {
  other.store(2, cuda::memory_order_relaxed);
  unsigned seen = out[threadIdx.x];
  while (never_set.load(cuda::memory_order_acquire) == 0) {
    if (seen < 3) seen = other.load(cuda::memory_order_acquire);
  }
}

__global__ void two_barriers() {
  for (unsigned round = 0; round < 2; ++round) {
    if (other.exchange(threadIdx.x, cuda::memory_order_relaxed) != 1) __syncwarp();
    __syncthreads();
  }
}
