#include "frontend/concolic/terms.hpp"

#include <algorithm>
#include <unordered_set>

namespace gpubmc::frontend::concolic {

InputId Inputs::intern(Input input, uint64_t scope) {
  const auto [known, is_new] =
      ids_.try_emplace({input.name, mix(scope, input.width)}, make_id<InputId>(inputs_.size()));
  if (is_new) inputs_.push_back(std::move(input));
  return known->second;
}

uint64_t Inputs::value(InputId id, const Assignment& assignment) const {
  const auto found = assignment.find(id);
  return (found != assignment.end() ? found->second : (*this)[id].usual) & mask_of((*this)[id].width);
}

Scalar Terms::add(const Term& term) {
  const auto follows = [&](TermId operand) { return follows_inputs(operand); };
  follows_inputs_.push_back(term.kind == Term::Kind::Input ||
                            (term.kind != Term::Kind::Opaque && std::ranges::any_of(term.operands, follows)));
  terms_.push_back(term);
  return {term.bits, make_id<TermId>(terms_.size() - 1)};
}

TermId Terms::term_of(Scalar value, unsigned width) {
  return value.is_symbolic() ? value.term : add({.width = static_cast<uint8_t>(width), .bits = value.bits}).term;
}

Scalar Terms::input(InputId id, unsigned width, uint64_t bits) {
  return add({.kind = Term::Kind::Input, .width = static_cast<uint8_t>(width), .detail = index(id), .bits = bits});
}

Scalar Terms::apply(Op op, unsigned width, unsigned from, Scalar a, Scalar b, Scalar c) {
  if (op == Op::Select && !a.is_symbolic()) return a.bits != 0 ? b : c;
  const uint64_t bits = gpubmc::evaluate(op, width, from, a.bits, b.bits, c.bits);
  if (!a.is_symbolic() && !b.is_symbolic()) return {bits};
  if (op == Op::Trunc) return extract(a, 0, width);
  if (op == Op::Add && !b.is_symbolic() && b.bits == 0) return a;
  Term term{.kind = Term::Kind::Operation, .op = op, .width = static_cast<uint8_t>(width), .bits = bits};
  term.operands[0] = term_of(a, op == Op::Select ? 1 : from);
  if (op != Op::ZExt && op != Op::SExt) term.operands[1] = term_of(b, from);
  if (op == Op::Select) term.operands[2] = term_of(c, from);
  return add(term);
}

Scalar Terms::opaque(unsigned width, uint64_t bits, Scalar a, Scalar b) {
  if (!a.is_symbolic() && !b.is_symbolic()) return {bits};
  return add({.kind = Term::Kind::Opaque,
              .width = static_cast<uint8_t>(width),
              .bits = bits,
              .operands = {a.term, b.term, kNone<TermId>}});
}

Scalar Terms::join(Scalar low, unsigned low_width, Scalar high, unsigned high_width) {
  if (low_width == 0) return high;
  const uint64_t bits = low.bits | high.bits << low_width;
  if (!low.is_symbolic() && !high.is_symbolic()) return {bits};
  return add({.kind = Term::Kind::Joined,
              .width = static_cast<uint8_t>(low_width + high_width),
              .bits = bits,
              .operands = {term_of(low, low_width), term_of(high, high_width), kNone<TermId>}});
}

Scalar Terms::extract(Scalar whole, unsigned first_bit, unsigned width) {
  const uint64_t bits = whole.bits >> first_bit & mask_of(width);
  if (!whole.is_symbolic()) return {bits};
  const Term term = (*this)[whole.term];
  if (term.kind == Term::Kind::Constant) return {bits};
  if (first_bit == 0 && width == term.width) return whole;
  const bool widens = term.kind == Term::Kind::Operation && (term.op == Op::ZExt || term.op == Op::SExt);
  if (term.kind == Term::Kind::Joined || widens) {
    const auto part = [&](unsigned at) { return Scalar{(*this)[term.operands[at]].bits, term.operands[at]}; };
    const unsigned low_width = (*this)[term.operands[0]].width;
    if (first_bit + width <= low_width) return extract(part(0), first_bit, width);
    if (first_bit >= low_width && !widens) return extract(part(1), first_bit - low_width, width);
  }
  return add({.kind = Term::Kind::Extract,
              .width = static_cast<uint8_t>(width),
              .detail = first_bit,
              .bits = bits,
              .operands = {whole.term, kNone<TermId>, kNone<TermId>}});
}

std::vector<TermId> Terms::cone(TermId root) const {
  if (root == kNone<TermId>) return {};
  std::vector<TermId> found{root};
  std::unordered_set<TermId> seen{root, kNone<TermId>};
  for (size_t at = 0; at < found.size(); ++at) {
    for (const TermId operand : (*this)[found[at]].operands) {
      if (seen.insert(operand).second) found.push_back(operand);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::set<InputId> Terms::inputs_of(Scalar value) const {
  std::set<InputId> found;
  for (const TermId id : cone(value.term)) {
    if ((*this)[id].kind == Term::Kind::Input) found.insert(make_id<InputId>((*this)[id].detail));
  }
  return found;
}

InputId Terms::plain_input(Scalar value) const {
  for (TermId id = value.term; id != kNone<TermId>; id = (*this)[id].operands[0]) {
    const Term& term = (*this)[id];
    if (term.kind == Term::Kind::Input) return make_id<InputId>(term.detail);
    const bool widens = term.kind == Term::Kind::Operation && (term.op == Op::ZExt || term.op == Op::SExt);
    if (!widens && (term.kind != Term::Kind::Extract || term.detail != 0)) break;
  }
  return kNone<InputId>;
}

uint64_t evaluate(const Terms& terms, const Term& term, const std::array<uint64_t, 3>& operands) {
  const auto [a, b, c] = operands;
  switch (term.kind) {
    case Term::Kind::Operation: return gpubmc::evaluate(term.op, term.width, terms[term.operands[0]].width, a, b, c);
    case Term::Kind::Joined: return a | b << terms[term.operands[0]].width;
    case Term::Kind::Extract: return a >> term.detail & mask_of(term.width);
    default: return term.bits;
  }
}

}  // namespace gpubmc::frontend::concolic
