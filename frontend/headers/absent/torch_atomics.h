// In place of PyTorch's header of atomic additions, if that is not found.
#pragma once
#pragma clang system_header

#include "torch.h"

#ifdef __CUDACC__
__GPUBMC_LAZY float gpuAtomicAdd(float* to, float value) { return atomicAdd(to, value); }
__GPUBMC_LAZY int gpuAtomicAdd(int* to, int value) { return atomicAdd(to, value); }
__GPUBMC_LAZY void gpuAtomicAdd(int64_t* to, int64_t value) {
  atomicAdd((unsigned long long*)to, (unsigned long long)value);
}
template <class T = double>
__device__ double gpuAtomicAdd(double* to, double value) {
  return atomicAdd((T*)to, value);
}
template <class T = __half>
__device__ at::Half gpuAtomicAdd(at::Half* to, at::Half value) {
  return atomicAdd((T*)to, __builtin_bit_cast(T, value));
}
template <class T, class Value>
__device__ void gpuAtomicAddNoReturn(T* to, Value value) {
  gpuAtomicAdd(to, value);
}
#endif
