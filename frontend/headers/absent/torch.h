// In place of a header of PyTorch's that is not found: what kernels use of it. Tensors and all else that is for the
// host stay undeclared, except in a scan, so the code that uses them is left out.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>
#include <float.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "pybind11.h"

#define TORCH_LIBRARY(name, variable) __GPUBMC_BINDINGS(variable)
#define TORCH_LIBRARY_FRAGMENT(name, variable) __GPUBMC_BINDINGS(variable)
#define TORCH_LIBRARY_IMPL(name, key, variable) __GPUBMC_BINDINGS(variable)

#define C10_HOST __host__
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_RESTRICT __restrict
#define C10_LIKELY(condition) (static_cast<bool>(condition))
#define C10_UNLIKELY(condition) (static_cast<bool>(condition))
#define C10_WARP_SIZE __GPUBMC_WARP_SIZE
// NDEBUG does not switch it off.
#define CUDA_KERNEL_ASSERT(condition) \
  if (!(condition)) {                 \
    __builtin_trap();                 \
  }

#define __GPUBMC_TORCH_OPERATOR(Narrow, symbol)                                                                 \
  __GPUBMC_INLINE Narrow operator symbol(const Narrow& a, const Narrow& b) { return float(a) symbol float(b); } \
  __GPUBMC_INLINE Narrow& operator symbol##=(Narrow & a, const Narrow & b) { return a = a symbol b; }           \
  __GPUBMC_INLINE float& operator symbol##=(float& a, const Narrow & b) { return a symbol## = float(b); }       \
  __GPUBMC_TORCH_MIXED(Narrow, symbol, float, float, float)                                                     \
  __GPUBMC_TORCH_MIXED(Narrow, symbol, double, double, double)                                                  \
  __GPUBMC_TORCH_MIXED(Narrow, symbol, int, Narrow, Narrow)                                                     \
  __GPUBMC_TORCH_MIXED(Narrow, symbol, int64_t, Narrow, Narrow)
#define __GPUBMC_TORCH_MIXED(Narrow, symbol, Other, Common, Result)                                \
  __GPUBMC_INLINE Result operator symbol(Narrow a, Other b) { return Common(a) symbol Common(b); } \
  __GPUBMC_INLINE Result operator symbol(Other a, Narrow b) { return Common(a) symbol Common(b); }
#define __GPUBMC_TORCH_NARROW(Narrow, Native, Real)                                               \
  struct alignas(2) Narrow {                                                                      \
    unsigned short x;                                                                             \
    Narrow() = default;                                                                           \
    __GPUBMC_INLINE Narrow(float value) : x(__builtin_bit_cast(unsigned short, Real(value))) {}   \
    __GPUBMC_INLINE operator float() const { return __builtin_bit_cast(Real, x); }                \
    __GPUBMC_INLINE Narrow(const Native& value) : x(__builtin_bit_cast(unsigned short, value)) {} \
    __GPUBMC_INLINE operator Native() const { return __builtin_bit_cast(Native, x); }             \
  };                                                                                              \
  __GPUBMC_INLINE Narrow operator-(const Narrow& a) { return -float(a); }                         \
  __GPUBMC_TORCH_OPERATOR(Narrow, +)                                                              \
  __GPUBMC_TORCH_OPERATOR(Narrow, -)                                                              \
  __GPUBMC_TORCH_OPERATOR(Narrow, *)                                                              \
  __GPUBMC_TORCH_OPERATOR(Narrow, /)

namespace c10 {
__GPUBMC_TORCH_NARROW(Half, __half, _Float16)
__GPUBMC_TORCH_NARROW(BFloat16, __nv_bfloat16, __bf16)
}  // namespace c10

// Without these the primary template would answer, with zeros.
#define __GPUBMC_TORCH_LIMITS(Narrow, precision, least, most, step, infinite)                               \
  template <>                                                                                               \
  class std::numeric_limits<Narrow> {                                                                       \
    static constexpr Narrow of(unsigned short bits) { return __builtin_bit_cast(Narrow, bits); }            \
                                                                                                            \
   public:                                                                                                  \
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false, has_infinity = true, \
                          has_quiet_NaN = true;                                                             \
    static constexpr int digits = precision;                                                                \
    static constexpr Narrow min() { return of(least); }                                                     \
    static constexpr Narrow max() { return of(most); }                                                      \
    static constexpr Narrow lowest() { return of(0x8000 | most); }                                          \
    static constexpr Narrow epsilon() { return of(step); }                                                  \
    static constexpr Narrow infinity() { return of(infinite); }                                             \
    static constexpr Narrow quiet_NaN() { return of(infinite | 1 << (precision - 2)); }                     \
  };
__GPUBMC_TORCH_LIMITS(c10::Half, 11, 0x0400, 0x7bff, 0x1400, 0x7c00)
__GPUBMC_TORCH_LIMITS(c10::BFloat16, 8, 0x0080, 0x7f7f, 0x3c00, 0x7f80)

namespace at {
using namespace c10;

template <class T>
using opmath_type = std::conditional_t<std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>, float, T>;
template <class T, bool IsCuda>
using acc_type = std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int64_t,
                                    std::conditional_t<!IsCuda && std::is_same_v<T, float>, double, opmath_type<T>>>;

template <class T>
struct DefaultPtrTraits {
  typedef T* PtrType;
};
template <class T>
struct RestrictPtrTraits {
  typedef T* __restrict__ PtrType;
};

// What the two kinds of accessor share. `Extents` is an array of N indices, or a pointer into one.
template <class T, size_t N, template <class> class Traits, class Index, class Extents>
struct __gpubmc_accessor;

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor : __gpubmc_accessor<T, N, Traits, Index, const Index*> {};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor : __gpubmc_accessor<T, N, Traits, Index, Index[N]> {};

template <class T, size_t N, template <class> class Traits, class Index, class Extents>
struct __gpubmc_accessor {
  typename Traits<T>::PtrType data_;
  Extents sizes_, strides_;

  __GPUBMC_INLINE T* data() const { return data_; }
  __GPUBMC_INLINE Index size(Index axis) const { return sizes_[axis]; }
  __GPUBMC_INLINE Index stride(Index axis) const { return strides_[axis]; }
  __GPUBMC_INLINE decltype(auto) operator[](Index at) const {
    if constexpr (N == 1) {
      return data_[strides_[0] * at];
    } else {
      return TensorAccessor<T, N - 1, Traits, Index>{{data_ + strides_[0] * at, sizes_ + 1, strides_ + 1}};
    }
  }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
}  // namespace at

namespace torch {
using namespace at;
}

#ifdef __GPUBMC_TORCH_HOST
#include "torch_host.h"
#endif
