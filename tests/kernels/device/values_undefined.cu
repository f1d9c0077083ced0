// What C++ leaves undefined has the value that NVIDIA's instructions give, or else any value.
// gpubmc: --kernel converted --block 1 --arg one=1 => verified
// gpubmc: --kernel shifted --block 1 --arg by=32 => verified
// gpubmc: --kernel one_value --block 1 --arg zero=0 '-DVALUE=7u/(*zero)' => assertion
// gpubmc: --kernel one_value --block 1 --arg zero=0 '-DVALUE=(*zero)%(*zero)' => assertion
// gpubmc: --kernel one_value --block 1 --arg zero=0 '-DVALUE=(int)0x80000000/(*zero-1)' => assertion
// gpubmc: --kernel one_value --block 1 --arg zero=0 '-DVALUE=*zero?0:1<<32' => assertion
// gpubmc: --kernel one_value --block 1 --arg zero=0 '-DVALUE=left(*zero,32)' => assertion
// gpubmc: --kernel agree --block 2 => verified
// gpubmc: --kernel spin --block 1 --arg flag=0 --arg by=3 => hang
#include <cuda_fp16.h>

#include <cassert>

#ifndef VALUE
#define VALUE 0
#endif

__device__ void convert(float one) {
  const float nan = __builtin_nanf("") * one;
  assert((int)(3e10f * one) == 0x7fffffff && (unsigned)-one == 0 && __float2int_rd(-3e10f * one) == (int)0x80000000);
  assert((signed char)(200 * one) == -56 && (unsigned char)(300 * one) == 44 && (short)(1e10f * one) == -1);
  assert((int)nan == 0 && (int)(double)nan == (int)0x80000000 && __float2ull_rz(nan) == 1ull << 63);
  const __half big = 40000 * one;
  assert((short)big == 0x7fff && (signed char)big == 127 && __half2ushort_rn(-big) == 0);
  assert(__half2int_rn(nan) == 0 && __half2ll_ru(nan) == 1ll << 63 && __half_as_ushort(nan) == 0x7fff);
}

__global__ void converted(float* one) {
  assert((int)3e10f == 0x7fffffff && (unsigned char)300.f == 44);
  convert(1);
  convert(*one);
  assert(__float_as_int(sqrtf(-*one)) == 0x7fffffff);
}

__global__ void shifted(int* by) {
  assert((1u << *by) - 1 == ~0u && -8 >> *by == -1 && ~0ull >> 2 * *by == 0 && __builtin_clz(*by - 32) == 32);
}

__device__ int left(int x, int by) { return x << by; }

// Neither the value that SMT-LIB defines nor the one that suits LLVM can be relied on.
__global__ void one_value(int* zero) {
  const int value = VALUE;
  assert(value == 0 || value == 1 || value == -1 || value == (int)0x80000000);
}

// Whatever a division by zero gives, it gives to every thread.
__global__ void agree(int n) {
  if (64 / n > 3) __syncthreads();
}

__global__ void spin(unsigned* flag, int by) {
  while ((atomicOr(flag, 0) / by & 1) == 0) {
  }
}
