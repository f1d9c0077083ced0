// The device functions that few kernels call. A file gets them only once it has failed to compile without them.
#pragma once
#pragma clang system_header

#ifndef __HIP__
#include "cuda_clusters.h"
#endif

// clang-format off
__GPUBMC_UNARY(logb) __GPUBMC_BINARY(nextafter) __GPUBMC_BINARY(remainder) __GPUBMC_TEST(isnormal)
__GPUBMC_OVERLOADS(frexp, float, (float, int *), double, (double, int *))
__GPUBMC_OVERLOADS(modf, float, (float, float *), double, (double, double *))
__GPUBMC_OVERLOADS(scalbln, float, (float, long), double, (double, long))
__device__ float __tanhf(float), pow(float, int);
__device__ double pow(double, int);
// clang-format on

__GPUBMC_DEVICE_INLINE int __isnanf(float x) { return __builtin_isnan(x); }
__GPUBMC_DEVICE_INLINE int __isnan(double x) { return __builtin_isnan(x); }
__GPUBMC_DEVICE_INLINE int __isinff(float x) { return __builtin_isinf(x); }
__GPUBMC_DEVICE_INLINE int __isinf(double x) { return __builtin_isinf(x); }
__GPUBMC_DEVICE_INLINE int __finitef(float x) { return __builtin_isfinite(x); }
__GPUBMC_DEVICE_INLINE int __finite(double x) { return __builtin_isfinite(x); }
__GPUBMC_DEVICE_INLINE int __signbitf(float x) { return __builtin_signbit(x); }
__GPUBMC_DEVICE_INLINE int __signbit(double x) { return __builtin_signbit(x); }

// AMD's library gives a NaN the largest exponent, and NVIDIA's the least.
#ifdef __HIP__
__GPUBMC_DEVICE_INLINE int ilogb(double x) { return isnan(x) ? __INT_MAX__ : __builtin_ilogb(x); }
__GPUBMC_DEVICE_INLINE int ilogb(float x) { return ilogb((double)x); }
__GPUBMC_DEVICE_INLINE int ilogbf(float x) { return ilogb(x); }
namespace std {
using ::ilogb;
}
#else
__GPUBMC_TO(int, ilogb)
#endif

__GPUBMC_LAZY float nanf(const char*) { return __builtin_nanf(""); }
__GPUBMC_LAZY double nan(const char*) { return __builtin_nan(""); }

// A first guess from the shape of the tails, then Newton's method on the logarithm of erfc, which is nearly a parabola.
__GPUBMC_LAZY double __gpubmc_erfcinv(double y) {
  const double tail = fmin(y, 2 - y);
  double x = sqrt(-log(tail * (2 - tail)));
  for (int step = 0; step < 6; ++step) x += log(erfc(x) / tail) * erfc(x) * exp(x * x) * 0.88622692545275801;
  return copysign(tail == 0 ? __builtin_inf() : x, 1 - y);
}

#define __GPUBMC_SPECIAL(name, parameters, value)        \
  __GPUBMC_LAZY double name parameters { return value; } \
  __GPUBMC_LAZY float name##f parameters { return value; }
__GPUBMC_SPECIAL(erfcinv, (double y), __gpubmc_erfcinv(y))
__GPUBMC_SPECIAL(erfinv, (double y), fabs(y) < 1e-6 ? y * 0.88622692545275801 : __gpubmc_erfcinv(1 - y))
__GPUBMC_SPECIAL(erfcx, (double x),
                 x < 25 ? exp(x * x) * erfc(x) : (1 - (0.5 - 0.75 / (x * x)) / (x * x)) * 0.56418958354775629 / x)
__GPUBMC_SPECIAL(normcdf, (double x), erfc(x * -0.70710678118654752) / 2)
__GPUBMC_SPECIAL(normcdfinv, (double p), -1.4142135623730950 * __gpubmc_erfcinv(2 * p))
__GPUBMC_SPECIAL(rhypot, (double x, double y), 1 / hypot(x, y))
__GPUBMC_SPECIAL(norm3d, (double x, double y, double z), hypot(hypot(x, y), z))
__GPUBMC_SPECIAL(rnorm3d, (double x, double y, double z), 1 / norm3d(x, y, z))
__GPUBMC_SPECIAL(norm4d, (double x, double y, double z, double w), hypot(hypot(x, y), hypot(z, w)))
__GPUBMC_SPECIAL(rnorm4d, (double x, double y, double z, double w), 1 / norm4d(x, y, z, w))
__GPUBMC_LAZY void sincospi(double x, double* sine, double* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
__GPUBMC_LAZY void sincospif(float x, float* sine, float* cosine) { *sine = sinpi(x), *cosine = cospi(x); }

__GPUBMC_ROUNDED(rz)
__GPUBMC_ROUNDED(ru)
__GPUBMC_ROUNDED(rd)

// Lane `at` of a word that holds several of type T.
template <class T>
__device__ int __gpubmc_part(unsigned word, int at) {
  return T(word >> 8 * sizeof(T) * at);
}
template <class T>
__device__ int __gpubmc_saturated(int x) {
  const int low = __is_signed(T) ? -(1 << (8 * sizeof(T) - 1)) : 0;
  return min(max(x, low), low + (1 << 8 * sizeof(T)) - 1);
}
template <class T, class Operation>
__device__ unsigned __gpubmc_lanewise(unsigned a, unsigned b, Operation operation) {
  unsigned result = 0;
  for (int at = 0; at < 4 / sizeof(T); ++at)
    result |= (operation(__gpubmc_part<T>(a, at), __gpubmc_part<T>(b, at)) & ~0u >> (32 - 8 * sizeof(T)))
              << 8 * sizeof(T) * at;
  return result;
}
template <class A, class B>
__device__ int __gpubmc_dot(unsigned a, unsigned b, int sum) {
  for (int at = 0; at < 4 / sizeof(A); ++at) sum += __gpubmc_part<A>(a, at) * __gpubmc_part<B>(b, at);
  return sum;
}

#define __GPUBMC_SIMD_OF(name, T, value)                                      \
  template <class Lane = T>                                                   \
  __device__ unsigned name(unsigned a, unsigned b = 0) {                      \
    return __gpubmc_lanewise<Lane>(a, b, [](int x, int y) { return value; }); \
  }
#define __GPUBMC_SIMD(name, sign, value) \
  __GPUBMC_SIMD_OF(__v##name##2, sign short, value) __GPUBMC_SIMD_OF(__v##name##4, sign char, value)
#define __GPUBMC_SIMD_PAIR(name, value) __GPUBMC_SIMD(name##s, signed, value) __GPUBMC_SIMD(name##u, unsigned, value)
#define __GPUBMC_SIMD_ORDER(name, symbol) \
  __GPUBMC_SIMD_PAIR(cmp##name, -(x symbol y)) __GPUBMC_SIMD_PAIR(set##name, x symbol y)
// clang-format off
__GPUBMC_SIMD(add, signed, x + y) __GPUBMC_SIMD(sub, signed, x - y) __GPUBMC_SIMD(neg, signed, -x) __GPUBMC_SIMD(abs, signed, abs(x))
__GPUBMC_SIMD(addss, signed, __gpubmc_saturated<Lane>(x + y)) __GPUBMC_SIMD(addus, unsigned, __gpubmc_saturated<Lane>(x + y))
__GPUBMC_SIMD(subss, signed, __gpubmc_saturated<Lane>(x - y)) __GPUBMC_SIMD(subus, unsigned, __gpubmc_saturated<Lane>(x - y))
__GPUBMC_SIMD(negss, signed, __gpubmc_saturated<Lane>(-x))    __GPUBMC_SIMD(absss, signed, __gpubmc_saturated<Lane>(abs(x)))
__GPUBMC_SIMD(cmpeq, signed, -(x == y)) __GPUBMC_SIMD(cmpne, signed, -(x != y)) __GPUBMC_SIMD(seteq, signed, x == y) __GPUBMC_SIMD(setne, signed, x != y)
__GPUBMC_SIMD(haddu, unsigned, (x + y) >> 1) __GPUBMC_SIMD_PAIR(avg, (x + y + (x + y >= 0)) >> 1)
__GPUBMC_SIMD_PAIR(max, max(x, y)) __GPUBMC_SIMD_PAIR(min, min(x, y)) __GPUBMC_SIMD_PAIR(absdiff, abs(x - y))
__GPUBMC_SIMD_ORDER(lt, <) __GPUBMC_SIMD_ORDER(le, <=) __GPUBMC_SIMD_ORDER(gt, >) __GPUBMC_SIMD_ORDER(ge, >=)
    // clang-format on
    __GPUBMC_LAZY unsigned __vsads2(unsigned a, unsigned b) {
  return __gpubmc_dot<unsigned short, char>(__vabsdiffs2(a, b), 0x0101, 0);
}
__GPUBMC_LAZY unsigned __vsadu2(unsigned a, unsigned b) {
  return __gpubmc_dot<unsigned short, char>(__vabsdiffu2(a, b), 0x0101, 0);
}
__GPUBMC_LAZY unsigned __vsads4(unsigned a, unsigned b) {
  return __gpubmc_dot<unsigned char, char>(__vabsdiffs4(a, b), 0x01010101, 0);
}
__GPUBMC_LAZY unsigned __vsadu4(unsigned a, unsigned b) {
  return __gpubmc_dot<unsigned char, char>(__vabsdiffu4(a, b), 0x01010101, 0);
}

#define __GPUBMC_DOT_PRODUCTS(sign, Shorts, Chars)                                                                  \
  __GPUBMC_LAZY sign __dp4a(sign a, sign b, sign sum) { return __gpubmc_dot<sign char, sign char>(a, b, sum); }     \
  __GPUBMC_LAZY sign __dp2a_lo(sign a, sign b, sign sum) { return __gpubmc_dot<sign short, sign char>(a, b, sum); } \
  __GPUBMC_LAZY sign __dp2a_hi(sign a, sign b, sign sum) { return __dp2a_lo(a, b >> 16, sum); }                     \
  __GPUBMC_LAZY sign __dp4a(Chars a, Chars b, sign sum) {                                                           \
    return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                                                     \
  }                                                                                                                 \
  __GPUBMC_LAZY sign __dp2a_lo(Shorts a, Chars b, sign sum) { return sum + a.x * b.x + a.y * b.y; }                 \
  __GPUBMC_LAZY sign __dp2a_hi(Shorts a, Chars b, sign sum) { return sum + a.x * b.z + a.y * b.w; }
__GPUBMC_DOT_PRODUCTS(signed, short2, char4)
__GPUBMC_DOT_PRODUCTS(unsigned, ushort2, uchar4)

// The position of the `offset`-th set bit from `base` on, downwards if `offset` is negative; all ones if there is none.
__GPUBMC_LAZY unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  for (unsigned at = base, left = abs(offset); at < 32; at += offset > 0 ? 1 : -1) {
    if (mask >> at & 1 && --left == 0) return at;
  }
  return ~0u;
}

// Each lane is updated by itself.
#define __GPUBMC_VECTOR_ATOMICS(add)                                                 \
  __GPUBMC_LAZY float2 add(float2* to, float2 v) {                                   \
    to = __gpubmc_operand<__GPUBMC_IN_GLOBAL>(to);                                   \
    return {add(&to->x, v.x), add(&to->y, v.y)};                                     \
  }                                                                                  \
  __GPUBMC_LAZY float4 add(float4* to, float4 v) {                                   \
    to = __gpubmc_operand<__GPUBMC_IN_GLOBAL>(to);                                   \
    return {add(&to->x, v.x), add(&to->y, v.y), add(&to->z, v.z), add(&to->w, v.w)}; \
  }
__GPUBMC_VECTOR_ATOMICS(atomicAdd)
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
__GPUBMC_VECTOR_ATOMICS(atomicAdd_block)
__GPUBMC_VECTOR_ATOMICS(atomicAdd_system)
#endif

// The compiler's own scoped atomics, since CUDA 12.8.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD = __GPUBMC_THREAD,
  __NV_THREAD_SCOPE_BLOCK = __GPUBMC_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER = __GPUBMC_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE = __GPUBMC_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM = __GPUBMC_SYSTEM
};
#define __GPUBMC_NV_UPDATE(name, update)                                                         \
  template <class T, class U>                                                                    \
  __device__ T __nv_atomic_##name(T* address, U value, int order, int scope = __GPUBMC_SYSTEM) { \
    return __gpubmc_update(address, T(value), update, order, scope);                             \
  }
#define __GPUBMC_NV_UPDATES(name, update) __GPUBMC_NV_UPDATE(name, update) __GPUBMC_NV_UPDATE(fetch_##name, update)
__GPUBMC_NV_UPDATE(exchange_n, __GPUBMC_EXCHANGE)
__GPUBMC_NV_UPDATES(add, __GPUBMC_ADD)
__GPUBMC_NV_UPDATES(sub, __GPUBMC_SUB)
__GPUBMC_NV_UPDATES(and, __GPUBMC_AND)
__GPUBMC_NV_UPDATES(or, __GPUBMC_OR)
__GPUBMC_NV_UPDATES(xor, __GPUBMC_XOR)
__GPUBMC_NV_UPDATES(min, __is_signed(T) ? __GPUBMC_MIN : __GPUBMC_UNSIGNED_MIN)
__GPUBMC_NV_UPDATES(max, __is_signed(T) ? __GPUBMC_MAX : __GPUBMC_UNSIGNED_MAX)
template <class T>
__device__ T __nv_atomic_load_n(const T* address, int order, int scope = __GPUBMC_SYSTEM) {
  return __gpubmc_load<T>(address, order, scope);
}
template <class T, class U>
__device__ void __nv_atomic_store_n(T* address, U value, int order, int scope = __GPUBMC_SYSTEM) {
  __gpubmc_store(address, T(value), order, scope);
}
template <class T, class U>
__device__ bool __nv_atomic_compare_exchange_n(T* address, T* expected, U desired, bool weak, int order,
                                               int failure_order, int scope = __GPUBMC_SYSTEM) {
  return __gpubmc_compare_exchange(address, expected, T(desired), weak, order, failure_order, scope);
}
__GPUBMC_LAZY void __nv_atomic_thread_fence(int order, int scope = __GPUBMC_SYSTEM) {
  __gpubmc_fence(order, scope, __GPUBMC_ALL_SPACES);
}

// Hopper's instructions for dynamic programming. `_relu` raises a result to 0, and `b` also says whether `a` was
// chosen.
#define __GPUBMC_DPX(extreme, symbol, type, T, Lane)                                         \
  __GPUBMC_LAZY T __gpubmc_##extreme##type(T a, T b) {                                       \
    if (sizeof(Lane) == 4) return extreme(a, b);                                             \
    return __gpubmc_lanewise<Lane>(a, b, [](int x, int y) { return extreme(x, y); });        \
  }                                                                                          \
  __GPUBMC_LAZY T __vi##extreme##3##type(T a, T b, T c) {                                    \
    return __gpubmc_##extreme##type(__gpubmc_##extreme##type(a, b), c);                      \
  }                                                                                          \
  __GPUBMC_LAZY T __viadd##extreme##type(T a, T b, T c) {                                    \
    return __gpubmc_##extreme##type(sizeof(Lane) == 4 ? unsigned(a) + b : __vadd2(a, b), c); \
  }                                                                                          \
  __GPUBMC_LAZY T __vib##extreme##type(T a, T b, bool* high, bool* low = nullptr) {          \
    *high = (Lane)(a >> (32 - 8 * sizeof(Lane))) symbol(Lane)(b >> (32 - 8 * sizeof(Lane))); \
    if (sizeof(Lane) == 2) *low = (Lane)a symbol(Lane) b;                                    \
    return __gpubmc_##extreme##type(a, b);                                                   \
  }
#define __GPUBMC_DPX_RELU(extreme, type, T)                        \
  __GPUBMC_LAZY T __vi##extreme##type##_relu(T a, T b) {           \
    return __gpubmc_max##type(__gpubmc_##extreme##type(a, b), 0);  \
  }                                                                \
  __GPUBMC_LAZY T __vi##extreme##3##type##_relu(T a, T b, T c) {   \
    return __gpubmc_max##type(__vi##extreme##3##type(a, b, c), 0); \
  }                                                                \
  __GPUBMC_LAZY T __viadd##extreme##type##_relu(T a, T b, T c) {   \
    return __gpubmc_max##type(__viadd##extreme##type(a, b, c), 0); \
  }
#define __GPUBMC_DPX_FAMILY(extreme, symbol)                      \
  __GPUBMC_DPX(extreme, symbol, _s32, int, int)                   \
  __GPUBMC_DPX(extreme, symbol, _u32, unsigned, unsigned)         \
  __GPUBMC_DPX(extreme, symbol, _s16x2, unsigned, short)          \
  __GPUBMC_DPX(extreme, symbol, _u16x2, unsigned, unsigned short) \
  __GPUBMC_DPX_RELU(extreme, _s32, int)                           \
  __GPUBMC_DPX_RELU(extreme, _s16x2, unsigned)
__GPUBMC_DPX_FAMILY(max, >=)
__GPUBMC_DPX_FAMILY(min, <=)

#define __GPUBMC_PAIRED(mode)                                                                          \
  __GPUBMC_LAZY float __fmaf_ieee_##mode(float a, float b, float c) { return __fmaf_##mode(a, b, c); } \
  __GPUBMC_LAZY float2 __fadd2_##mode(float2 a, float2 b) {                                            \
    return {__fadd_##mode(a.x, b.x), __fadd_##mode(a.y, b.y)};                                         \
  }                                                                                                    \
  __GPUBMC_LAZY float2 __fmul2_##mode(float2 a, float2 b) {                                            \
    return {__fmul_##mode(a.x, b.x), __fmul_##mode(a.y, b.y)};                                         \
  }                                                                                                    \
  __GPUBMC_LAZY float2 __ffma2_##mode(float2 a, float2 b, float2 c) {                                  \
    return {__fmaf_##mode(a.x, b.x, c.x), __fmaf_##mode(a.y, b.y, c.y)};                               \
  }
__GPUBMC_PAIRED(rn)
__GPUBMC_PAIRED(rz)
__GPUBMC_PAIRED(ru)
__GPUBMC_PAIRED(rd)

__GPUBMC_LAZY unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__GPUBMC_LAZY unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__GPUBMC_LAZY unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }
__GPUBMC_LAZY void* __nv_associate_access_property(const void* pointer, unsigned long long) {
  return const_cast<void*>(pointer);
}
__GPUBMC_LAZY void __prof_trigger(int) {}
