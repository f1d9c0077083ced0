#include "solver/summary/run/words.hpp"

#include <bit>

namespace gpubmc::summary {
namespace {

// A value beyond these is not followed.
constexpr uint32_t kMaxDepth = 24;
constexpr uint32_t kMaxMixedDepth = 5;
constexpr size_t kMaxSummands = 48;
constexpr unsigned kMaxBits = 104;
constexpr uint32_t kMaxAskedDepth = 3;  // of a value that the solver is asked about
constexpr size_t kMaxCases = 32;
constexpr unsigned kMaxAddressChoices = 6;

constexpr Int kObjectSpan = power_of_two(kOffsetBits);

}  // namespace

Form Words::apply(const Instruction& instruction, const std::array<Form, 3>& operands) {
  const unsigned width = instruction.results[0].width;
  const unsigned from = instruction.operands[0].width;
  const size_t count = instruction.operands.size();
  if (std::ranges::all_of(operands, &Form::is_constant)) {
    std::array<uint64_t, 3> in{};
    for (size_t at = 0; at < count; ++at)
      in[at] = static_cast<uint64_t>(operands[at].constant) & mask_of(instruction.operands[at].width);
    const uint64_t value = instruction.op == Op::Float
                               ? evaluate(instruction.floating, width, std::span(in).first(count))
                               : evaluate(instruction.op, width, from, in[0], in[1], in[2]);
    return {width == 1 ? Int{value} : Int{to_signed(value, width)}};
  }
  // Rounds of mixing whole words make a hash or a random number.
  const auto is_mixed = [&](Form operand) {
    return algebra_.depth(operand) > kMaxMixedDepth &&
           algebra_.range(operand).magnitude() >= power_of_two(from - 1) - 1 && from >= 32;
  };
  const bool mixes = instruction.op == Op::Xor && std::ranges::any_of(operands, is_mixed);
  if (const std::optional<Form> value = mixes ? std::nullopt : exact(instruction.op, width, from, operands)) {
    const Form result = width == 1 ? *value : algebra_.reduce(*value, width);
    if (algebra_.depth(result) <= kMaxDepth && algebra_.summands(result).size() <= kMaxSummands &&
        algebra_.range(result).magnitude() < power_of_two(kMaxBits))
      return result;
  }
  uint64_t name = mix(std::bit_cast<uint32_t>(instruction.floating),
                      static_cast<uint64_t>(instruction.op) << 16 | width << 8 | from);
  Marks marks = 0;
  for (const Form operand : operands) {
    name = mix(name, operand.hash());
    marks |= algebra_.marks(operand);
  }
  return opaque(name, Range::of_any(width), marks);
}

Form Words::opaque(uint64_t name, Range range, Marks depends_on) {
  std::vector<Form> arguments;
  for (size_t at = 0; at < coordinates.size(); ++at) {
    if ((depends_on >> at & 1) == 0 || coordinates[at].is_constant()) continue;
    arguments.push_back(coordinates[at]);
    name = mix(name, at);
  }
  return algebra_.leaf(Atom::Kind::Opaque, name, range, std::move(arguments), kData | kApproximate);
}

bool Words::fits(Form value, const Range& range) {
  if (range.contains(algebra_.range(value)) || range.contains(algebra_.range(value, guard))) return true;
  if (is_guessing || guard == kAlways || (algebra_.marks(value) & kData) != 0 || algebra_.depth(value) > kMaxAskedDepth)
    return false;
  const Condition is_inside =
      algebra_.both(algebra_.at_most({range.low}, value), algebra_.at_most(value, {range.high}));
  return decider_.proves(guard, is_inside, Decider::Effort::Small);
}

Form Words::as_number(Form value, const Range& range) {
  const Int period = range.high - range.low + 1;
  if (value.is_constant()) return {modulo(value.constant - range.low, period) + range.low};
  if (range.contains(algebra_.range(value))) return value;
  if ((algebra_.marks(value) & (kTrial | kData)) == kTrial) return value;
  const Range reach = algebra_.range(value, guard);
  const Int turns = floor_of(reach.low - range.low, period);
  if (turns == floor_of(reach.high - range.low, period)) return value - turns * period;
  if ((algebra_.marks(value) & kTrial) != 0 || fits(value, range)) return value;
  return algebra_.modulo(value - range.low, {period}) + range.low;
}

Condition Words::truth(Form bit) {
  if (bit.is_constant()) return (bit.constant & 1) != 0 ? kAlways : kNever;
  return algebra_.at_least_zero(algebra_.modulo(bit, {2}) - 1, guard);
}

Condition Words::has_bit(Form mask, Form position) {
  if (!mask.is_constant()) {
    const Range reach = algebra_.range(mask);
    const unsigned width = Range::of_unsigned(32).contains(reach) ? 32 : 64;
    return truth(algebra_.operation(Op::LShr, width, mask, position, Range::of_unsigned(width)));
  }
  Condition found = kNever;
  for (auto rest = static_cast<uint64_t>(mask.constant); rest != 0;) {
    const int first = std::countr_zero(rest);
    const int end = first + std::countr_one(rest >> first);
    found = algebra_.either(found, algebra_.both(algebra_.at_most({first}, position), algebra_.less(position, {end})));
    rest &= ~mask_of(end);
  }
  return found;
}

std::vector<std::pair<Condition, Int>> Words::cases(Form form) {
  std::map<Int, Condition> found;
  std::vector<std::pair<Condition, Form>> open{{kAlways, form}};
  for (size_t steps = 0; !open.empty(); ++steps) {
    const auto [condition, next] = open.back();
    open.pop_back();
    const Condition reached = algebra_.both(guard, condition);
    if (reached == kNever) continue;
    const Form value = algebra_.under(reached, next);
    if (const Range reach = algebra_.range(value, reached); reach.is_point()) {
      Condition& known = found.try_emplace(reach.low, kNever).first->second;
      known = algebra_.either(known, condition);
      continue;
    }
    const Atom& atom = algebra_[algebra_.summands(value)[0].atom];
    if (atom.kind != Atom::Kind::Select || steps > 4 * kMaxCases) return {};
    open.emplace_back(algebra_.both(condition, atom.condition), value);
    open.emplace_back(algebra_.both(condition, !atom.condition), value);
  }
  std::vector<std::pair<Condition, Int>> result;
  result.reserve(found.size());
  for (const auto& [value, condition] : found) result.emplace_back(found.size() == 1 ? kAlways : condition, value);
  return result;
}

std::optional<Form> Words::exact(Op op, unsigned width, unsigned from, const std::array<Form, 3>& operands) {
  const auto [a, b, c] = operands;
  if (is_comparison(op)) return bit(compare(op, from, a, b));
  if (width == 1 && (op == Op::And || op == Op::Or || op == Op::Xor)) return logic(op, truth(a), truth(b));
  switch (op) {
    case Op::Add: return algebra_.add(a, b);
    case Op::Sub: return algebra_.subtract(a, b);
    case Op::Mul: return multiply(a, b, width);
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem: return divide(op, width, a, b);
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(op, width, a, b);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shift(op, width, a, as_unsigned(b, width));
    case Op::ZExt: return as_unsigned(a, from);
    case Op::SExt: return as_signed(a, from);
    case Op::Trunc:
    case Op::Move: return width > from ? as_unsigned(a, from) : a;
    case Op::Select:
      return width == 1 ? bit(algebra_.choose(truth(a), truth(b), truth(c))) : algebra_.select(truth(a), b, c);
    case Op::Popcount: {
      const Form bits = as_unsigned(a, width);
      const Range reach = algebra_.range(bits);
      return algebra_.operation(op, width, bits, {}, {0, reach.low < 0 ? width : std::min(width, bits_in(reach.high))});
    }
    case Op::Address: {
      const Form offset = as_signed(b, 64);
      const bool is_near = (algebra_.marks(offset) & kTrial) != 0 || fits(offset, Range::of_signed(kOffsetBits));
      return is_near ? std::optional(algebra_.add(offset, as_unsigned(a, from), kObjectSpan)) : std::nullopt;
    }
    case Op::ObjectOf:
    case Op::OffsetOf: return split_address(op, a, 0);
    default: return std::nullopt;
  }
}

Form Words::logic(Op op, Condition a, Condition b) {
  if (op == Op::Xor) return bit(algebra_.choose(a, !b, b));
  return bit(op == Op::And ? algebra_.both(a, b) : algebra_.either(a, b));
}

Condition Words::compare(Op op, unsigned width, Form a, Form b) {
  if (op == Op::Eq || op == Op::Ne) {
    Form difference = algebra_.reduce(algebra_.subtract(a, b), width);
    if (algebra_.range(difference, guard).magnitude() >= power_of_two(width))
      difference = algebra_.subtract(as_signed(a, width), as_signed(b, width));
    const Condition is_equal = algebra_.is_zero(difference, guard);
    return op == Op::Eq ? is_equal : !is_equal;
  }
  const Range reading = op == Op::Slt || op == Op::Sle ? Range::of_signed(width) : Range::of_unsigned(width);
  const Form left = as_number(a, reading);
  const Form room = algebra_.subtract(as_number(b, reading), left);
  return algebra_.at_least_zero(op == Op::Slt || op == Op::Ult ? room - 1 : room, guard);
}

std::optional<Form> Words::multiply(Form a, Form b, unsigned width) {
  const auto bits = [&](Form form) { return bits_in(algebra_.range(form).magnitude()); };
  if (bits(a) + bits(b) > kMaxBits) {
    a = as_signed(a, width);
    b = as_signed(b, width);
  }
  if (bits(a) + bits(b) > kMaxBits || algebra_.summands(a).size() * algebra_.summands(b).size() > kMaxSummands)
    return std::nullopt;
  return algebra_.multiply(a, b);
}

Form Words::divide(Op op, unsigned width, Form a, Form b) {
  const bool is_signed = op == Op::SDiv || op == Op::SRem;
  const Range reading = is_signed ? Range::of_signed(width) : Range::of_unsigned(width);
  const Form divisor = as_number(b, reading);
  if (!fits(divisor, {1, reading.high}))
    return algebra_.operation(op, width, as_unsigned(a, width), as_unsigned(b, width), Range::of_unsigned(width));

  const auto of_natural = [&](Form dividend) {
    return op == Op::UDiv || op == Op::SDiv ? algebra_.floor(dividend, divisor) : algebra_.modulo(dividend, divisor);
  };
  const Form dividend = as_number(a, reading);
  if (!is_signed || algebra_.range(dividend).low >= 0 || fits(dividend, {0, reading.high})) return of_natural(dividend);
  const Form positive = of_natural(dividend);
  return algebra_.select(algebra_.at_least_zero(dividend), positive,
                         algebra_.scale(of_natural(algebra_.scale(dividend, -1)), -1));
}

Form Words::shift(Op op, unsigned width, Form a, Form amount) {
  if (amount.is_constant()) {
    const auto bits = static_cast<unsigned>(std::min<Int>(amount.constant, width));
    if (op != Op::Shl)
      return algebra_.floor(op == Op::LShr ? as_unsigned(a, width) : as_signed(a, width), {power_of_two(bits)});
    const bool is_large = bits_in(algebra_.range(a).magnitude()) + bits > kMaxBits;
    return algebra_.scale(is_large ? algebra_.modulo(a, {power_of_two(width - bits)}) : a, power_of_two(bits));
  }
  const Form value = as_unsigned(a, width);
  const Int most = algebra_.range(value, guard).high;
  const Int farthest = algebra_.range(amount, guard).high;
  Range reach = Range::of_unsigned(width);
  if (op == Op::LShr) reach.high = std::min(reach.high, most);
  if (op == Op::Shl && bits_in(most) + farthest <= width) reach.high = most << farthest;
  return algebra_.operation(op, width, value, amount, reach);
}

Form Words::masked(Form value, uint64_t mask, unsigned width) {
  Form sum;
  while (mask != 0) {
    const auto first = static_cast<unsigned>(std::countr_zero(mask));
    const unsigned end = first + std::countr_one(mask >> first);
    const Form above = algebra_.floor(value, {power_of_two(first)});
    sum = algebra_.add(sum, end == width ? above : algebra_.modulo(above, {power_of_two(end - first)}),
                       power_of_two(first));
    mask &= ~mask_of(end);
  }
  return sum;
}

Form Words::bitwise(Op op, unsigned width, Form a, Form b) {
  // Given their conjunction.
  const auto from_both = [&](Form both) {
    return op == Op::And ? both : algebra_.add(algebra_.add(a, b), both, op == Op::Or ? -1 : -2);
  };
  if (a.is_constant()) std::swap(a, b);
  if (b.is_constant()) {
    const uint64_t mask = static_cast<uint64_t>(b.constant) & mask_of(width);
    if (op == Op::And) return masked(a, mask, width);
    // The bits that stay and those that change, apart, so that the range is seen.
    const Form kept = algebra_.add(masked(a, ~mask & mask_of(width), width), b);
    return op == Op::Or ? kept : algebra_.subtract(kept, masked(a, mask, width));
  }
  a = as_unsigned(a, width);
  b = as_unsigned(b, width);
  if (algebra_.range(a, guard).high < algebra_.range(b, guard).high) std::swap(a, b);
  // Only the bits from `low` up to `high` can be set in both.
  const unsigned high = std::min(width, bits_in(algebra_.range(b, guard).high));
  const auto is_multiple = [&](Form form, unsigned bits) {
    return algebra_.modulo(form, {power_of_two(bits)}) == Form{};
  };
  unsigned low = 0;
  while (low < high && (is_multiple(a, low + 1) || is_multiple(b, low + 1))) ++low;
  if (low == high) return from_both({});
  const uint64_t common = mask_of(high) & ~mask_of(low);
  const auto field = [&](Form form) {
    return algebra_.modulo(algebra_.floor(form, {power_of_two(low)}), {power_of_two(high - low)});
  };
  const Form first = field(a);
  const Form second = field(b);
  const Form middle = high - low == 1 ? logic(op, truth(first), truth(second))
                                      : algebra_.operation(op, high - low, std::min(first, second),
                                                           std::max(first, second), Range::of_unsigned(high - low));
  if (op == Op::And) return algebra_.scale(middle, power_of_two(low));
  const Form others = algebra_.add(masked(a, ~common & mask_of(width), width), masked(b, mask_of(low), width));
  return algebra_.add(others, middle, power_of_two(low));
}

Form Words::split_address(Op op, Form address, unsigned depth) {
  const Form number = as_signed(address, 64);
  const Range reach = algebra_.range(number, guard);
  const Int object = floor_of(number.constant + kObjectSpan / 2, kObjectSpan);
  const Range own = Range::of_signed(kOffsetBits) + Range{object, object} * kObjectSpan;
  const auto choice = std::ranges::find_if(algebra_.summands(number), [&](const Summand& part) {
    const Atom& atom = algebra_[part.atom];
    return atom.kind == Atom::Kind::Select && (atom.range * part.factor).magnitude() >= kObjectSpan / 2;
  });
  if (!own.contains(reach) && choice != algebra_.summands(number).end() && depth < kMaxAddressChoices) {
    const Condition condition = algebra_[choice->atom].condition;
    const Form then = split_address(op, algebra_.under(condition, number), depth + 1);
    return algebra_.select(condition, then, split_address(op, algebra_.under(!condition, number), depth + 1));
  }
  const bool is_own = (algebra_.marks(number) & (kTrial | kData)) == kTrial || fits(number, own);
  const Form which = is_own ? Form{object} : algebra_.floor(number + kObjectSpan / 2, {kObjectSpan});
  return op == Op::OffsetOf ? algebra_.add(number, which, -kObjectSpan)
                            : algebra_.modulo(which, {power_of_two(64 - kOffsetBits)});
}

}  // namespace gpubmc::summary
