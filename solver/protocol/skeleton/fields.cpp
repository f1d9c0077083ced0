#include "solver/protocol/skeleton/fields.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace gpubmc::protocol {
namespace {

using encoder::Node;
using encoder::Term;
using encoder::TermNode;

uint64_t up_to_highest(uint64_t bits) { return mask_of(std::bit_width(bits)); }

bool adds_constant(const Node& node) {
  return node.instruction->op == Op::Update && node.loaded.exists() && node.stored.base() == node.loaded;
}

// The bits of each term that can change what a thread does.
class Demand {
 public:
  Demand(const encoder::Program& program, const Roles& roles) : terms_(*program.terms) {
    for (const encoder::Link& link : program.links) need(link.guard);
    for (const encoder::Stop& stop : program.stops) need(stop.by_chance);
    for (size_t at = 0; at < program.nodes.size(); ++at) {
      const Node& node = program.nodes[at];
      for (const Term term : {node.guard, node.extent.offset, node.writes}) need(term);
      if (roles.of_nodes[at].role == Role::Word && !adds_constant(node)) need(node.stored);
    }
    while (!open_.empty()) {
      const Term term = open_.back();
      open_.pop_back();
      pass_on(terms_[term], (*this)[term]);
    }
  }

  uint64_t operator[](Term term) const {
    const auto found = bits_.find(term.node);
    return found != bits_.end() ? found->second : 0;
  }

 private:
  void need(Term term, uint64_t bits = UINT64_MAX) {
    if (term.is_constant()) return;
    bits &= mask_of(term.width);
    if (term.addend != 0) bits |= up_to_highest(bits) & ~mask_of(std::countr_zero(term.addend));
    uint64_t& known = bits_[term.node];
    if ((bits & ~known) != 0) open_.push_back(term);
    known |= bits;
  }

  void pass_on(const TermNode& node, uint64_t bits) {
    const auto [a, b, c] = node.arguments;
    const bool is_by_constant = b.exists() && b.is_constant();
    if (node.kind == TermNode::Kind::Extract) return need(a, bits << node.payload);
    if (node.kind == TermNode::Kind::Concat) {
      need(a, bits >> b.width);
      return need(b, bits);
    }
    if (node.is(Op::Trunc) || node.is(Op::ZExt)) return need(a, bits);
    if (node.is(Op::And) && is_by_constant) return need(a, bits & b.addend);
    if (node.is(Op::URem) && is_by_constant && std::has_single_bit(b.addend)) return need(a, bits & (b.addend - 1));
    if ((node.is(Op::LShr) || node.is(Op::AShr)) && is_by_constant && b.addend < a.width)
      return need(a, ~mask_of(b.addend));
    if (node.is(Op::UDiv) && is_by_constant && std::has_single_bit(b.addend)) return need(a, ~(b.addend - 1));
    const bool selects = node.is(Op::Select);
    need(a);
    for (const Term other : {b, c}) need(other, selects ? bits : UINT64_MAX);
  }

  const encoder::Terms& terms_;
  std::unordered_map<encoder::TermId, uint64_t> bits_;
  std::vector<Term> open_;
};

// The words whose accesses are all strong, at constant addresses, and only add constants: by object and offset.
std::map<std::pair<ObjectId, uint64_t>, std::vector<size_t>> counters_of(const encoder::Program& program,
                                                                         const Roles& roles) {
  std::map<std::pair<ObjectId, uint64_t>, std::vector<size_t>> words;
  std::set<ObjectId> has_moving;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (roles.of_nodes[at].role != Role::Word) continue;
    if (!node.extent.offset.is_constant()) has_moving.insert(node.object);
    words[{node.object, node.extent.offset.addend}].push_back(at);
  }
  std::erase_if(words, [&](const auto& word) {
    std::set<uint64_t> amounts;
    for (const size_t at : word.second) {
      const Node& node = program.nodes[at];
      if (!roles.of_nodes[at].is_strong || (node.may_write() && !adds_constant(node))) return true;
      if (node.may_write() && node.stored.addend != 0) amounts.insert(node.stored.addend);
    }
    return amounts.size() < 2 || has_moving.contains(word.first.first);
  });
  return words;
}

}  // namespace

std::optional<Roles> with_fields(const encoder::Program& program, const Roles& roles) {
  const auto words = counters_of(program, roles);
  if (words.empty()) return std::nullopt;
  const Demand demand(program, roles);
  const auto added_by = [&](size_t at) { return program.nodes[at].may_write() ? program.nodes[at].stored.addend : 0; };
  const auto used_by = [&](size_t at) { return added_by(at) | demand[program.nodes[at].loaded]; };
  std::optional<Roles> split;
  for (const auto& [place, nodes] : words) {
    // The widest low field leaves the most room before a carry.
    for (unsigned width = 8 * program.nodes[nodes[0]].extent.size; --width > 0;) {
      const uint64_t low = mask_of(width);
      const auto adds_to = [&](uint64_t field) {
        return std::ranges::any_of(nodes, [&](size_t at) { return (added_by(at) & field) != 0; });
      };
      const auto uses_both = [&](size_t at) { return (used_by(at) & low) != 0 && (used_by(at) & ~low) != 0; };
      if (!adds_to(low) || !adds_to(~low) || std::ranges::any_of(nodes, uses_both)) continue;
      if (!split) split = roles;
      for (const size_t at : nodes) split->of_nodes[at].field = (used_by(at) & ~low) != 0 ? ~low : low;
      break;
    }
  }
  return split;
}

}  // namespace gpubmc::protocol
