// Integer and floating-point operations, at the edges where implementations differ.
#include <bit>
#include <catch2/catch.hpp>
#include <cmath>
#include <random>

#include "core/ir/arithmetic.hpp"

namespace gpubmc {
namespace {

uint64_t byte_op(Op op, uint64_t a, uint64_t b) { return evaluate(op, result_width(op, 8), 8, a, b); }

uint64_t bits(float value) { return std::bit_cast<uint32_t>(value); }

uint64_t single(FloatOp op, const std::vector<uint64_t>& operands, unsigned width = 32) {
  return evaluate(FloatOperation{op}, width, operands);
}

TEST_CASE("8-bit operations agree with C++ wherever it defines them") {
  unsigned wrong = 0;
  for (int a = -128; a < 128; ++a) {
    for (int b = -128; b < 128; ++b) {
      const auto x = static_cast<uint8_t>(a);
      const auto y = static_cast<uint8_t>(b);
      const auto expect = [&](Op op, int value) { wrong += byte_op(op, x, y) != static_cast<uint8_t>(value); };
      expect(Op::Add, a + b);
      expect(Op::Sub, a - b);
      expect(Op::Mul, a * b);
      expect(Op::Slt, a < b);
      expect(Op::Sle, a <= b);
      expect(Op::Ult, x < y);
      expect(Op::Ule, x <= y);
      if (y < 8) expect(Op::Shl, x << y);
      if (y < 8) expect(Op::LShr, x >> y);
      if (y < 8) expect(Op::AShr, a >> y);
      if (b == 0) continue;
      expect(Op::SDiv, a / b);
      expect(Op::SRem, a % b);
      expect(Op::UDiv, x / y);
      expect(Op::URem, x % y);
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("division by zero and long shifts are as in SMT-LIB") {
  CHECK(byte_op(Op::UDiv, 7, 0) == 0xff);
  CHECK(byte_op(Op::URem, 7, 0) == 7);
  CHECK(byte_op(Op::SDiv, 7, 0) == 0xff);
  CHECK(byte_op(Op::SDiv, 0xf9, 0) == 1);
  CHECK(byte_op(Op::SRem, 0xf9, 0) == 0xf9);
  CHECK(byte_op(Op::Shl, 1, 8) == 0);
  CHECK(byte_op(Op::LShr, 0x80, 64) == 0);
  CHECK(byte_op(Op::AShr, 0x80, 200) == 0xff);
  CHECK(evaluate(Op::SDiv, 64, 64, uint64_t{1} << 63, UINT64_MAX) == uint64_t{1} << 63);
}

TEST_CASE("casts") {
  CHECK(evaluate(Op::SExt, 32, 8, 0x80) == 0xffffff80);
  CHECK(evaluate(Op::SExt, 8, 1, 1) == 0xff);
  CHECK(evaluate(Op::ZExt, 32, 8, 0x80) == 0x80);
  CHECK(evaluate(Op::Trunc, 8, 32, 0x1234) == 0x34);
}

TEST_CASE("pointers and integers survive a round trip through each other") {
  CHECK(address_of(0, 0) == 0);
  CHECK(object_of(address_of(5, static_cast<uint64_t>(-8))) == 5);
  CHECK(offset_of(address_of(5, static_cast<uint64_t>(-8))) == -8);
  std::mt19937_64 random(1);
  for (int i = 0; i < 200; ++i) {
    const uint64_t address = random();
    REQUIRE(address_of(object_of(address), offset_of(address)) == address);
  }
}

TEST_CASE("what updates write") {
  const auto written = [](Update update, uint64_t old, uint64_t operand) {
    return updated_value({.operands = {{}, {}, Operand::constant(0, 32)}, .update = update}, old, operand);
  };
  CHECK(written(Update::Add, 0xffffffff, 2) == 1);
  CHECK(written(Update::Sub, 0, 1) == 0xffffffff);
  CHECK(written(Update::Nand, 6, 3) == 0xfffffffd);
  CHECK(written(Update::SMin, 0xffffffff, 1) == 0xffffffff);
  CHECK(written(Update::SMax, 0xffffffff, 1) == 1);
  CHECK(written(Update::UMin, 0xffffffff, 1) == 1);
  CHECK(written(Update::UMax, 0xffffffff, 1) == 0xffffffff);
  CHECK(written(Update::Inc, 2, 3) == 3);
  CHECK(written(Update::Inc, 3, 3) == 0);
  CHECK(written(Update::Dec, 3, 3) == 2);
  CHECK(written(Update::Dec, 0, 3) == 3);
  CHECK(written(Update::Dec, 9, 3) == 3);
  CHECK(written(Update::Float, bits(1.5F), bits(2)) == bits(3.5F));
}

TEST_CASE("16-bit floats survive a round trip through double") {
  const FloatFormat format = GENERATE(FloatFormat::Half, FloatFormat::BFloat);
  unsigned wrong = 0;
  for (uint64_t pattern = 0; pattern <= 0xffff; ++pattern) {
    const double value = to_double(pattern, format);
    wrong += !std::isnan(value) && from_double(value, format) != pattern;
  }
  CHECK(wrong == 0);
}

TEST_CASE("narrowing rounds to nearest, ties to even") {
  CHECK(from_double(1, FloatFormat::Half) == 0x3c00);
  CHECK(from_double(1, FloatFormat::BFloat) == 0x3f80);
  CHECK(from_double(2049, FloatFormat::Half) == from_double(2048, FloatFormat::Half));
  CHECK(from_double(2051, FloatFormat::Half) == from_double(2052, FloatFormat::Half));
  CHECK(from_double(65519, FloatFormat::Half) == 0x7bff);
  CHECK(from_double(65520, FloatFormat::Half) == 0x7c00);
  CHECK(from_double(0x1p-24, FloatFormat::Half) == 1);
  CHECK(from_double(-0x1p-25, FloatFormat::Half) == 0x8000);
  CHECK(std::isnan(to_double(from_double(NAN, FloatFormat::Half), FloatFormat::Half)));
}

TEST_CASE("single precision agrees with the host's") {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> any(-1000, 1000);
  for (int i = 0; i < 200; ++i) {
    const float a = any(random);
    const float b = any(random);
    const float c = any(random);
    REQUIRE(single(FloatOp::Add, {bits(a), bits(b)}) == bits(a + b));
    REQUIRE(single(FloatOp::Mul, {bits(a), bits(b)}) == bits(a * b));
    REQUIRE(single(FloatOp::Div, {bits(a), bits(b)}) == bits(a / b));
    REQUIRE(single(FloatOp::Fma, {bits(a), bits(b), bits(c)}) == bits(std::fma(a, b, c)));
  }
}

TEST_CASE("single precision rounds once") {
  const uint64_t above_a_tie = (uint64_t{1} << 62) + (uint64_t{1} << 38) + 1;
  CHECK(single(FloatOp::FromUnsigned, {above_a_tie}) == bits(static_cast<float>(above_a_tie)));
  const float factor = 1 + 0x1p-12F;
  CHECK(single(FloatOp::Fma, {bits(factor), bits(factor), bits(0x1p-80F)}) == bits(std::fma(factor, factor, 0x1p-80F)));
}

TEST_CASE("NaNs and conversions to integers") {
  CHECK(single(FloatOp::Less, {bits(NAN), bits(1)}, 1) == 0);
  CHECK(single(FloatOp::Equal, {bits(NAN), bits(NAN)}, 1) == 0);
  CHECK(single(FloatOp::Equal, {bits(0.0F), bits(-0.0F)}, 1) == 1);
  CHECK(single(FloatOp::Unordered, {bits(1), bits(NAN)}, 1) == 1);
  CHECK(single(FloatOp::Min, {bits(NAN), bits(1)}) == bits(1));
  CHECK(single(FloatOp::ToSigned, {bits(-2.9F)}) == 0xfffffffe);
  CHECK(single(FloatOp::ToSigned, {bits(1e20F)}) == 0x7fffffff);
  CHECK(single(FloatOp::ToSigned, {bits(-1e20F)}, 64) == uint64_t{1} << 63);
  CHECK(single(FloatOp::ToSigned, {bits(NAN)}) == 0);
  CHECK(single(FloatOp::ToUnsigned, {bits(-1)}) == 0);
  CHECK(single(FloatOp::ToUnsigned, {bits(1e20F)}, 64) == UINT64_MAX);
  CHECK(single(FloatOp::FromSigned, {UINT64_MAX}) == bits(-1));
  CHECK(single(FloatOp::Round, {bits(2.5F)}) == bits(3));
  CHECK(single(FloatOp::Rint, {bits(2.5F)}) == bits(2));
}

}  // namespace
}  // namespace gpubmc
