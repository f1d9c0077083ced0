// Floating-point functions on the device. Most are only declared: the checker knows them by name. Each is also put in
// namespace std before <cmath> is read, which makes clang leave that header's overloads to the host.
#pragma once
#pragma clang system_header

#define __GPUBMC_OVERLOADS(name, Float, floats, Double, doubles) \
  __device__ Float name floats;                                  \
  __device__ Double name doubles;                                \
  __device__ Float name##f floats;                               \
  namespace std {                                                \
  using ::name;                                                  \
  }
#define __GPUBMC_UNARY(name) __GPUBMC_OVERLOADS(name, float, (float), double, (double))
#define __GPUBMC_BINARY(name) __GPUBMC_OVERLOADS(name, float, (float, float), double, (double, double))
#define __GPUBMC_TO(R, name) __GPUBMC_OVERLOADS(name, R, (float), R, (double))
#define __GPUBMC_TEST(name)     \
  __device__ bool name(float);  \
  __device__ bool name(double); \
  namespace std {               \
  using ::name;                 \
  }

// clang-format off
__GPUBMC_UNARY(sqrt)  __GPUBMC_UNARY(rsqrt) __GPUBMC_UNARY(cbrt)  __GPUBMC_UNARY(rcbrt) __GPUBMC_UNARY(fabs)
__GPUBMC_UNARY(floor) __GPUBMC_UNARY(ceil)  __GPUBMC_UNARY(trunc) __GPUBMC_UNARY(round) __GPUBMC_UNARY(rint)
__GPUBMC_UNARY(exp)   __GPUBMC_UNARY(exp2)  __GPUBMC_UNARY(exp10) __GPUBMC_UNARY(expm1) __GPUBMC_UNARY(nearbyint)
__GPUBMC_UNARY(log)   __GPUBMC_UNARY(log2)  __GPUBMC_UNARY(log10) __GPUBMC_UNARY(log1p) __GPUBMC_UNARY(sinpi)
__GPUBMC_UNARY(sin)   __GPUBMC_UNARY(cos)   __GPUBMC_UNARY(tan)   __GPUBMC_UNARY(asin)  __GPUBMC_UNARY(cospi)
__GPUBMC_UNARY(acos)  __GPUBMC_UNARY(atan)  __GPUBMC_UNARY(sinh)  __GPUBMC_UNARY(cosh)  __GPUBMC_UNARY(tanh)
__GPUBMC_UNARY(asinh) __GPUBMC_UNARY(acosh) __GPUBMC_UNARY(atanh) __GPUBMC_UNARY(erf)   __GPUBMC_UNARY(erfc)
__GPUBMC_UNARY(tgamma) __GPUBMC_UNARY(lgamma)
__GPUBMC_BINARY(pow)   __GPUBMC_BINARY(fmod)  __GPUBMC_BINARY(fmin) __GPUBMC_BINARY(fmax) __GPUBMC_BINARY(fdim)
__GPUBMC_BINARY(hypot) __GPUBMC_BINARY(atan2) __GPUBMC_BINARY(copysign)
__GPUBMC_TO(long, lrint) __GPUBMC_TO(long, lround) __GPUBMC_TO(long long, llrint) __GPUBMC_TO(long long, llround)
__GPUBMC_TEST(isnan) __GPUBMC_TEST(isinf) __GPUBMC_TEST(isfinite) __GPUBMC_TEST(signbit)
__GPUBMC_OVERLOADS(fma, float, (float, float, float), double, (double, double, double))
__GPUBMC_OVERLOADS(ldexp, float, (float, int), double, (double, int))
__GPUBMC_OVERLOADS(scalbn, float, (float, int), double, (double, int))
__device__ float __expf(float), __exp10f(float), __logf(float), __log2f(float), __log10f(float), __saturatef(float);
__device__ float __sinf(float), __cosf(float), __tanf(float), fdividef(float, float);
__device__ float __powr(float, float), __divide(float, float);
// clang-format on

#ifdef __HIP__
__GPUBMC_LAZY float __powf(float x, float y) { return powf(x, y); }
__GPUBMC_LAZY float __fdividef(float x, float y) { return __divide(x, y); }
#else
// One goes by way of the logarithm, and the other by the reciprocal, which is 0 for the largest divisors.
__GPUBMC_LAZY float __powf(float x, float y) { return __powr(x, y); }
__GPUBMC_LAZY float __fdividef(float x, float y) {
  const float quotient = __divide(x, y), vanished = x * copysignf(0, y);
  return fabsf(y) > 0x1p126f ? vanished : quotient;
}
#endif

// CUDA adds these to the host's library too.
extern "C" __host__ float rsqrtf(float) noexcept;
extern "C" __host__ double rsqrt(double) noexcept;

__device__ float abs(float);
__device__ double abs(double);
namespace std {
using ::abs;
}

#define __GPUBMC_FLOAT_EXTREMES(R, A, B)                                                   \
  static __GPUBMC_INLINE R min(A a, B b) { return __builtin_elementwise_min((R)a, (R)b); } \
  static __GPUBMC_INLINE R max(A a, B b) { return __builtin_elementwise_max((R)a, (R)b); }
__GPUBMC_FLOAT_EXTREMES(float, float, float)
__GPUBMC_FLOAT_EXTREMES(double, double, double)
__GPUBMC_FLOAT_EXTREMES(double, float, double)
__GPUBMC_FLOAT_EXTREMES(double, double, float)

#define __GPUBMC_SINCOS(name, T) \
  __GPUBMC_DEVICE_INLINE void name(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); }
__GPUBMC_SINCOS(sincos, double)
__GPUBMC_SINCOS(sincos, float)
__GPUBMC_SINCOS(sincosf, float)
__GPUBMC_LAZY void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x), *cosine = __cosf(x); }

// In the order of the checker's Rounding.
enum { __gpubmc_rn, __gpubmc_rz, __gpubmc_ru, __gpubmc_rd };
// To floating point, and to an integer as PTX's `cvt` does. All arguments but the first must be literals.
template <class To, class From>
__host__ __device__ To __gpubmc_round(From, bool is_signed, int rounding);
template <class To, class From>
__host__ __device__ To __gpubmc_saturate(From, bool is_signed);

#ifdef __HIP__
#define __GPUBMC_TO_INTEGER(I, x) (I)(x)
#else
#define __GPUBMC_TO_INTEGER(I, x) __gpubmc_saturate<I>(x, __is_signed(I))
#endif

#define __GPUBMC_ROUNDED_ARITHMETIC(T, prefix, mode)                                                                   \
  __device__ T prefix##add_##mode(T, T), prefix##sub_##mode(T, T), prefix##mul_##mode(T, T), prefix##div_##mode(T, T), \
      prefix##rcp_##mode(T), prefix##sqrt_##mode(T);
#define __GPUBMC_ROUNDED_CONVERSION(To, From, name, mode)             \
  __GPUBMC_LAZY To __##name##2##To##_##mode(From x) {                 \
    return __gpubmc_round<To>(x, __is_signed(From), __gpubmc_##mode); \
  }
#define __GPUBMC_ROUNDED(mode)                                      \
  __GPUBMC_ROUNDED_ARITHMETIC(float, __f, mode)                     \
  __GPUBMC_ROUNDED_ARITHMETIC(double, __d, mode)                    \
  __device__ float __fmaf_##mode(float, float, float);              \
  __device__ double __fma_##mode(double, double, double);           \
  __GPUBMC_ROUNDED_CONVERSION(float, int, int, mode)                \
  __GPUBMC_ROUNDED_CONVERSION(float, unsigned, uint, mode)          \
  __GPUBMC_ROUNDED_CONVERSION(float, long long, ll, mode)           \
  __GPUBMC_ROUNDED_CONVERSION(float, unsigned long long, ull, mode) \
  __GPUBMC_ROUNDED_CONVERSION(float, double, double, mode)          \
  __GPUBMC_ROUNDED_CONVERSION(double, long long, ll, mode)          \
  __GPUBMC_ROUNDED_CONVERSION(double, unsigned long long, ull, mode)
__GPUBMC_ROUNDED(rn)
__GPUBMC_ROUNDED_CONVERSION(double, int, int, rn)
__GPUBMC_ROUNDED_CONVERSION(double, unsigned, uint, rn)
__device__ float __frsqrt_rn(float);

#define __GPUBMC_CONVERSIONS(F, I, name)                                               \
  __GPUBMC_LAZY I __##F##2##name##_rn(F x) { return __GPUBMC_TO_INTEGER(I, rint(x)); } \
  __GPUBMC_LAZY I __##F##2##name##_rz(F x) { return __GPUBMC_TO_INTEGER(I, x); }       \
  __GPUBMC_LAZY I __##F##2##name##_ru(F x) { return __GPUBMC_TO_INTEGER(I, ceil(x)); } \
  __GPUBMC_LAZY I __##F##2##name##_rd(F x) { return __GPUBMC_TO_INTEGER(I, floor(x)); }
__GPUBMC_CONVERSIONS(float, int, int)
__GPUBMC_CONVERSIONS(float, unsigned, uint)
__GPUBMC_CONVERSIONS(float, long long, ll)
__GPUBMC_CONVERSIONS(float, unsigned long long, ull)
__GPUBMC_CONVERSIONS(double, int, int)
__GPUBMC_CONVERSIONS(double, unsigned, uint)
__GPUBMC_CONVERSIONS(double, long long, ll)
__GPUBMC_CONVERSIONS(double, unsigned long long, ull)

#define __GPUBMC_REINTERPRETATIONS(F, I, name)                                         \
  __GPUBMC_DEVICE_INLINE I __##F##_as_##name(F x) { return __builtin_bit_cast(I, x); } \
  __GPUBMC_DEVICE_INLINE F __##name##_as_##F(I x) { return __builtin_bit_cast(F, x); }
__GPUBMC_REINTERPRETATIONS(float, int, int)
__GPUBMC_REINTERPRETATIONS(float, unsigned, uint)
__GPUBMC_REINTERPRETATIONS(double, long long, longlong)
__GPUBMC_DEVICE_INLINE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__GPUBMC_DEVICE_INLINE int __double2loint(double x) { return __double_as_longlong(x); }
__GPUBMC_DEVICE_INLINE double __hiloint2double(int high, int low) {
  return __longlong_as_double(__gpubmc_pair(low, high));
}
