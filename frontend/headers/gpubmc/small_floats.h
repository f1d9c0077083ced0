// The classes of 8-bit floats, and of two and four of them, for CUDA and HIP. runtime/small_floats.h converts.
#pragma once
#pragma clang system_header

#include "../cuda_bf16.h"

extern "C" {
__host__ __device__ unsigned __gpubmc_to_fp8(double, int format, bool saturates);
__host__ __device__ float __gpubmc_from_fp8(unsigned code, int format);
__host__ __device__ unsigned __gpubmc_to_e8m0(double, bool rounds_up, bool saturates);
__host__ __device__ float __gpubmc_from_e8m0(unsigned code);
}

template <int = 0>
__GPUBMC_INLINE double __gpubmc_widened(double x) {
  return x;
}
template <int = 0>
__GPUBMC_INLINE double __gpubmc_widened(__half x) {
  return (float)x;
}
template <int = 0>
__GPUBMC_INLINE double __gpubmc_widened(__nv_bfloat16 x) {
  return (float)x;
}

// With the NaN of a GPU's conversions.
template <class Raw, class Narrow>
__GPUBMC_INLINE Raw __gpubmc_narrowed(float x) {
  const unsigned short bits = Raw(Narrow(x)).x, nan = -(x != x);
  return {(unsigned short)((bits & ~nan) | (0x7fff & nan))};
}

// How the classes convert. Their constructors saturate.
template <int Format>
struct __gpubmc_fp8 {
  static __GPUBMC_INLINE unsigned encode(double x) { return __gpubmc_to_fp8(x, Format, true); }
  static __GPUBMC_INLINE float decode(unsigned code) { return __gpubmc_from_fp8(code & 0xff, Format); }
};

struct __gpubmc_e8m0 {
  static __GPUBMC_INLINE unsigned encode(double x) { return __gpubmc_to_e8m0(x, true, true); }
  static __GPUBMC_INLINE float decode(unsigned code) { return __gpubmc_from_e8m0(code & 0xff); }
};

template <class Format, class Pair>
__GPUBMC_INLINE unsigned __gpubmc_encode_pair(const Pair& v) {
  return Format::encode(__gpubmc_widened(v.x)) | Format::encode(__gpubmc_widened(v.y)) << 8;
}

// `Explicit` is `explicit` or nothing.
#define __GPUBMC_SMALL_FLOATS(One, Two, Four, Format, Explicit)                                                     \
  struct One {                                                                                                      \
    One() = default;                                                                                                \
    template <class T, class = decltype(__gpubmc_widened(*(T*)0))>                                                  \
    Explicit __GPUBMC_INLINE One(T x) : __x(Format::encode(__gpubmc_widened(x))) {}                                 \
    Explicit __GPUBMC_INLINE operator float() const { return Format::decode(__x); }                                 \
    explicit __GPUBMC_INLINE operator double() const { return Format::decode(__x); }                                \
    explicit __GPUBMC_INLINE operator bool() const { return Format::decode(__x) != 0; }                             \
    explicit __GPUBMC_INLINE operator __half() const {                                                              \
      return __gpubmc_narrowed<__half_raw, __half>(Format::decode(__x));                                            \
    }                                                                                                               \
    explicit __GPUBMC_INLINE operator __nv_bfloat16() const {                                                       \
      return __gpubmc_narrowed<__nv_bfloat16_raw, __nv_bfloat16>(Format::decode(__x));                              \
    }                                                                                                               \
    template <class T, char = sizeof(char[__is_integral(T) ? 1 : -1])>                                              \
    explicit __GPUBMC_INLINE operator T() const {                                                                   \
      return __GPUBMC_TO_INTEGER(T, Format::decode(__x));                                                           \
    }                                                                                                               \
    unsigned char __x;                                                                                              \
  };                                                                                                                \
  struct Two {                                                                                                      \
    Two() = default;                                                                                                \
    template <class T, class = decltype(T::y)>                                                                      \
    Explicit __GPUBMC_INLINE Two(const T& v) : __x(__gpubmc_encode_pair<Format>(v)) {}                              \
    Explicit __GPUBMC_INLINE operator float2() const { return {Format::decode(__x), Format::decode(__x >> 8)}; }    \
    explicit __GPUBMC_INLINE operator __half2() const {                                                             \
      return {__gpubmc_narrowed<__half_raw, __half>(Format::decode(__x)),                                           \
              __gpubmc_narrowed<__half_raw, __half>(Format::decode(__x >> 8))};                                     \
    }                                                                                                               \
    explicit __GPUBMC_INLINE operator __nv_bfloat162() const {                                                      \
      return {__gpubmc_narrowed<__nv_bfloat16_raw, __nv_bfloat16>(Format::decode(__x)),                             \
              __gpubmc_narrowed<__nv_bfloat16_raw, __nv_bfloat16>(Format::decode(__x >> 8))};                       \
    }                                                                                                               \
    unsigned short __x;                                                                                             \
  };                                                                                                                \
  struct Four {                                                                                                     \
    Four() = default;                                                                                               \
    template <class T, class = decltype(T::w)>                                                                      \
    Explicit __GPUBMC_INLINE Four(const T& v) : Four(double2{v.x, v.y}, double2{v.z, v.w}) {}                       \
    template <class T, class = decltype(T::y)>                                                                      \
    Explicit __GPUBMC_INLINE Four(const T& low, const T& high)                                                      \
        : __x(__gpubmc_encode_pair<Format>(low) | __gpubmc_encode_pair<Format>(high) << 16) {}                      \
    Explicit __GPUBMC_INLINE operator float4() const {                                                              \
      return {Format::decode(__x), Format::decode(__x >> 8), Format::decode(__x >> 16), Format::decode(__x >> 24)}; \
    }                                                                                                               \
    unsigned __x;                                                                                                   \
  };

// The functions that convert to and from the bits of one number or of a pair. `prefix` is __nv or __hip.
#define __GPUBMC_TO_FP8(prefix, one, One, two, Two, Number)                                             \
  template <int = 0>                                                                                    \
  __GPUBMC_INLINE unsigned char prefix##_cvt_##one##_to_fp8(One x, prefix##_saturation_t saturation,    \
                                                            prefix##_fp8_interpretation_t format) {     \
    return __gpubmc_to_fp8(__gpubmc_widened(Number(x)), format, saturation);                            \
  }                                                                                                     \
  template <int = 0>                                                                                    \
  __GPUBMC_INLINE unsigned short prefix##_cvt_##two##_to_fp8x2(Two v, prefix##_saturation_t saturation, \
                                                               prefix##_fp8_interpretation_t format) {  \
    return prefix##_cvt_##one##_to_fp8(One{v.x}, saturation, format) |                                  \
           prefix##_cvt_##one##_to_fp8(One{v.y}, saturation, format) << 8;                              \
  }
#define __GPUBMC_FP8_CONVERSIONS(prefix)                                                                             \
  typedef unsigned char prefix##_fp8_storage_t;                                                                      \
  typedef unsigned short prefix##_fp8x2_storage_t;                                                                   \
  typedef unsigned prefix##_fp8x4_storage_t;                                                                         \
  __GPUBMC_TO_FP8(prefix, double, double, double2, double2, double)                                                  \
  __GPUBMC_TO_FP8(prefix, float, float, float2, float2, double)                                                      \
  __GPUBMC_TO_FP8(prefix, halfraw, __half_raw, halfraw2, __half2_raw, __half)                                        \
  __GPUBMC_TO_FP8(prefix, bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw, __nv_bfloat16)           \
  template <int = 0>                                                                                                 \
  __GPUBMC_INLINE __half_raw prefix##_cvt_fp8_to_halfraw(unsigned char code, prefix##_fp8_interpretation_t format) { \
    return __gpubmc_narrowed<__half_raw, __half>(__gpubmc_from_fp8(code, format));                                   \
  }                                                                                                                  \
  template <int = 0>                                                                                                 \
  __GPUBMC_INLINE __half2_raw prefix##_cvt_fp8x2_to_halfraw2(unsigned short codes,                                   \
                                                             prefix##_fp8_interpretation_t format) {                 \
    return {prefix##_cvt_fp8_to_halfraw(codes, format).x, prefix##_cvt_fp8_to_halfraw(codes >> 8, format).x};        \
  }
