// A GPU runs on after an invalid access or a divergent barrier, where the model stops the thread.
// gpubmc: --block 2 -DOVERRUN --arg out=zeros:1 => inconclusive "would do next"
// gpubmc: --block 2 -DDIVERGENCE => inconclusive "would do next"
// gpubmc: --block 2 -DPASSES=0 => verified
// gpubmc: --block 2 -DPASSES=2 => inconclusive "every thread"
// gpubmc: --block 2 -DHANGS => hang at +13
// gpubmc: --block 2 -DHANGS --engine dpor => hang at +12
__device__ int flag;
__global__ void k(int* out) {
#if defined(OVERRUN)
  out[1] = 1;  // gpubmc-ignore: invalid-access the buffer is padded
#elif defined(DIVERGENCE)
  if (threadIdx.x == 0) __syncthreads();  // gpubmc-ignore: barrier-divergence the other thread has exited
#elif defined(PASSES)
  assert(threadIdx.x == PASSES);  // gpubmc-ignore: assertion launched with one thread
#elif defined(HANGS)
  while (threadIdx.x == 0 && atomicAdd(&flag, 0) != 1) {  // gpubmc-ignore: hang the host sets it
  }
  while (threadIdx.x == 1 && atomicAdd(&flag, 0) != 2) {
  }
#endif
  if (threadIdx.x == 0) *out = 1;
}
