// AMD's products of matrices. The wavefront meets, and the result, which has the accumulator's type, is unknown.
#pragma once
#pragma clang system_header

extern "C" __device__ void __gpubmc_multiply_matrices();

template <class T, int Count>
using __gpubmc_accumulator = T __attribute__((vector_size(Count * sizeof(T))));

template <class Result>
__device__ Result __gpubmc_product() {
  __gpubmc_multiply_matrices();
  return __gpubmc_unknown<Result>();
}

#define __GPUBMC_AMD_PRODUCT(name, T, count)                                                                          \
  template <class A, class B, class... Modes>                                                                         \
  __device__ __gpubmc_accumulator<T, count> __builtin_amdgcn_##name(A, B, __gpubmc_accumulator<T, count>, Modes...) { \
    return __gpubmc_product<__gpubmc_accumulator<T, count>>();                                                        \
  }
#define __GPUBMC_AMD_INTEGER_PRODUCT(name, count)                               \
  template <class A, class B>                                                   \
  __device__ __gpubmc_accumulator<int, count> __builtin_amdgcn_wmma_i32_##name( \
      bool, A, bool, B, __gpubmc_accumulator<int, count>, bool) {               \
    return __gpubmc_product<__gpubmc_accumulator<int, count>>();                \
  }

__GPUBMC_LAZY double __builtin_amdgcn_mfma_f64_4x4x4f64(double, double, double, int, int, int) {
  return __gpubmc_product<double>();
}

// clang-format off
#define __X(name) __GPUBMC_AMD_PRODUCT(name, float, 32)
__X(mfma_f32_32x32x1f32) __X(mfma_f32_32x32x4f16) __X(mfma_f32_32x32x2bf16) __X(mfma_f32_32x32x4bf16_1k)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, float, 16)
__X(mfma_f32_16x16x1f32) __X(mfma_f32_32x32x2f32) __X(mfma_f32_16x16x4f16) __X(mfma_f32_32x32x8f16)
__X(mfma_f32_16x16x2bf16) __X(mfma_f32_32x32x4bf16) __X(mfma_f32_16x16x4bf16_1k) __X(mfma_f32_32x32x8bf16_1k)
__X(mfma_f32_32x32x4_xf32) __X(mfma_f32_32x32x16_f16) __X(mfma_f32_32x32x16_bf16) __X(mfma_f32_32x32x16_bf8_bf8)
__X(mfma_f32_32x32x16_bf8_fp8) __X(mfma_f32_32x32x16_fp8_bf8) __X(mfma_f32_32x32x16_fp8_fp8)
__X(mfma_scale_f32_32x32x64_f8f6f4) __X(smfmac_f32_32x32x16_f16) __X(smfmac_f32_32x32x16_bf16)
__X(smfmac_f32_32x32x32_f16) __X(smfmac_f32_32x32x32_bf16) __X(smfmac_f32_32x32x32_bf8_bf8)
__X(smfmac_f32_32x32x32_bf8_fp8) __X(smfmac_f32_32x32x32_fp8_bf8) __X(smfmac_f32_32x32x32_fp8_fp8)
__X(smfmac_f32_32x32x64_bf8_bf8) __X(smfmac_f32_32x32x64_bf8_fp8) __X(smfmac_f32_32x32x64_fp8_bf8)
__X(smfmac_f32_32x32x64_fp8_fp8)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, float, 4)
__X(mfma_f32_4x4x1f32) __X(mfma_f32_16x16x4f32) __X(mfma_f32_4x4x4f16) __X(mfma_f32_16x16x16f16) __X(mfma_f32_4x4x2bf16)
__X(mfma_f32_16x16x8bf16) __X(mfma_f32_4x4x4bf16_1k) __X(mfma_f32_16x16x16bf16_1k) __X(mfma_f32_16x16x8_xf32)
__X(mfma_f32_16x16x32_f16) __X(mfma_f32_16x16x32_bf16) __X(mfma_f32_16x16x32_bf8_bf8) __X(mfma_f32_16x16x32_bf8_fp8)
__X(mfma_f32_16x16x32_fp8_bf8) __X(mfma_f32_16x16x32_fp8_fp8) __X(mfma_scale_f32_16x16x128_f8f6f4)
__X(smfmac_f32_16x16x32_f16) __X(smfmac_f32_16x16x32_bf16) __X(smfmac_f32_16x16x64_f16) __X(smfmac_f32_16x16x64_bf16)
__X(smfmac_f32_16x16x64_bf8_bf8) __X(smfmac_f32_16x16x64_bf8_fp8) __X(smfmac_f32_16x16x64_fp8_bf8)
__X(smfmac_f32_16x16x64_fp8_fp8) __X(smfmac_f32_16x16x128_bf8_bf8) __X(smfmac_f32_16x16x128_bf8_fp8)
__X(smfmac_f32_16x16x128_fp8_bf8) __X(smfmac_f32_16x16x128_fp8_fp8) __X(wmma_f32_16x16x16_f16_w64)
__X(wmma_f32_16x16x16_f16_w64_gfx12) __X(wmma_f32_16x16x16_bf16_w64) __X(wmma_f32_16x16x16_bf16_w64_gfx12)
__X(wmma_f32_16x16x16_bf8_bf8_w64_gfx12) __X(wmma_f32_16x16x16_bf8_fp8_w64_gfx12)
__X(wmma_f32_16x16x16_fp8_bf8_w64_gfx12) __X(wmma_f32_16x16x16_fp8_fp8_w64_gfx12)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, int, 32)
__X(mfma_i32_32x32x4i8)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, int, 16)
__X(mfma_i32_16x16x4i8) __X(mfma_i32_32x32x8i8) __X(mfma_i32_32x32x16_i8) __X(mfma_i32_32x32x32_i8)
__X(smfmac_i32_32x32x32_i8) __X(smfmac_i32_32x32x64_i8)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, int, 4)
__X(mfma_i32_4x4x4i8) __X(mfma_i32_16x16x16i8) __X(mfma_i32_16x16x32_i8) __X(mfma_i32_16x16x64_i8)
__X(smfmac_i32_16x16x64_i8) __X(smfmac_i32_16x16x128_i8)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, double, 4)
__X(mfma_f64_16x16x4f64)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, float, 8)
__X(wmma_f32_16x16x16_f16_w32) __X(wmma_f32_16x16x16_f16_w32_gfx12) __X(wmma_f32_16x16x16_bf16_w32)
__X(wmma_f32_16x16x16_bf16_w32_gfx12) __X(wmma_f32_16x16x16_bf8_bf8_w32_gfx12) __X(wmma_f32_16x16x16_bf8_fp8_w32_gfx12)
__X(wmma_f32_16x16x16_fp8_bf8_w32_gfx12) __X(wmma_f32_16x16x16_fp8_fp8_w32_gfx12)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, _Float16, 16)
__X(wmma_f16_16x16x16_f16_w32) __X(wmma_f16_16x16x16_f16_tied_w32)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, _Float16, 8)
__X(wmma_f16_16x16x16_f16_w32_gfx12) __X(wmma_f16_16x16x16_f16_w64) __X(wmma_f16_16x16x16_f16_tied_w64)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, short, 16)
__X(wmma_bf16_16x16x16_bf16_w32) __X(wmma_bf16_16x16x16_bf16_tied_w32)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, short, 8)
__X(wmma_bf16_16x16x16_bf16_w32_gfx12) __X(wmma_bf16_16x16x16_bf16_w64) __X(wmma_bf16_16x16x16_bf16_tied_w64)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, _Float16, 4)
__X(wmma_f16_16x16x16_f16_w64_gfx12)
#undef __X
#define __X(name) __GPUBMC_AMD_PRODUCT(name, short, 4)
__X(wmma_bf16_16x16x16_bf16_w64_gfx12)
#undef __X
__GPUBMC_AMD_INTEGER_PRODUCT(16x16x16_iu8_w32, 8) __GPUBMC_AMD_INTEGER_PRODUCT(16x16x16_iu8_w32_gfx12, 8)
__GPUBMC_AMD_INTEGER_PRODUCT(16x16x16_iu4_w32, 8) __GPUBMC_AMD_INTEGER_PRODUCT(16x16x16_iu4_w32_gfx12, 8)
__GPUBMC_AMD_INTEGER_PRODUCT(16x16x32_iu4_w32_gfx12, 8)
__GPUBMC_AMD_INTEGER_PRODUCT(16x16x16_iu8_w64, 4) __GPUBMC_AMD_INTEGER_PRODUCT(16x16x16_iu8_w64_gfx12, 4)
__GPUBMC_AMD_INTEGER_PRODUCT(16x16x16_iu4_w64, 4) __GPUBMC_AMD_INTEGER_PRODUCT(16x16x16_iu4_w64_gfx12, 4)
__GPUBMC_AMD_INTEGER_PRODUCT(16x16x32_iu4_w64_gfx12, 4)
    // clang-format on
