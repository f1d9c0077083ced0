// Floating-point operations on bit patterns. Negation, absolute value and copysign are integer operations in Code.
#pragma once

#include <cstdint>
#include <span>

namespace gpubmc {

enum class FloatFormat : uint8_t { Half, BFloat, Single, Double };

// clang-format off
enum class FloatOp : uint8_t {
  Less, Equal, Unordered,    // 1-bit results; Less and Equal are false on a NaN
  Convert,                   // from `format` to `target`
  FromSigned, FromUnsigned,  // a 64-bit integer to `format`
  ToSigned, ToUnsigned,      // towards zero, saturating at the result's width; a NaN gives 0
  Add, Sub, Mul, Div, Fma, Sqrt,
  Rem, Remainder,            // of the quotient cut towards zero, and rounded to the nearest
  Min, Max,                  // a NaN yields to a number, and -0 is less than +0
  Ldexp,                     // the exponent is a whole number in the same format
  Floor, Ceil, Trunc, Round, Rint,
  // From here on the result is that of this machine's C library, and its last digits are not a GPU's.
  Rsqrt, SinPi, CosPi, TanPi,
  Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Pow, Cbrt, Hypot,
  Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc, Tgamma, Lgamma,
};
// clang-format on

// Of the conversions to floating point and of Add to Sqrt.
enum class Rounding : uint8_t { NearestEven, TowardsZero, Up, Down };

struct FloatOperation {
  FloatOp op = FloatOp::Add;
  FloatFormat format = FloatFormat::Single;
  FloatFormat target = FloatFormat::Single;
  Rounding rounding = Rounding::NearestEven;
};

constexpr unsigned width_of(FloatFormat format) {
  if (format == FloatFormat::Double) return 64;
  return format == FloatFormat::Single ? 32 : 16;
}

constexpr unsigned fraction_bits(FloatFormat format) {
  switch (format) {
    case FloatFormat::Half: return 10;
    case FloatFormat::BFloat: return 7;
    case FloatFormat::Single: return 23;
    case FloatFormat::Double: break;
  }
  return 52;
}

double to_double(uint64_t bits, FloatFormat format);
// A NaN narrower than a double has all its bits set but the sign, as on NVIDIA's GPUs.
uint64_t from_double(double value, FloatFormat format, Rounding rounding = Rounding::NearestEven);

// `width` is the result's.
uint64_t evaluate(FloatOperation operation, unsigned width, std::span<const uint64_t> operands);

}  // namespace gpubmc
