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
__device__ float __sinf(float), __cosf(float), __tanf(float), __powf(float, float);
__device__ float __fdividef(float, float), fdividef(float, float);
// clang-format on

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
__GPUBMC_SINCOS(__sincosf, float)

#define __GPUBMC_ARITHMETIC(T, prefix)                                \
  __GPUBMC_DEVICE_INLINE T prefix##add_rn(T a, T b) { return a + b; } \
  __GPUBMC_DEVICE_INLINE T prefix##sub_rn(T a, T b) { return a - b; } \
  __GPUBMC_DEVICE_INLINE T prefix##mul_rn(T a, T b) { return a * b; } \
  __GPUBMC_DEVICE_INLINE T prefix##div_rn(T a, T b) { return a / b; } \
  __GPUBMC_DEVICE_INLINE T prefix##rcp_rn(T a) { return 1 / a; }      \
  __GPUBMC_DEVICE_INLINE T prefix##sqrt_rn(T a) { return sqrt(a); }
__GPUBMC_ARITHMETIC(float, __f)
__GPUBMC_ARITHMETIC(double, __d)
__GPUBMC_DEVICE_INLINE float __frsqrt_rn(float a) { return rsqrt(a); }
__GPUBMC_DEVICE_INLINE float __fmaf_rn(float a, float b, float c) { return fma(a, b, c); }
__GPUBMC_DEVICE_INLINE double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

#define __GPUBMC_CONVERSIONS(F, I, name)                                 \
  __GPUBMC_DEVICE_INLINE I __##F##2##name##_rn(F x) { return rint(x); }  \
  __GPUBMC_DEVICE_INLINE I __##F##2##name##_rz(F x) { return x; }        \
  __GPUBMC_DEVICE_INLINE I __##F##2##name##_ru(F x) { return ceil(x); }  \
  __GPUBMC_DEVICE_INLINE I __##F##2##name##_rd(F x) { return floor(x); } \
  __GPUBMC_DEVICE_INLINE F __##name##2##F##_rn(I x) { return x; }
__GPUBMC_CONVERSIONS(float, int, int)
__GPUBMC_CONVERSIONS(float, unsigned, uint)
__GPUBMC_CONVERSIONS(float, long long, ll)
__GPUBMC_CONVERSIONS(float, unsigned long long, ull)
__GPUBMC_CONVERSIONS(double, int, int)
__GPUBMC_CONVERSIONS(double, unsigned, uint)
__GPUBMC_CONVERSIONS(double, long long, ll)
__GPUBMC_CONVERSIONS(double, unsigned long long, ull)
__GPUBMC_DEVICE_INLINE float __double2float_rn(double x) { return x; }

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
