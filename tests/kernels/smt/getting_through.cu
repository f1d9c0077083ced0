// The lock is never released. Each launch has a thread that ends only if the second launch wins it, which is not the
// order that symmetry chooses.
// gpubmc: --check data-race => verified
// gpubmc: --check data-race -DEXCUSED=-1 => inconclusive "stops every thread"
#ifndef EXCUSED
#define EXCUSED 1
#endif

__device__ int lock;

__global__ void take(int first) {
  if (first + blockIdx.x == EXCUSED) return;
  while (atomicExch(&lock, 1) != 0) {
  }
}

int main() {
  cudaStream_t one, other;
  cudaStreamCreate(&one);
  cudaStreamCreate(&other);
  take<<<2, 1, 0, one>>>(0);
  take<<<2, 1, 0, other>>>(2);
}
