#ifndef THREADS
#define THREADS 1
#endif

__constant__ int in_both;
static __device__ int own;
__device__ int common;
__device__ int twice(int x) { return 2 * x; }
__global__ void add_common(int* cell) { *cell += common; }

static __global__ void step(int* cell) { *cell = own + in_both; }

void run_second(int* cell) {
  const int ten = 10;
  cudaMemcpyToSymbol(own, &ten, sizeof ten);
  step<<<1, THREADS>>>(cell);
}
