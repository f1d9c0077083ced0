#include "encoder/axioms/coherence_order.hpp"

#include "encoder/axioms/shortcuts.hpp"

namespace gpubmc::encoder {

// By coherence, the order agrees with `hb`. Links go from lower ids to higher ones.
std::optional<bool> CoherenceOrder::known_order(NodeId a, NodeId b) {
  if (encoding_.static_order.either_way(a, b, program_[a].space)) return a < b;
  return encoding_.shortcuts.fixed_order(a, b);
}

Term CoherenceOrder::before(NodeId a, NodeId b) {
  if (const auto known = known_order(a, b)) return truth(*known);
  Term& inverted = inversions_[pair_key(a, b)];
  if (!inverted.exists()) inverted = formula_.fresh();
  return a < b ? !inverted : inverted;
}

std::optional<bool> CoherenceOrder::modelled_order(Valuation& model, NodeId a, NodeId b) {
  if (!share_a_byte(model, program_[a].extent, program_[b].extent)) return std::nullopt;
  if (const auto known = known_order(a, b)) {
    return classes_.of(a) == classes_.of(b) || model.holds(locations_.are_bound(a, b)) ? known : std::nullopt;
  }
  const auto inverted = inversions_.find(pair_key(a, b));
  if (inverted == inversions_.end()) return std::nullopt;
  return model.holds(inverted->second) != (a < b);
}

std::array<Term, 5> CoherenceOrder::communicates(NodeId a, NodeId b) {
  const Node& first = program_[a];
  const Node& second = program_[b];
  const bool one_stores = first.writes == first.guard || second.writes == second.guard;
  const Term one_writes = one_stores ? kTrue : terms_.either(first.writes, second.writes);
  return {first.guard, second.guard, one_writes, locations_.overlap(a, b),
          one_writes == kFalse ? kFalse : before(a, b)};
}

void CoherenceOrder::forbid_triangles(NodeId a) {
  const std::vector<NodeId> others = locations_.rivals(a);
  for (const NodeId b : others) {
    for (const NodeId c : others) {
      if (a < b && a < c && b != c && locations_.overlap(b, c) != kFalse) forbid_cycle(std::array{a, b, c});
    }
  }
}

// A static `hb` edge constrains the order only if both accesses execute and are bound, so for accesses at different
// address terms the clause gets those conditions too.
void CoherenceOrder::forbid_cycle(std::span<const NodeId> cycle) {
  std::vector<Term> clause;
  for (size_t at = 0; at < cycle.size(); ++at) {
    const NodeId from = cycle[at];
    const NodeId to = cycle[(at + 1) % cycle.size()];
    const Term step = before(from, to);
    if (step == kFalse) return;
    clause.push_back(!step);
    if (step == kTrue && classes_.of(from) != classes_.of(to))
      clause.insert(clause.end(), {!program_[from].guard, !program_[to].guard, !locations_.are_bound(from, to)});
  }
  formula_.add(clause);
}

Term CoherenceOrder::final_value(const InitialContents& initial, const Extent& extent) {
  std::vector<NodeId> writes;
  unsigned size = extent.alignment;
  for (size_t at = 0; at < program_.nodes.size(); ++at) {
    const Node& node = program_.nodes[at];
    if (!node.may_write() || node.object != initial.object || !node.extent.range.meets(extent.range)) continue;
    writes.push_back(make_id<NodeId>(at));
    size = std::min<unsigned>(size, node.extent.alignment);
  }
  Term whole;
  for (unsigned from = 0; from < extent.size; from += size) {
    const Extent piece = piece_of(extent, from, size);
    const auto hits = [&](NodeId write) {
      return terms_.both(program_[write].writes, locations_.covers(write, piece));
    };
    Term value = initial.read(terms_, piece);
    for (const NodeId write : writes) {
      Term is_last = hits(write);
      for (const NodeId other : writes) {
        if (other != write && is_last != kFalse && hits(other) != kFalse)
          is_last = terms_.both(is_last, terms_.either(!hits(other), before(other, write)));
      }
      if (is_last != kFalse) value = terms_.select(is_last, program_[write].written_to(terms_, piece), value);
    }
    whole = from == 0 ? value : terms_.concat(value, whole);
  }
  return whole;
}

}  // namespace gpubmc::encoder
