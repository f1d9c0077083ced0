#ifndef THREADS
#define THREADS 1
#endif

static __device__ int own = 10;
__device__ int common;
__device__ int twice(int x) { return 2 * x; }
__global__ void add_common(int* cell) { *cell += common; }

static __global__ void step(int* cell) { *cell = own; }

void run_second(int* cell) { step<<<1, THREADS>>>(cell); }
