// Each launch has places of its own, and a cooperative one needs a place for every block.
// gpubmc: -DFIRST=2 -DSECOND=2 --resident 2 => verified
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 2 => hang
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 2 --no-reduce=probe => hang
// gpubmc: -DFIRST=2 -DSECOND=3 => verified
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 3 -DCOOPERATIVE => verified
// gpubmc: -DFIRST=2 -DSECOND=3 --resident 2 -DCOOPERATIVE => inconclusive
__device__ unsigned arrived[2];

__global__ void meet(int which) {
  atomicAdd(&arrived[which], 1);
  while (atomicAdd(&arrived[which], 0) < gridDim.x) {
  }
}

int main() {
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
