// nvcc includes the runtime before this file defines the macro, so the default stream stays the legacy one.
// gpubmc: => verified
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1
#include <cuda_runtime.h>

__global__ void store(int* cell) { *cell = 1; }

int main() {
  int* cell;
  cudaMalloc(&cell, sizeof *cell);
  cudaStream_t other;
  cudaStreamCreate(&other);
  store<<<1, 1>>>(cell);
  store<<<1, 1, 0, other>>>(cell);
}
