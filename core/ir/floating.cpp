#include "core/ir/floating.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <numbers>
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

// Volatile operands and results keep the compiler from moving the computation out from between the changes of mode.
template <class Compute, class... Operands>
auto rounded(Rounding rounding, Compute compute, Operands... operands) {
  if (rounding == Rounding::NearestEven) return compute(operands...);
  std::fesetround(std::array{FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}[static_cast<size_t>(rounding)]);
  const volatile auto result = compute([](auto operand) {
    const volatile auto copy = operand;
    return copy;
  }(operands)...);
  std::fesetround(FE_TONEAREST);
  return result;
}

// For a result that may lie very near a tie. Rounded to odd in a double, it rounds to a narrower format as if exact.
template <class Compute, class... Operands>
uint64_t rounded_once(FloatOperation operation, Compute compute, Operands... operands) {
  const FloatFormat format = operation.format;
  double value = rounded(operation.rounding, compute, operands...);
  if (format != FloatFormat::Double && operation.rounding == Rounding::NearestEven) {
    const double below = rounded(Rounding::Down, compute, operands...);
    const double above = rounded(Rounding::Up, compute, operands...);
    if (below < above) value = (std::bit_cast<uint64_t>(below) & 1) != 0 ? below : above;
  }
  return from_double(value, format, operation.rounding);
}

uint64_t to_integer(double value, unsigned width, bool is_signed) {
  if (std::isnan(value)) return 0;
  const unsigned magnitude_bits = is_signed ? width - 1 : width;
  const double limit = std::ldexp(1.0, static_cast<int>(magnitude_bits));
  if (value >= limit) return mask_of(magnitude_bits);
  if (value >= 0) return static_cast<uint64_t>(value);
  return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(std::max(value, -limit))) & mask_of(width) : 0;
}

double extreme(bool is_max, double a, double b) {
  if (std::isunordered(a, b)) return std::isnan(a) ? b : a;
  const bool first_is_less = a < b || (a == b && std::signbit(a));
  return first_is_less == is_max ? b : a;
}

// The argument is reduced before it meets pi, so the results at multiples of a half are exact.
double sin_pi(double x) {
  const double turn = std::remainder(x, 2);
  const double size = std::min(std::fabs(turn), 1 - std::fabs(turn));
  return std::copysign(std::sin(std::numbers::pi * size), size == 0 ? x : turn);
}

double cos_pi(double x) { return sin_pi(0.5 - std::fabs(std::remainder(x, 2))); }

double scaled(double x, double exponent) {
  constexpr double kBeyondEveryFormat = 1 << 12;
  if (std::isnan(exponent)) return exponent;
  return std::ldexp(x, static_cast<int>(std::clamp(exponent, -kBeyondEveryFormat, kBeyondEveryFormat)));
}

// Double has more than twice the precision of the narrower formats, so the basic operations round as if done in them.
double compute(FloatOp op, double a, double b) {
  switch (op) {
    case FloatOp::Add: return a + b;
    case FloatOp::Sub: return a - b;
    case FloatOp::Mul: return a * b;
    case FloatOp::Div: return a / b;
    case FloatOp::Rem: return std::fmod(a, b);
    case FloatOp::Remainder: return std::remainder(a, b);
    case FloatOp::Min: return extreme(false, a, b);
    case FloatOp::Max: return extreme(true, a, b);
    case FloatOp::Ldexp: return scaled(a, b);
    case FloatOp::Sqrt: return std::sqrt(a);
    case FloatOp::Floor: return std::floor(a);
    case FloatOp::Ceil: return std::ceil(a);
    case FloatOp::Trunc: return std::trunc(a);
    case FloatOp::Round: return std::round(a);
    case FloatOp::Rint: return std::nearbyint(a);
    case FloatOp::Rsqrt: return 1 / std::sqrt(a);
    case FloatOp::SinPi: return sin_pi(a);
    case FloatOp::CosPi: return cos_pi(a);
    case FloatOp::TanPi: return sin_pi(a) / cos_pi(a);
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

uint64_t from_double(double value, FloatFormat format, Rounding rounding) {
  if (format == FloatFormat::Double) return std::bit_cast<uint64_t>(value);
  if (std::isnan(value)) return mask_of(width_of(format) - 1);
  if (format == FloatFormat::Single) {
    return std::bit_cast<uint32_t>(rounded(rounding, [](double x) { return static_cast<float>(x); }, value));
  }
  const Layout layout(format);
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | layout.infinity;
  const int exponent = value == 0 ? 1 : std::max(std::ilogb(value) + layout.bias, 1);
  const double exact = std::ldexp(std::fabs(value), layout.bias + layout.fraction - exponent);
  const bool is_nearest = rounding == Rounding::NearestEven;
  const bool grows = rounding == (sign != 0 ? Rounding::Down : Rounding::Up);
  const double directed = grows ? std::ceil(exact) : std::floor(exact);
  // A significand that rounds up to the next power of two carries into the exponent by itself.
  const uint64_t magnitude = (static_cast<uint64_t>(exponent - 1) << layout.fraction) +
                             static_cast<uint64_t>(is_nearest ? std::nearbyint(exact) : directed);
  return sign | std::min(magnitude, is_nearest || grows ? layout.infinity : layout.infinity - 1);
}

uint64_t evaluate(FloatOperation operation, unsigned width, std::span<const uint64_t> operands) {
  const FloatFormat format = operation.format;
  const auto number = [&](size_t at) { return at < operands.size() ? to_double(operands[at], format) : 0.0; };
  const double a = number(0);
  const double b = number(1);
  const auto convert = [](auto integer) { return static_cast<double>(integer); };
  switch (operation.op) {
    case FloatOp::Less: return a < b;
    case FloatOp::Equal: return a == b;
    case FloatOp::Unordered: return std::isunordered(a, b);
    case FloatOp::Convert: return from_double(a, operation.target, operation.rounding);
    case FloatOp::FromSigned: return rounded_once(operation, convert, static_cast<int64_t>(operands[0]));
    case FloatOp::FromUnsigned: return rounded_once(operation, convert, operands[0]);
    case FloatOp::ToSigned: return to_integer(a, width, true);
    case FloatOp::ToUnsigned: return to_integer(a, width, false);
    case FloatOp::Fma:
      return rounded_once(operation, [](double x, double y, double z) { return std::fma(x, y, z); }, a, b, number(2));
    default: return from_double(rounded(operation.rounding, compute, operation.op, a, b), format, operation.rounding);
  }
}

}  // namespace gpubmc
