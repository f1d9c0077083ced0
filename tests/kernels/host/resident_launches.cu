// Each launch has places of its own, and a cooperative one needs a place for every block.
// gpubmc: -DFIRST=2 -DSECOND=2 --resident 2 => verified
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 2 => hang
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 2 --no-reduce=probe => hang
// gpubmc: -DFIRST=2 -DSECOND=3 => verified
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 3 -DCOOPERATIVE => verified
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 2 -DCOOPERATIVE => inconclusive "cannot be launched"
// gpubmc: -DFIRST=2 -DSECOND=2 --resident 2 -DLOCKED=24 => verified
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 2 -DLOCKED=3 --no-reduce=probe => hang
#include <cassert>

__device__ unsigned arrived[2], lock;

__global__ void count(int* total) {
  __syncthreads();
  if (threadIdx.x != 0) return;
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  ++*total;
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void meet(int which) {
  atomicAdd(&arrived[which], 1);
  while (atomicAdd(&arrived[which], 0) < gridDim.x) {
  }
}

int main() {
#ifdef LOCKED
  int* total;
  cudaMallocManaged(&total, sizeof(int));
  *total = 0;
  count<<<LOCKED, 2>>>(total);
  cudaDeviceSynchronize();
  assert(*total == LOCKED);
#endif
  meet<<<FIRST, 1>>>(0);
#ifdef COOPERATIVE
  int which = 1;
  void* arguments[] = {&which};
  cudaLaunchCooperativeKernel((void*)meet, SECOND, 1, arguments);
#else
  meet<<<SECOND, 1>>>(1);
#endif
  cudaDeviceSynchronize();
}
