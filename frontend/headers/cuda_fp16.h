// Half precision.
#pragma once
#pragma clang system_header

#ifndef __HIP__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__
#endif

#define __ONE __half
#define __PAIR __half2
#define __REAL _Float16
#define __RAW __half_raw
#define __RAW2 __half2_raw
#define __NAMED(before, after) before##half##after
#include "gpubmc/cuda_narrow.h"

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

template <int = 0>
__GPUBMC_INLINE __half2 __half2half2(__half x) {
  return {x, x};
}

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
