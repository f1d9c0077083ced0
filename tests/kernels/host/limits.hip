// AMD's limits are not NVIDIA's, and either call frees either kind of memory.
// gpubmc: => verified
// gpubmc: --block 1,1,128 --shared-bytes 65536 => verified
// gpubmc: --block 1 --arch gfx90a --shared-bytes 65537 => error "at most 65536"
#include <hip/hip_runtime.h>

__global__ void nothing() {}

int main() {
  nothing<<<dim3(1, 1, 1), dim3(1, 1, 128), 64 << 10>>>();
  assert(hipGetLastError() == hipSuccess);
  nothing<<<1 << 22, 1024>>>();
  assert(hipGetLastError() == hipErrorInvalidConfiguration);
  int* pinned;
  hipHostMalloc(&pinned, 4, hipHostMallocDefault);
  assert(hipFree(pinned) == hipSuccess);
}
