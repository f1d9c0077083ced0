// The bfloat16 format.
#pragma once
#pragma clang system_header

#include "cuda_fp16.h"

#ifndef __HIP__
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__
#endif

#define __ONE __nv_bfloat16
#define __PAIR __nv_bfloat162
#define __REAL __bf16
#define __RAW __nv_bfloat16_raw
#define __RAW2 __nv_bfloat162_raw
#define __NAMED(before, after) before##bfloat16##after
#include "gpubmc/cuda_narrow.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

template <int = 0>
__GPUBMC_INLINE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) {
  return {x, x};
}

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
