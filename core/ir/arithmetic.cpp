#include "core/ir/arithmetic.hpp"

#include <algorithm>
#include <stdexcept>

namespace gpubmc {

uint64_t divide(Op op, unsigned width, uint64_t a, uint64_t b) {
  const uint64_t mask = mask_of(width);
  const auto negative = [&](uint64_t x) { return to_signed(x, width) < 0; };
  const auto negate_if = [&](bool flip, uint64_t x) { return flip ? (0 - x) & mask : x; };
  const auto magnitude = [&](uint64_t x) { return negate_if(negative(x), x); };
  switch (op) {
    case Op::UDiv: return b == 0 ? mask : a / b;
    case Op::URem: return b == 0 ? a : a % b;
    case Op::SDiv: return negate_if(negative(a) != negative(b), divide(Op::UDiv, width, magnitude(a), magnitude(b)));
    case Op::SRem: return negate_if(negative(a), divide(Op::URem, width, magnitude(a), magnitude(b)));
    default: throw std::logic_error("not an integer operation");
  }
}

uint64_t updated_value(const Instruction& update, uint64_t old, uint64_t operand) {
  const unsigned width = update.written().width;
  const uint64_t mask = mask_of(width);
  const bool old_is_less = to_signed(old, width) < to_signed(operand, width);
  switch (update.update) {
    case Update::Exchange: return operand;
    case Update::Add: return (old + operand) & mask;
    case Update::Sub: return (old - operand) & mask;
    case Update::And: return old & operand;
    case Update::Or: return old | operand;
    case Update::Xor: return old ^ operand;
    case Update::Nand: return ~(old & operand) & mask;
    case Update::SMin: return old_is_less ? old : operand;
    case Update::SMax: return old_is_less ? operand : old;
    case Update::UMin: return std::min(old, operand);
    case Update::UMax: return std::max(old, operand);
    case Update::Inc: return old >= operand ? 0 : old + 1;
    case Update::Dec: return old == 0 || old > operand ? operand : old - 1;
    case Update::Phase: return after_step(old, operand);
    case Update::Float: break;
  }
  return evaluate(update.floating, width, std::array{old, operand});
}

}  // namespace gpubmc
