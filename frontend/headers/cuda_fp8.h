// CUDA's 8-bit floats.
#pragma once
#pragma clang system_header

#include "gpubmc/small_floats.h"

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3 = __GPUBMC_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

__GPUBMC_FP8_CONVERSIONS(__nv)
__GPUBMC_SMALL_FLOATS(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __gpubmc_fp8<__NV_E4M3>, explicit)
__GPUBMC_SMALL_FLOATS(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __gpubmc_fp8<__NV_E5M2>, explicit)
__GPUBMC_SMALL_FLOATS(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, __gpubmc_e8m0, explicit)

#define __GPUBMC_TO_E8M0(one, One, two, Two, Number)                                               \
  template <int = 0>                                                                               \
  __GPUBMC_INLINE unsigned char __nv_cvt_##one##_to_e8m0(One x, __nv_saturation_t saturation,      \
                                                         cudaRoundMode rounding) {                 \
    if (rounding != cudaRoundZero && rounding != cudaRoundPosInf)                                  \
      __gpubmc_misuse("a conversion to e8m0 rounds only towards zero or upwards");                 \
    return __gpubmc_to_e8m0(__gpubmc_widened(Number(x)), rounding == cudaRoundPosInf, saturation); \
  }                                                                                                \
  template <int = 0>                                                                               \
  __GPUBMC_INLINE unsigned short __nv_cvt_##two##_to_e8m0x2(Two v, __nv_saturation_t saturation,   \
                                                            cudaRoundMode rounding) {              \
    return __nv_cvt_##one##_to_e8m0(One{v.x}, saturation, rounding) |                              \
           __nv_cvt_##one##_to_e8m0(One{v.y}, saturation, rounding) << 8;                          \
  }
__GPUBMC_TO_E8M0(double, double, double2, double2, double)
__GPUBMC_TO_E8M0(float, float, float2, float2, double)
__GPUBMC_TO_E8M0(bfloat16raw, __nv_bfloat16_raw, bfloat162raw, __nv_bfloat162_raw, __nv_bfloat16)

template <int = 0>
__GPUBMC_INLINE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(unsigned char code) {
  return {(unsigned short)(__builtin_bit_cast(unsigned, __gpubmc_from_e8m0(code)) >> 16)};
}
template <int = 0>
__GPUBMC_INLINE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(unsigned short codes) {
  return {__nv_cvt_e8m0_to_bf16raw(codes).x, __nv_cvt_e8m0_to_bf16raw(codes >> 8).x};
}

// The toolkit's own <cuda_fp6.h> and <cuda_fp4.h> build on these.
template <int = 0>
__GPUBMC_INLINE float __internal_halfraw_to_float(__half x) {
  return x;
}
template <int = 0>
__GPUBMC_INLINE float __internal_bf16raw_to_float(__nv_bfloat16 x) {
  return x;
}
template <int = 0>
__GPUBMC_INLINE float2 __internal_halfraw2_to_float2(__half2 v) {
  return {v.x, v.y};
}
template <int = 0>
__GPUBMC_INLINE unsigned __internal_pack_u16x2_to_u32(unsigned short low, unsigned short high) {
  return unsigned(high) << 16 | low;
}
