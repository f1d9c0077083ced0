// Appends instructions to a function of Code, folding the pure ones whose results are known.
#pragma once

#include <stdexcept>

#include "core/ir/code.hpp"

namespace gpubmc::frontend {

// A construct that Code cannot express, as a noun phrase. It ends its block, and is an error only if that is reached.
struct Unmodelled : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The registers and constants that make up one LLVM value: two for a pointer, two (low, high) for an integer wider
// than 64 bits, and those of each lane or field in turn for a vector or an aggregate.
using Parts = std::vector<Operand>;

constexpr Operand like(Operand model, uint64_t value) { return Operand::constant(value, model.width); }

class Emitter {
 public:
  Emitter() : function{.blocks = {CodeBlock{}}} {}

  Function function;
  CodeBlockId block{};
  SiteId site = kNone<SiteId>;

  CodeBlockId new_block();
  void end(Terminator::Kind kind, Parts operands = {}, std::vector<Edge> edges = {}, std::string message = {});
  // Goes on in a new block, and only where the condition holds.
  void assume(Operand condition);
  // The reference lasts until the next change.
  Instruction& emit(Op op, Parts operands, const std::vector<unsigned>& result_widths = {});

  Operand pure(Op op, unsigned width, Parts operands);
  // Add to Sle.
  Operand operator()(Op op, Operand a, Operand b) { return pure(op, result_width(op, a.width), {a, b}); }
  Operand operator()(Op op, Operand a, uint64_t b) { return (*this)(op, a, like(a, b)); }
  Operand invert(Operand a) { return (*this)(Op::Xor, a, ~uint64_t{0}); }
  Operand is_negative(Operand a) { return (*this)(Op::Slt, a, 0); }
  Operand select(Operand condition, Operand a, Operand b) { return pure(Op::Select, a.width, {condition, a, b}); }
  Parts select(Operand condition, const Parts& a, const Parts& b);
  Operand resize(Operand a, unsigned width, bool is_signed = false);
  Operand floating(FloatOperation operation, unsigned width, Parts operands);
  Operand unknown(unsigned width, bool is_indeterminate = false);

  Operand address(const Parts& pointer) { return pure(Op::Address, 64, pointer); }
  Parts pointer(Operand address) {
    return {pure(Op::ObjectOf, kObjectWidth, {address}), pure(Op::OffsetOf, 64, {address})};
  }
};

}  // namespace gpubmc::frontend
