#include "tests/values/generate.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <random>

#include "core/ir/arithmetic.hpp"

namespace gpubmc::values {

// Which NaN an operation gives is not defined, so no NaN's sign or payload is ever looked at.
const std::string_view kPrelude = R"(
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64; typedef __int128 i128;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef unsigned __int128 u128; typedef _Float16 f16; typedef float f32; typedef double f64;
template <class T> FUNCTION T from_bits(u64 word) { T x; __builtin_memcpy(&x, &word, sizeof x); return x; }
template <class T> FUNCTION T number(T x) { return x == x ? x : T(3); }
template <class T> FUNCTION u64 bits(T x) { u64 word = 0; x = number(x); __builtin_memcpy(&word, &x, sizeof x); return word; }
FUNCTION u64 bits(u128 x) { return u64(x) ^ u64(x >> 64); }
FUNCTION u64 bits(i128 x) { return bits(u128(x)); }
template <class T> FUNCTION void note(u64& digest, T x) { digest = (digest << 7 | digest >> 57) ^ bits(x); }
)";

namespace {

constexpr unsigned kArguments = 4;
constexpr unsigned kStatements = 8;
constexpr unsigned kTableRows = 24;

struct Type {
  char kind = 'i';  // or `u` or `f`
  unsigned width = 32;

  std::string name() const { return fmt::format("{}{}", kind, width); }
  bool is_float() const { return kind == 'f'; }
  FloatFormat format() const {
    if (width == 16) return FloatFormat::Half;
    return width == 32 ? FloatFormat::Single : FloatFormat::Double;
  }
  // In which its arithmetic wraps, and is not promoted to int.
  std::string wrapping() const { return Type{'u', std::max(width, 32U)}.name(); }
};

// In a pattern, {a} and {b} are operands of the type {T}, {c} a condition, {i} an int, {U} the wrapping type, {w} the
// width, and {f} the suffix of a maths function.
constexpr std::array kIntegerPatterns{
    "{U}({a}) + {U}({b})",
    "{U}({a}) - {U}({b})",
    "{U}({a}) * {U}({b})",
    "-{U}({a})",
    "~{a}",
    "{a} & {b}",
    "{a} | {b}",
    "{a} ^ {b}",
    "{U}({a}) << ({i} & ({w} - 1))",
    "{a} >> ({i} & ({w} - 1))",
    "{i} >= 0 && {i} < {w} ? {U}({a}) << {i} : {b}",
    "u32({i}) < {w} ? {a} >> {i} : {b}",
    "{c}",
    "{c} ? {a} : {b}",
    "{a} < {b} ? {a} : {b}",
    "{a} >= {b} ? {U}({a}) - {U}({b}) < 9 : {U}({b}) - {U}({a}) > 9",
};
constexpr std::array kWordPatterns{
    "{b} == 0 || {b} == {T}(-1) ? {a} : {a} / {b}",
    "{b} == 0 || {b} == {T}(-1) ? {a} : {a} % {b}",
    "{b} > 0 ? {a} / {b} : {b}",
    "{b} > 0 ? {a} % {b} : {b}",
    "__builtin_popcountg({U}({a}))",
    "__builtin_clzg({U}({a}), 99)",
    "{a} != 0 ? __builtin_ctzg({U}({a})) : -1",
    "__builtin_bitreverse{w}({a})",
    "__builtin_bswap64({a}) >> (64 - {w})",
    "__builtin_rotateleft{w}({a}, {b})",
    "__builtin_rotateright{w}({a}, {b})",
    "__builtin_elementwise_max({T}({a}), {T}({b}))",
    "__builtin_elementwise_add_sat({T}({a}), {T}({b}))",
    "__builtin_elementwise_sub_sat({T}({a}), {T}({b}))",
    "({{ {T} r; __builtin_add_overflow({a}, {b}, &r) ? {T}(~r) : r; }})",
    "({{ {T} r; __builtin_sub_overflow({a}, {b}, &r) ? {T}(~r) : r; }})",
    "({{ {T} r; __builtin_mul_overflow({a}, {b}, &r) ? {T}(~r) : r; }})",
    "({{ {T} all[4] = {{{a}, {b}, 5, {b}}}; all[{i} & 3] ^= 1; all[{i} >> 2 & 3]; }})",
    "({{ {T} two[2] = {{{a}, {b}}}, r; __builtin_memcpy(&r, (char*)two + ({i} & ({w} / 8 - 1)), sizeof r); r; }})",
    "({{ struct {{ {T} low : 3, high : {w} - 4; }} s{{}}; s.low = {a}; s.high = {b}; s.low ^ s.high; }})",
    "({{ {U} r = {a}; for (int n = 0; n < 3 && n < {i}; ++n) r += r + {b}; r; }})",
};
constexpr std::array kFloatPatterns{
    "{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} / {b}", "-{a}", "{c} ? {a} : {b}",
};
constexpr std::array kMathsPatterns{
    "__builtin_fma{f}({a}, {b}, -{T}({a} * {b}))",
    "__builtin_sqrt{f}({a})",
    "__builtin_fmod{f}({a}, {b})",
    "__builtin_remainder{f}({a}, {b})",
    "__builtin_floor{f}({a})",
    "__builtin_ceil{f}({a})",
    "__builtin_trunc{f}({a})",
    "__builtin_round{f}({a})",
    "__builtin_rint{f}({a})",
    "__builtin_fabs{f}({a})",
    "__builtin_copysign{f}({a}, number({b}))",
    "__builtin_fmin{f}({a}, {b}) + 0",  // either zero may be the lesser
    "__builtin_fmax{f}({a}, {b}) + 0",
    "__builtin_fdim{f}({a}, {b})",
    "__builtin_nextafter{f}({a}, {b})",
    "__builtin_ldexp{f}({a}, {i} % 2200)",
    "__builtin_logb{f}({a})",
    "({{ int e = 0; {T} r = __builtin_frexp{f}({a}, &e); __builtin_isfinite(r) ? r + e : r; }})",
    "({{ {T} whole; {T} r = __builtin_modf{f}({a}, &whole); {c} ? r : whole; }})",
    "__builtin_fpclassify(1, 2, 3, 4, 5, {a})",
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : seed_(seed), random_(seed), has_floats_(below(2) == 0) {}

  Function function() {
    Function made{.seed = seed_, .name = fmt::format("function{}", seed_)};
    std::vector<std::string> parameters;
    for (unsigned at = 0; at < kArguments; ++at) {
      const Type type = any_type(/*may_be_wide=*/false);
      made.arguments.push_back(argument(type));
      parameters.push_back(declare(type));
    }
    for (unsigned at = 0; at < kTableRows * kArguments; ++at)
      made.table.push_back(bits_of(variables_[at % kArguments]));
    made.definition =
        fmt::format("FUNCTION u64 {}({}) {{\n  u64 digest = 0;\n", made.name, fmt::join(parameters, ", "));
    for (unsigned at = 0; at < kStatements; ++at) {
      const Type type = below(3) == 0 ? any_type(/*may_be_wide=*/true) : pick(variables_);
      const std::string value = expression(type);
      const std::string declaration = declare(type);
      made.definition += fmt::format("  {} = {};  note(digest, v{});\n", declaration, value, variables_.size() - 1);
    }
    made.definition += "  return digest;\n}\n";
    return made;
  }

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }
  template <class Range>
  Range::value_type pick(const Range& range) {
    return range[below(range.size())];
  }

  Type any_type(bool may_be_wide) {
    if (has_floats_ && below(3) != 0) return {'f', pick(std::array{16U, 32U, 32U, 64U, 64U})};
    const char kind = pick(std::array{'i', 'u'});
    return {kind, may_be_wide && below(10) == 0 ? 128 : pick(std::array{8U, 16U, 32U, 32U, 32U, 64U})};
  }

  std::string declare(Type type) {
    variables_.push_back(type);
    return fmt::format("{} v{}", type.name(), variables_.size() - 1);
  }

  // Mostly near zero or near a power of two.
  uint64_t integer_bits(unsigned width) {
    const uint64_t power = uint64_t{1} << (below(3) == 0 ? width - 1 : below(width));
    return pick(std::array{below(9), 0 - below(9), below(70), power, power + below(3) - 1, 0 - power, random_()}) &
           mask_of(width);
  }

  uint64_t bits_of(Type type) {
    if (!type.is_float()) return integer_bits(std::min(type.width, 64U));
    const uint64_t sign = below(2) << (type.width - 1);
    const auto exactly = [&](double value) { return from_double(value, type.format()); };
    const uint64_t infinity = exactly(HUGE_VAL);
    const uint64_t least_normal = uint64_t{1} << fraction_bits(type.format());
    const uint64_t power = exactly(std::ldexp(1, pick(std::array{0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64})));
    const uint64_t edge =
        pick(std::array{uint64_t{0}, infinity, infinity - 1, infinity | least_normal / 2, least_normal, below(4)});
    return sign | pick(std::array{edge, power - below(2), exactly(static_cast<double>(below(40)) / 4),
                                  exactly(static_cast<double>(below(100'000)) / 997), below(infinity)});
  }

  Argument argument(Type type) {
    const uint64_t bits = bits_of(type);
    const uint64_t mask = below(3) == 0 ? UINT64_MAX : mask_of(1 + below(type.width)) << below(2) * below(4);
    return {type.name(), bits, bits - (pick(std::array{uint64_t{0}, bits, UINT64_MAX, random_()}) & mask), mask};
  }

  std::string converted(size_t variable, Type to) {
    const Type from = variables_[variable];
    std::string name = fmt::format("v{}", variable);
    if (from.kind == to.kind && from.width == to.width) return name;
    if (from.is_float() == to.is_float()) return fmt::format("{}({})", to.name(), name);
    // There is no conversion between floating point and 128 bits.
    if (to.is_float())
      return fmt::format("{}({}({}))", to.name(), Type{from.kind, std::min(from.width, 64U)}.name(), name);
    const Type whole{to.kind, std::min(to.width, 64U)};
    const std::string limit = fmt::format("0x1p{}", to.kind == 'i' ? whole.width - 1 : whole.width);
    const std::string low = to.kind == 'i' ? ">= -" + limit : "> -1.0";
    return fmt::format("{0}(f64({1}) {2} && f64({1}) < {3} ? {4}({1}) : 1)", to.name(), name, low, limit, whole.name());
  }

  std::string operand(Type type, unsigned constant_in) {
    if (below(constant_in) == 0) {
      const Type word{type.kind, std::min(type.width, 64U)};
      return fmt::format("{}(from_bits<{}>({:#x}))", type.name(), word.name(), bits_of(type));
    }
    // The latest variables make the longest chains.
    return converted(variables_.size() - 1 - below(below(2) == 0 ? 2 : variables_.size()), type);
  }

  std::string condition(unsigned depth = 0) {
    if (depth < 2 && below(4) == 0) {
      const std::string first = condition(depth + 1);
      const char* connective = pick(std::array{"&&", "||", "&& !", "!="});
      return fmt::format("({} {}{})", first, connective, condition(depth + 1));
    }
    const Type type = pick(variables_);
    const std::string first = operand(type, 8);
    const char* relation = pick(std::array{"==", "!=", "<", "<=", ">", ">="});
    return fmt::format("({} {} {})", first, relation, operand(type, 2));
  }

  const char* pattern(Type type) {
    if (type.is_float()) return type.width == 16 || below(2) == 0 ? pick(kFloatPatterns) : pick(kMathsPatterns);
    return type.width > 64 || below(2) == 0 ? pick(kIntegerPatterns) : pick(kWordPatterns);
  }

  std::string expression(Type type) {
    const char* text = pattern(type);
    const std::string a = operand(type, 8);
    const std::string b = operand(type, 2);
    const std::string c = condition();
    const std::string i = operand({'i', 32}, 2);
    return fmt::format(fmt::runtime(text), fmt::arg("a", a), fmt::arg("b", b), fmt::arg("c", c), fmt::arg("i", i),
                       fmt::arg("T", type.name()), fmt::arg("U", type.wrapping()), fmt::arg("w", type.width),
                       fmt::arg("f", type.width == 32 ? "f" : ""));
  }

  uint64_t seed_;
  std::mt19937_64 random_;
  bool has_floats_;
  std::vector<Type> variables_;
};

}  // namespace

Function generate(uint64_t seed) { return Generator(seed).function(); }

}  // namespace gpubmc::values
