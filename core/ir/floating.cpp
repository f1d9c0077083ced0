#include "core/ir/floating.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "core/ir/arithmetic.hpp"

namespace gpubmc {
namespace {

// A 16-bit format.
struct Layout {
  int fraction;
  int bias;
  uint64_t infinity;

  explicit Layout(FloatFormat format)
      : fraction(static_cast<int>(fraction_bits(format))),
        bias((1 << (14 - fraction)) - 1),
        infinity(0x7fff & ~mask_of(fraction_bits(format))) {}
};

template <class Integer>
uint64_t from_integer(Integer value, FloatFormat format) {
  // Straight to float: by way of double it would be rounded twice.
  if (format == FloatFormat::Single) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return from_double(static_cast<double>(value), format);
}

uint64_t to_integer(double value, unsigned width, bool is_signed) {
  if (std::isnan(value)) return 0;
  const unsigned magnitude_bits = is_signed ? width - 1 : width;
  const double limit = std::ldexp(1.0, static_cast<int>(magnitude_bits));
  if (value >= limit) return mask_of(magnitude_bits);
  if (value >= 0) return static_cast<uint64_t>(value);
  return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(std::max(value, -limit))) & mask_of(width) : 0;
}

// Double has more than twice the precision of the narrower formats, so the basic operations round as if done in them.
double compute(FloatOp op, double a, double b, double c) {
  switch (op) {
    case FloatOp::Add: return a + b;
    case FloatOp::Sub: return a - b;
    case FloatOp::Mul: return a * b;
    case FloatOp::Div: return a / b;
    case FloatOp::Rem: return std::fmod(a, b);
    case FloatOp::Fma: return std::fma(a, b, c);
    case FloatOp::Min: return std::fmin(a, b);
    case FloatOp::Max: return std::fmax(a, b);
    case FloatOp::Sqrt: return std::sqrt(a);
    case FloatOp::Floor: return std::floor(a);
    case FloatOp::Ceil: return std::ceil(a);
    case FloatOp::Trunc: return std::trunc(a);
    case FloatOp::Round: return std::round(a);
    case FloatOp::Rint: return std::nearbyint(a);
    case FloatOp::Exp: return std::exp(a);
    case FloatOp::Exp2: return std::exp2(a);
    case FloatOp::Expm1: return std::expm1(a);
    case FloatOp::Log: return std::log(a);
    case FloatOp::Log2: return std::log2(a);
    case FloatOp::Log10: return std::log10(a);
    case FloatOp::Log1p: return std::log1p(a);
    case FloatOp::Pow: return std::pow(a, b);
    case FloatOp::Cbrt: return std::cbrt(a);
    case FloatOp::Hypot: return std::hypot(a, b);
    case FloatOp::Sin: return std::sin(a);
    case FloatOp::Cos: return std::cos(a);
    case FloatOp::Tan: return std::tan(a);
    case FloatOp::Asin: return std::asin(a);
    case FloatOp::Acos: return std::acos(a);
    case FloatOp::Atan: return std::atan(a);
    case FloatOp::Atan2: return std::atan2(a, b);
    case FloatOp::Sinh: return std::sinh(a);
    case FloatOp::Cosh: return std::cosh(a);
    case FloatOp::Tanh: return std::tanh(a);
    case FloatOp::Asinh: return std::asinh(a);
    case FloatOp::Acosh: return std::acosh(a);
    case FloatOp::Atanh: return std::atanh(a);
    case FloatOp::Erf: return std::erf(a);
    case FloatOp::Erfc: return std::erfc(a);
    case FloatOp::Tgamma: return std::tgamma(a);
    case FloatOp::Lgamma: {
      int sign = 0;
      return lgamma_r(a, &sign);
    }
    default: throw std::logic_error("not an arithmetic floating-point operation");
  }
}

}  // namespace

double to_double(uint64_t bits, FloatFormat format) {
  if (format == FloatFormat::Double) return std::bit_cast<double>(bits);
  if (format == FloatFormat::Single) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const Layout layout(format);
  const uint64_t magnitude = bits & 0x7fff;
  const double sign = (bits & 0x8000) != 0 ? -1.0 : 1.0;
  if (magnitude >= layout.infinity) return magnitude == layout.infinity ? sign * HUGE_VAL : std::nan("");
  const int exponent = std::max(static_cast<int>(magnitude >> layout.fraction), 1);
  const uint64_t significand = magnitude - (static_cast<uint64_t>(exponent - 1) << layout.fraction);
  return sign * std::ldexp(static_cast<double>(significand), exponent - layout.bias - layout.fraction);
}

uint64_t from_double(double value, FloatFormat format) {
  if (format == FloatFormat::Double) return std::bit_cast<uint64_t>(value);
  if (format == FloatFormat::Single) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (std::isnan(value)) return 0x7fff;
  const Layout layout(format);
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | layout.infinity;
  const int exponent = value == 0 ? 1 : std::max(std::ilogb(value) + layout.bias, 1);
  const double significand = std::nearbyint(std::ldexp(std::fabs(value), layout.bias + layout.fraction - exponent));
  // A significand that rounds up to the next power of two carries into the exponent by itself.
  const uint64_t magnitude =
      (static_cast<uint64_t>(exponent - 1) << layout.fraction) + static_cast<uint64_t>(significand);
  return sign | std::min(magnitude, layout.infinity);
}

uint64_t evaluate(FloatOperation operation, unsigned width, std::span<const uint64_t> operands) {
  const FloatFormat format = operation.format;
  const auto number = [&](size_t at) { return at < operands.size() ? to_double(operands[at], format) : 0.0; };
  const double a = number(0);
  const double b = number(1);
  switch (operation.op) {
    case FloatOp::Less: return a < b;
    case FloatOp::Equal: return a == b;
    case FloatOp::Unordered: return std::isunordered(a, b);
    case FloatOp::Convert: return from_double(a, operation.target);
    case FloatOp::FromSigned: return from_integer(static_cast<int64_t>(operands[0]), format);
    case FloatOp::FromUnsigned: return from_integer(operands[0], format);
    case FloatOp::ToSigned: return to_integer(a, width, true);
    case FloatOp::ToUnsigned: return to_integer(a, width, false);
    default: break;
  }
  if (operation.op == FloatOp::Fma && format == FloatFormat::Single) {
    return from_double(std::fmaf(static_cast<float>(a), static_cast<float>(b), static_cast<float>(number(2))), format);
  }
  return from_double(compute(operation.op, a, b, number(2)), format);
}

}  // namespace gpubmc
