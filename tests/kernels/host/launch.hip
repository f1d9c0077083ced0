// gpubmc: => verified
// gpubmc: -DNO_WAIT => data-race at 9,22
// gpubmc: --arch gfx1100 => assertion at 22
#include <hip/hip_runtime.h>

template <int A, int B>
__global__ void fill(int* cells) {
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__CUDA_ARCH__)
  cells[hipThreadIdx_x] = A + B + warpSize;
#endif
}

int main() {
  int* cells;
  hipStream_t stream;
  hipStreamCreate(&stream);
  hipHostMalloc(&cells, 2 * sizeof(int), hipHostMallocDefault);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(fill<1, 2>), dim3(1), dim3(2), 0, stream, cells);
#ifndef NO_WAIT
  hipStreamSynchronize(stream);
#endif
  assert(cells[1] == 67);
  return hipHostFree(cells) != hipSuccess;
}
