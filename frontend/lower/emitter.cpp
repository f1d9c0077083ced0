#include "frontend/lower/emitter.hpp"

#include <algorithm>

#include "core/ir/arithmetic.hpp"

namespace gpubmc::frontend {
namespace {

std::optional<Operand> identity(Op op, const Parts& in) {
  const auto is = [&](size_t at, uint64_t value) { return in[at] == like(in[at], value); };
  switch (op) {
    case Op::Select:
      if (in[0].is_register && in[1] != in[2]) return std::nullopt;
      return is(0, 0) ? in[2] : in[1];
    case Op::Add:
    case Op::Or:
    case Op::Xor:
      if (is(0, 0)) return in[1];
      [[fallthrough]];
    case Op::Sub:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return is(1, 0) ? std::optional(in[0]) : std::nullopt;
    case Op::Mul:
    case Op::And: {
      const uint64_t unit = op == Op::Mul ? 1 : ~uint64_t{0};
      if (is(0, 0) || is(1, unit)) return in[0];
      return is(1, 0) || is(0, unit) ? std::optional(in[1]) : std::nullopt;
    }
    case Op::Eq: return in[0] == in[1] ? std::optional(Operand::constant(1, 1)) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

CodeBlockId Emitter::new_block() {
  function.blocks.emplace_back();
  return make_id<CodeBlockId>(function.blocks.size() - 1);
}

void Emitter::end(Terminator::Kind kind, Parts operands, std::vector<Edge> edges, std::string message) {
  function.blocks[index(block)].end = {kind, std::move(operands), std::move(edges), site, std::move(message)};
}

void Emitter::assume(Operand condition) {
  const CodeBlockId holds = new_block();
  const CodeBlockId fails = new_block();
  end(Terminator::Kind::Branch, {condition}, {Edge{holds}, Edge{fails}});
  block = fails;
  end(Terminator::Kind::Assume);
  block = holds;
}

Instruction& Emitter::emit(Op op, Parts operands, const std::vector<unsigned>& result_widths) {
  Instruction& instruction = function.blocks[index(block)].body.emplace_back();
  instruction.op = op;
  instruction.operands = std::move(operands);
  instruction.site = site;
  for (const unsigned width : result_widths) instruction.results.push_back(function.new_register(width));
  return instruction;
}

Operand Emitter::pure(Op op, unsigned width, Parts operands) {
  if (std::ranges::none_of(operands, &Operand::is_register)) {
    operands.resize(3);
    const uint64_t value = evaluate(op, width, operands[0].width, operands[0].bits, operands[1].bits, operands[2].bits);
    return Operand::constant(value, width);
  }
  if (const std::optional<Operand> same = identity(op, operands)) return *same;
  return emit(op, std::move(operands), {width}).results[0];
}

Parts Emitter::select(Operand condition, const Parts& a, const Parts& b) {
  Parts chosen;
  for (size_t at = 0; at < a.size(); ++at) chosen.push_back(select(condition, a[at], b[at]));
  return chosen;
}

Operand Emitter::resize(Operand a, unsigned width, bool is_signed) {
  if (a.width == width) return a;
  if (a.width > width) return pure(Op::Trunc, width, {a});
  return pure(is_signed ? Op::SExt : Op::ZExt, width, {a});
}

Operand Emitter::floating(FloatOperation operation, unsigned width, Parts operands) {
  Instruction& instruction = emit(Op::Float, std::move(operands), {width});
  instruction.floating = operation;
  return instruction.results[0];
}

Operand Emitter::unknown(unsigned width, bool is_indeterminate) {
  Instruction& drawn =
      emit(Op::Unknown, {Operand::constant(0, width), Operand::constant(~uint64_t{0}, width)}, {width});
  drawn.is_indeterminate = is_indeterminate;
  return drawn.results[0];
}

}  // namespace gpubmc::frontend
