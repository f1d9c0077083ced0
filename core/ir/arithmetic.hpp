// The meaning of Code's pure operations on concrete values, shared by the interpreter and by constant folding.
#pragma once

#include <bit>

#include "core/ir/code.hpp"

namespace gpubmc {

constexpr uint64_t mask_of(unsigned width) { return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1; }

constexpr int64_t to_signed(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// An address is the object times 2^kOffsetBits plus the signed offset, so null is 0 and every integer survives a
// round trip through a pointer. An offset that does not fit keeps its low bits and becomes one of at least kFarOffset,
// so that it does not wrap back into its object.
inline constexpr unsigned kOffsetBits = 38;
inline constexpr uint64_t kFarOffset = uint64_t{1} << (kOffsetBits - 2);
inline constexpr uint32_t kMaxObjects = uint32_t{1} << 24;

constexpr int64_t offset_of(uint64_t address) { return to_signed(address, kOffsetBits); }
constexpr uint64_t object_of(uint64_t address) {
  return (address - static_cast<uint64_t>(offset_of(address))) >> kOffsetBits;
}
constexpr uint64_t address_of(uint64_t object, uint64_t offset) {
  const bool fits = offset == static_cast<uint64_t>(offset_of(offset));
  return (object << kOffsetBits) + (fits ? offset : kFarOffset + offset % kFarOffset);
}

uint64_t divide(Op op, unsigned width, uint64_t a, uint64_t b);

// Any pure operation but Float. `from` is the width of `a`, and `width` the result's.
inline uint64_t evaluate(Op op, unsigned width, unsigned from, uint64_t a, uint64_t b = 0, uint64_t c = 0) {
  const uint64_t mask = mask_of(width);
  switch (op) {
    case Op::Add: return (a + b) & mask;
    case Op::Sub: return (a - b) & mask;
    case Op::Mul: return (a * b) & mask;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return b >= width ? 0 : (a << b) & mask;
    case Op::LShr: return b >= width ? 0 : a >> b;
    case Op::AShr: return static_cast<uint64_t>(to_signed(a, width) >> (b >= width ? width - 1 : b)) & mask;
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::Ult: return a < b;
    case Op::Ule: return a <= b;
    case Op::Slt: return to_signed(a, from) < to_signed(b, from);
    case Op::Sle: return to_signed(a, from) <= to_signed(b, from);
    case Op::SExt: return static_cast<uint64_t>(to_signed(a, from)) & mask;
    case Op::ZExt:
    case Op::Trunc:
    case Op::Move: return a & mask;
    case Op::Select: return a != 0 ? b : c;
    case Op::Popcount: return std::popcount(a);
    case Op::Address: return address_of(a, b);
    case Op::ObjectOf: return object_of(a);
    case Op::OffsetOf: return static_cast<uint64_t>(offset_of(a));
    default: return divide(op, width, a, b);
  }
}

// What an Op::Update writes.
uint64_t updated_value(const Instruction& update, uint64_t old, uint64_t operand);

}  // namespace gpubmc
