// HIP's 8-bit floats: the two formats that CUDA has, and AMD's own two.
#pragma once
#pragma clang system_header

#include "../gpubmc/small_floats.h"
#include "hip_bf16.h"

enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3 = __GPUBMC_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

__GPUBMC_FP8_CONVERSIONS(__hip)

#define __GPUBMC_HIP_SMALL_FLOATS(name, format) \
  __GPUBMC_SMALL_FLOATS(__hip_fp8_##name, __hip_fp8x2_##name, __hip_fp8x4_##name, __gpubmc_fp8<format>, )
__GPUBMC_HIP_SMALL_FLOATS(e4m3, __HIP_E4M3)
__GPUBMC_HIP_SMALL_FLOATS(e5m2, __HIP_E5M2)
__GPUBMC_HIP_SMALL_FLOATS(e4m3_fnuz, __HIP_E4M3_FNUZ)
__GPUBMC_HIP_SMALL_FLOATS(e5m2_fnuz, __HIP_E5M2_FNUZ)
