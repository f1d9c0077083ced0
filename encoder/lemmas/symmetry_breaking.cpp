#include "encoder/lemmas/symmetry_breaking.hpp"

#include <algorithm>

namespace gpubmc::encoder {

SymmetryBreaking::SymmetryBreaking(EncodingContext& encoding, const Locations& locations) {
  const Program& program = encoding.program;
  for (uint32_t number = 0; number < program.derived.symmetry_orders.size(); ++number) {
    const SymmetryOrder& order = program.derived.symmetry_orders[number];
    const auto is_made = [&](NodeId write) { return program[write].guard != kFalse; };
    if (!std::ranges::all_of(order.writes, is_made) || !locations.is_ordered(order.writes[0])) continue;
    std::unordered_map<ThreadId, uint32_t> ranks;
    for (uint32_t rank = 0; rank < order.writes.size(); ++rank) {
      ranks[program[order.writes[rank]].thread] = rank;
      if (rank == 0 || !order.unmade_go_last) continue;
      encoding.formula.add({!program[order.writes[rank]].guard, program[order.writes[rank - 1]].guard});
      for (const std::vector<NodeId>& stage : order.stages)
        encoding.formula.add({!program[stage[rank]].guard, program[stage[rank - 1]].guard});
    }
    for (const NodeId access : encoding.classes[encoding.classes.of(order.writes[0])].accesses) {
      const auto rank = ranks.find(program[access].thread);
      if (rank == ranks.end()) continue;
      const NodeId write = order.writes[rank->second];
      ranks_[access] = {number, rank->second, access <= write, access >= write};
    }
  }
}

std::optional<bool> SymmetryBreaking::fixed_order(NodeId a, NodeId b) const {
  const auto first = ranks_.find(a);
  const auto second = ranks_.find(b);
  if (first == ranks_.end() || second == ranks_.end() || first->second.order != second->second.order)
    return std::nullopt;
  const auto precedes = [](const Rank& x, const Rank& y) {
    return x.is_up_to_write && y.is_from_write && x.thread < y.thread;
  };
  if (precedes(first->second, second->second)) return true;
  if (precedes(second->second, first->second)) return false;
  return std::nullopt;
}

}  // namespace gpubmc::encoder
