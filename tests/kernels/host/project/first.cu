__constant__ int in_both;
static __device__ int own;
extern __device__ int common;
__device__ int twice(int);
__global__ void add_common(int* cell);

static __global__ void step(int* cell) { *cell = twice(own + in_both); }

void run_first(int* cell) {
  const int five = 5;
  cudaMemcpyToSymbol(common, &five, sizeof five);
  const int one = 1;
  cudaMemcpyToSymbol(in_both, &one, sizeof one);
  cudaMemcpyToSymbol(own, &one, sizeof one);
  step<<<1, 1>>>(cell);
  add_common<<<1, 1>>>(cell);
}
