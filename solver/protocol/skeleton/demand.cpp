#include "solver/protocol/skeleton/demand.hpp"

#include <bit>

namespace gpubmc::protocol {

using encoder::Term;
using encoder::TermNode;

uint64_t up_to_highest(uint64_t bits) { return mask_of(std::bit_width(bits)); }

Demand::Demand(const encoder::Program& program) : terms_(*program.terms) {
  for (const encoder::Link& link : program.links) add(link.guard);
  for (const encoder::Stop& stop : program.stops) add(stop.by_chance);
  for (const encoder::Node& node : program.nodes) {
    for (const Term term : {node.guard, node.extent.offset, node.writes}) add(term);
  }
}

void Demand::add(Term term, uint64_t bits) {
  need(term, bits);
  while (!open_.empty()) {
    const Term next = open_.back();
    open_.pop_back();
    pass_on(terms_[next], (*this)[next]);
  }
}

uint64_t Demand::operator[](Term term) const {
  const auto found = bits_.find(term.node);
  return found != bits_.end() ? found->second : 0;
}

void Demand::need(Term term, uint64_t bits) {
  if (term.is_constant()) return;
  bits &= mask_of(term.width);
  if (term.addend != 0) bits |= up_to_highest(bits) & ~mask_of(std::countr_zero(term.addend));
  uint64_t& known = bits_[term.node];
  if ((bits & ~known) != 0) open_.push_back(term);
  known |= bits;
}

void Demand::pass_on(const TermNode& node, uint64_t bits) {
  const auto [a, b, c] = node.arguments;
  const bool is_by_constant = b.exists() && b.is_constant();
  if (node.kind == TermNode::Kind::Extract) return need(a, bits << node.payload);
  if (node.kind == TermNode::Kind::Concat) {
    need(a, bits >> b.width);
    return need(b, bits);
  }
  if (node.is(Op::Trunc) || node.is(Op::ZExt)) return need(a, bits);
  if (node.is(Op::And) && is_by_constant) return need(a, bits & b.addend);
  if (node.is(Op::Or) && is_by_constant) return need(a, bits & ~b.addend);
  if (node.is(Op::Eq) && (pass_on_test_of_bits(a, b) || pass_on_test_of_bits(b, a))) return;
  if (node.is(Op::URem) && is_by_constant && std::has_single_bit(b.addend)) return need(a, bits & (b.addend - 1));
  if ((node.is(Op::LShr) || node.is(Op::AShr)) && is_by_constant && b.addend < a.width)
    return need(a, ~mask_of(b.addend));
  if (node.is(Op::UDiv) && is_by_constant && std::has_single_bit(b.addend)) return need(a, ~(b.addend - 1));
  const bool selects = node.is(Op::Select);
  need(a);
  for (const Term other : {b, c}) need(other, selects ? bits : UINT64_MAX);
}

// Whether setting or clearing some bits changes a value depends on those bits alone.
bool Demand::pass_on_test_of_bits(Term changed, Term original) {
  if (changed.is_constant() || changed.addend != 0) return false;
  const TermNode& node = terms_[changed];
  const Term mask = node.arguments[1];
  if ((!node.is(Op::Or) && !node.is(Op::And)) || node.arguments[0] != original || !mask.is_constant()) return false;
  need(original, node.is(Op::Or) ? mask.addend : ~mask.addend);
  return true;
}

}  // namespace gpubmc::protocol
