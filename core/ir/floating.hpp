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
  Add, Sub, Mul, Div, Rem, Fma, Min, Max, Sqrt,
  Floor, Ceil, Trunc, Round, Rint,
  Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Pow, Cbrt, Hypot,
  Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc, Tgamma, Lgamma,
};
// clang-format on

struct FloatOperation {
  FloatOp op = FloatOp::Add;
  FloatFormat format = FloatFormat::Single;
  FloatFormat target = FloatFormat::Single;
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
uint64_t from_double(double value, FloatFormat format);  // to nearest, ties to even

// `width` is the result's.
uint64_t evaluate(FloatOperation operation, unsigned width, std::span<const uint64_t> operands);

}  // namespace gpubmc
