static __device__ int own = 1;
extern __device__ int common;
__device__ int twice(int);
__global__ void add_common(int* cell);

static __global__ void step(int* cell) { *cell = twice(own + 1); }

void run_first(int* cell) {
  const int five = 5;
  cudaMemcpyToSymbol(common, &five, sizeof five);
  step<<<1, 1>>>(cell);
  add_common<<<1, 1>>>(cell);
}
