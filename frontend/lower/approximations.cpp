#include "frontend/lower/approximations.hpp"

#include <algorithm>

#include "core/ir/liveness.hpp"

namespace gpubmc::frontend {
namespace {

constexpr unsigned kMaxTraceDepth = 4;

bool is_float(const Instruction& instruction, FloatOp first, FloatOp last) {
  return instruction.op == Op::Float && first <= instruction.floating.op && instruction.floating.op <= last;
}

class Survey {
 public:
  bool has_library_function = false;
  bool has_fusable_sum = false;
  bool has_single_arithmetic = false;
  bool has_single_update = false;
  bool inspects_result = false;

  void visit(const Function& function) {
    defined_ = definitions(function);
    for (const CodeBlock& block : function.blocks) {
      for (const Instruction& instruction : block.body) visit(instruction);
    }
  }

 private:
  void visit(const Instruction& instruction) {
    const bool is_single = instruction.floating.format == FloatFormat::Single;
    has_library_function |= instruction.op == Op::Float && instruction.floating.op >= FloatOp::Rsqrt;
    has_single_arithmetic |= is_single && is_float(instruction, FloatOp::Add, FloatOp::Rint);
    has_single_update |= is_single && instruction.op == Op::Update && instruction.update == Update::Float;
    if (is_float(instruction, FloatOp::Add, FloatOp::Sub)) {
      has_fusable_sum |= takes(instruction, FloatOp::Mul, FloatOp::Mul);
    } else if (is_comparison(instruction.op) || instruction.op == Op::LShr || instruction.op == Op::AShr) {
      inspects_result |= takes(instruction, FloatOp::Add, FloatOp::Lgamma);
    }
  }

  // Whether an operand is the result of one of these operations, perhaps negated, converted or chosen among others.
  bool takes(const Instruction& user, FloatOp first, FloatOp last, unsigned depth = 0) const {
    return std::ranges::any_of(user.operands, [&](const Operand& operand) { return is(operand, first, last, depth); });
  }

  bool is(const Operand& operand, FloatOp first, FloatOp last, unsigned depth) const {
    if (!operand.is_register || depth > kMaxTraceDepth) return false;
    return std::ranges::any_of(defined_[operand.bits], [&](const Definition& definition) {
      const Instruction* source = definition.instruction;
      if (source == nullptr) return is(definition.moved, first, last, depth + 1);
      if (is_float(*source, first, last)) return true;
      const bool passes_on = source->op == Op::Xor || source->op == Op::And || source->op == Op::Select ||
                             is_float(*source, FloatOp::Convert, FloatOp::Convert);
      return passes_on && takes(*source, first, last, depth + 1);
    });
  }

  Definitions defined_;
};

}  // namespace

void list_approximations(Code& code, Platform platform) {
  Survey survey;
  for (const Function& function : code.functions) survey.visit(function);
  const auto list = [&](bool applies, const char* line) {
    if (applies) code.assumptions.emplace_back(line);
  };
  list(survey.has_library_function, "maths functions are computed by this machine's C library; last digits may differ");
  list(survey.inspects_result, "a computed NaN has one fixed sign and payload");
  if (platform == Platform::Host) return;
  list(survey.has_fusable_sum, "no floating-point product is fused with the addition that follows it");
  if (platform == Platform::OpenCl) {
    list(survey.has_single_arithmetic || survey.has_single_update,
         "`float` arithmetic is correctly rounded and keeps subnormal numbers, which OpenCL does not promise");
  } else {
    list(survey.has_single_update, "an atomic operation on a `float` does not flush subnormal numbers to zero");
  }
}

}  // namespace gpubmc::frontend
