// A 16-bit floating-point type of CUDA's and its pair, with all their functions. It is read once for each such type:
//   __ONE     the class, and __PAIR the pair
//   __REAL    the compiler's own type of that format
//   __RAW     the struct of its bits, and __RAW2 the pair's
//   __NAMED(before, after)  a name with the type's word between the two parts
// Arithmetic is done in a type so wide that rounding its result gives what rounding the exact one would.
#pragma clang system_header

#define __BOTH       \
  template <int = 0> \
  __GPUBMC_INLINE

struct __align__(2) __RAW {
  unsigned short x;
};
struct __align__(4) __RAW2 {
  unsigned short x, y;
};

struct __align__(2) __ONE {
  __ONE() = default;
  template <class T, char = sizeof(char[__is_arithmetic(T) || __is_same(T, __REAL) ? 1 : -1])>
  __GPUBMC_INLINE constexpr __ONE(T value) : __value((__REAL)value) {}
  template <class T, class = decltype(T::__value)>
  __GPUBMC_INLINE explicit __ONE(T other) : __value((float)other) {}
  __GPUBMC_INLINE constexpr __ONE(__RAW raw) : __value(__builtin_bit_cast(__REAL, raw.x)) {}
  __GPUBMC_INLINE operator float() const { return __value; }
  __GPUBMC_INLINE operator float() const volatile { return __value; }
  // These saturate, where a conversion by way of float would wrap. For the wider integers the two agree.
  template <class T, char = sizeof(char[__is_integral(T) && !__is_same(T, bool) && sizeof(T) < 4 ? 1 : -1])>
  __GPUBMC_INLINE operator T() const {
    return __GPUBMC_TO_INTEGER(T, (float)__value);
  }
  __GPUBMC_INLINE operator __RAW() const { return {__builtin_bit_cast(unsigned short, __value)}; }
  template <int = 0>
  __GPUBMC_INLINE __ONE(const volatile __ONE& other) : __value(other.__value) {}
  template <int = 0>
  __GPUBMC_INLINE void operator=(const __ONE& other) volatile {
    __value = other.__value;
  }

  // libcu++ reaches the bits by this name.
  __declspec(property(get = __bits, put = __set_bits)) unsigned short __x;
  __GPUBMC_INLINE constexpr unsigned short __bits() const { return __builtin_bit_cast(unsigned short, __value); }
  __GPUBMC_INLINE constexpr void __set_bits(unsigned short bits) { __value = __builtin_bit_cast(__REAL, bits); }

  __REAL __value;
};

struct __align__(4) __PAIR {
  __PAIR() = default;
  __GPUBMC_INLINE constexpr __PAIR(const __ONE& x, const __ONE& y) : x(x), y(y) {}
  __GPUBMC_INLINE __PAIR(__RAW2 raw) : x(__RAW{raw.x}), y(__RAW{raw.y}) {}
  __GPUBMC_INLINE operator __RAW2() const { return {__RAW(x).x, __RAW(y).x}; }

  __ONE x, y;
};

__BOTH __PAIR __NAMED(make_, 2)(__ONE x, __ONE y) { return {x, y}; }
__BOTH __ONE __NAMED(__float2, )(float x) { return x; }
__BOTH __ONE __NAMED(__double2, )(double x) { return x; }
__BOTH float __NAMED(__, 2float)(__ONE x) { return x; }
__BOTH __PAIR __NAMED(__float2, 2_rn)(float x) { return {x, x}; }
__BOTH __PAIR __NAMED(__floats2, 2_rn)(float x, float y) { return {x, y}; }
__BOTH __PAIR __NAMED(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
__BOTH float2 __NAMED(__, 22float2)(__PAIR v) { return {v.x, v.y}; }
__BOTH __PAIR __NAMED(__halves2, 2)(__ONE x, __ONE y) { return {x, y}; }
__BOTH __ONE __NAMED(__low2, )(__PAIR v) { return v.x; }
__BOTH __ONE __NAMED(__high2, )(__PAIR v) { return v.y; }
__BOTH __PAIR __NAMED(__low2, 2)(__PAIR v) { return {v.x, v.x}; }
__BOTH __PAIR __NAMED(__high2, 2)(__PAIR v) { return {v.y, v.y}; }
__BOTH __PAIR __NAMED(__lows2, 2)(__PAIR a, __PAIR b) { return {a.x, b.x}; }
__BOTH __PAIR __NAMED(__highs2, 2)(__PAIR a, __PAIR b) { return {a.y, b.y}; }
__BOTH __PAIR __lowhigh2highlow(__PAIR v) { return {v.y, v.x}; }
__BOTH float __low2float(__PAIR v) { return v.x; }
__BOTH float __high2float(__PAIR v) { return v.y; }
__BOTH short __NAMED(__, _as_short)(__ONE x) { return __RAW(x).x; }
__BOTH unsigned short __NAMED(__, _as_ushort)(__ONE x) { return __RAW(x).x; }
__BOTH __ONE __NAMED(__short_as_, )(short bits) { return __RAW{(unsigned short)bits}; }
__BOTH __ONE __NAMED(__ushort_as_, )(unsigned short bits) { return __RAW{bits}; }

#define __GPUBMC_ROUND_TO_NARROW(T, name, mode) \
  __BOTH __ONE __NAMED(__##name##2, _##mode)(T x) { return __gpubmc_round<__REAL>(x, __is_signed(T), __gpubmc_##mode); }
#define __GPUBMC_TO_NARROW(T, name)     \
  __GPUBMC_ROUND_TO_NARROW(T, name, rn) \
  __GPUBMC_ROUND_TO_NARROW(T, name, rz) \
  __GPUBMC_ROUND_TO_NARROW(T, name, ru) \
  __GPUBMC_ROUND_TO_NARROW(T, name, rd)
#define __GPUBMC_NARROW_INTEGER(T, name)                                                              \
  __GPUBMC_TO_NARROW(T, name)                                                                         \
  __BOTH T __NAMED(__, 2##name##_rn)(__ONE x) { return __GPUBMC_TO_INTEGER(T, __builtin_rintf(x)); }  \
  __BOTH T __NAMED(__, 2##name##_ru)(__ONE x) { return __GPUBMC_TO_INTEGER(T, __builtin_ceilf(x)); }  \
  __BOTH T __NAMED(__, 2##name##_rd)(__ONE x) { return __GPUBMC_TO_INTEGER(T, __builtin_floorf(x)); } \
  __BOTH T __NAMED(__, 2##name##_rz)(__ONE x) { return __GPUBMC_TO_INTEGER(T, (float)x); }
__BOTH signed char __NAMED(__, 2char_rz)(__ONE x) { return __GPUBMC_TO_INTEGER(signed char, (float)x); }
__BOTH unsigned char __NAMED(__, 2uchar_rz)(__ONE x) { return __GPUBMC_TO_INTEGER(unsigned char, (float)x); }
__GPUBMC_TO_NARROW(float, float)
__GPUBMC_NARROW_INTEGER(short, short)
__GPUBMC_NARROW_INTEGER(unsigned short, ushort)
__GPUBMC_NARROW_INTEGER(int, int)
__GPUBMC_NARROW_INTEGER(unsigned, uint)
__GPUBMC_NARROW_INTEGER(long long, ll)
__GPUBMC_NARROW_INTEGER(unsigned long long, ull)

__BOTH __ONE __gpubmc_unit(__ONE x) { return __builtin_fminf(__builtin_fmaxf(x, 0), 1); }

#define __GPUBMC_NARROW_BINARY(name, suffix, value)      \
  __BOTH __ONE name##suffix(__ONE first, __ONE second) { \
    const float a = first, b = second;                   \
    return value;                                        \
  }                                                      \
  __BOTH __PAIR name##2##suffix(__PAIR a, __PAIR b) { return {name##suffix(a.x, b.x), name##suffix(a.y, b.y)}; }
#define __GPUBMC_NARROW_OPERATOR(T, symbol, function)                         \
  __BOTH T operator symbol(const T& a, const T& b) { return function(a, b); } \
  __BOTH T& operator symbol##=(T & a, const T & b) { return a = function(a, b); }
#define __GPUBMC_NARROW_ARITHMETIC(name, symbol)                       \
  __GPUBMC_NARROW_BINARY(name, , a symbol b)                           \
  __GPUBMC_NARROW_BINARY(name, _rn, a symbol b)                        \
  __GPUBMC_NARROW_BINARY(name, _sat, __gpubmc_unit(__ONE(a symbol b))) \
  __GPUBMC_NARROW_OPERATOR(__ONE, symbol, name)                        \
  __GPUBMC_NARROW_OPERATOR(__PAIR, symbol, name##2)
__GPUBMC_NARROW_ARITHMETIC(__hadd, +)
__GPUBMC_NARROW_ARITHMETIC(__hsub, -)
__GPUBMC_NARROW_ARITHMETIC(__hmul, *)
__GPUBMC_NARROW_ARITHMETIC(__hdiv, /)
__GPUBMC_NARROW_BINARY(__hmax, , __builtin_fmaxf(a, b))
__GPUBMC_NARROW_BINARY(__hmin, , __builtin_fminf(a, b))
__GPUBMC_NARROW_BINARY(__hmax, _nan, __builtin_isunordered(a, b) ? a + b : __builtin_fmaxf(a, b))
__GPUBMC_NARROW_BINARY(__hmin, _nan, __builtin_isunordered(a, b) ? a + b : __builtin_fminf(a, b))
__BOTH __PAIR __h2div(__PAIR a, __PAIR b) { return a / b; }

#define __GPUBMC_NARROW_FMA(suffix, value)                                      \
  __BOTH __ONE __hfma##suffix(__ONE a, __ONE b, __ONE c) {                      \
    const __ONE x = __builtin_elementwise_fma(a.__value, b.__value, c.__value); \
    return value;                                                               \
  }                                                                             \
  __BOTH __PAIR __hfma2##suffix(__PAIR a, __PAIR b, __PAIR c) {                 \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};      \
  }
__GPUBMC_NARROW_FMA(, x)
__GPUBMC_NARROW_FMA(_sat, __gpubmc_unit(x))
__GPUBMC_NARROW_FMA(_relu, __hmax_nan(x, __ONE(0)))

#define __GPUBMC_NARROW_UNARY(name, paired, value) \
  __BOTH __ONE name(__ONE narrow) {                \
    const float x = narrow;                        \
    return value;                                  \
  }                                                \
  __BOTH __PAIR paired(__PAIR v) { return {name(v.x), name(v.y)}; }
#define __GPUBMC_NARROW_MATHS(name) __GPUBMC_NARROW_UNARY(h##name, h2##name, __builtin_##name##f(x))
// clang-format off
__GPUBMC_NARROW_MATHS(sqrt) __GPUBMC_NARROW_MATHS(floor) __GPUBMC_NARROW_MATHS(ceil) __GPUBMC_NARROW_MATHS(trunc)
__GPUBMC_NARROW_MATHS(rint) __GPUBMC_NARROW_MATHS(exp)   __GPUBMC_NARROW_MATHS(exp2) __GPUBMC_NARROW_MATHS(exp10)
__GPUBMC_NARROW_MATHS(log)  __GPUBMC_NARROW_MATHS(log2)  __GPUBMC_NARROW_MATHS(log10)
__GPUBMC_NARROW_MATHS(sin)  __GPUBMC_NARROW_MATHS(cos)   __GPUBMC_NARROW_MATHS(tanh)
    // clang-format on
    __GPUBMC_NARROW_UNARY(hrcp, h2rcp, 1 / x) __GPUBMC_NARROW_UNARY(hrsqrt, h2rsqrt, 1 / __builtin_sqrtf(x))
        __GPUBMC_NARROW_UNARY(__hneg, __hneg2, -x)
            __GPUBMC_NARROW_UNARY(__habs, __habs2, __builtin_fabsf(x)) __BOTH __ONE
            operator-(const __ONE& x) {
  return __hneg(x);
}
__BOTH __PAIR operator-(const __PAIR& v) { return __hneg2(v); }
__BOTH __ONE operator+(const __ONE& x) { return x; }
__BOTH __PAIR operator+(const __PAIR& v) { return v; }
__BOTH __ONE& operator++(__ONE& x) { return x += __ONE(1); }
__BOTH __ONE& operator--(__ONE& x) { return x -= __ONE(1); }
__BOTH __ONE operator++(__ONE& x, int) {
  const __ONE old = x;
  return ++x, old;
}
__BOTH __ONE operator--(__ONE& x, int) {
  const __ONE old = x;
  return --x, old;
}

__BOTH bool __hisnan(__ONE x) { return __builtin_isnan((float)x); }
__BOTH __PAIR __hisnan2(__PAIR v) { return {__hisnan(v.x), __hisnan(v.y)}; }
__BOTH int __hisinf(__ONE x) { return ((float)x == __builtin_inff()) - ((float)x == -__builtin_inff()); }

#define __GPUBMC_NARROW_TEST(name, value)                                                               \
  __BOTH bool __h##name(__ONE first, __ONE second) {                                                    \
    const float a = first, b = second;                                                                  \
    return value;                                                                                       \
  }                                                                                                     \
  __BOTH __PAIR __h##name##2(__PAIR a, __PAIR b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  __BOTH bool __hb##name##2(__PAIR a, __PAIR b) { return __h##name(a.x, b.x) & __h##name(a.y, b.y); }   \
  __BOTH unsigned __h##name##2_mask(__PAIR a, __PAIR b) {                                               \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;                           \
  }
#define __GPUBMC_NARROW_COMPARISON(name, symbol, as)                                    \
  __GPUBMC_NARROW_TEST(name, (a symbol b) & !__builtin_isunordered(a, b))               \
  __GPUBMC_NARROW_TEST(name##u, (a symbol b) | __builtin_isunordered(a, b))             \
  __BOTH bool operator symbol(const __ONE& a, const __ONE& b) { return __h##as(a, b); } \
  __BOTH bool operator symbol(const __PAIR& a, const __PAIR& b) { return __hb##as##2(a, b); }
__GPUBMC_NARROW_COMPARISON(eq, ==, eq)
__GPUBMC_NARROW_COMPARISON(ne, !=, neu)
__GPUBMC_NARROW_COMPARISON(lt, <, lt)
__GPUBMC_NARROW_COMPARISON(le, <=, le)
__GPUBMC_NARROW_COMPARISON(gt, >, gt)
__GPUBMC_NARROW_COMPARISON(ge, >=, ge)

// Each lane of a pair is updated by itself.
__GPUBMC_LAZY __ONE atomicAdd(__ONE* address, __ONE value) {
  return __gpubmc_update(__GPUBMC_ATOMIC_OPERAND(address), value.__value, __GPUBMC_ADD, __ATOMIC_RELAXED,
                         __GPUBMC_DEVICE);
}
__GPUBMC_LAZY __PAIR atomicAdd(__PAIR* address, __PAIR value) {
  address = __GPUBMC_ATOMIC_OPERAND(address);
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

#undef __BOTH
#undef __ONE
#undef __PAIR
#undef __REAL
#undef __RAW
#undef __RAW2
#undef __NAMED
