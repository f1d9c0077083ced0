// An atomic product of floating-point numbers, made of compare-exchanges.
// gpubmc: --grid 64 --block 256 => verified
// gpubmc: --grid 64 --block 256 -DBUG => data-race
#include "common.cuh"

__device__ unsigned times(unsigned bits, float factor) { return __float_as_uint(__uint_as_float(bits) * factor); }

__global__ void multiply_all(const float* factors, unsigned* product) {
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> shared(*product);
  const float factor = factors[self()];
#ifdef BUG
  unsigned old = *product;
#else
  unsigned old = shared.load(kRelaxed);
#endif
#if TWIN == 1
  while (!shared.compare_exchange_weak(old, times(old, factor), kRelaxed)) {
  }
#else
  while (!(TWIN == 2 && times(old, factor) == old) &&
         !shared.compare_exchange_strong(old, times(old, factor), kRelaxed)) {
  }
#endif
}
