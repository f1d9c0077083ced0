#include "encoder/program/program.hpp"

#include <bit>

namespace gpubmc::encoder {

Extent concrete_extent(int64_t offset, unsigned size) {
  const auto alignment = static_cast<uint8_t>(1U << std::countr_zero(static_cast<uint64_t>(offset) | size));
  return {Term::constant(static_cast<uint64_t>(offset), 64),
          {offset, offset + (size - 1)},
          static_cast<uint8_t>(size),
          alignment};
}

Term overlap(Terms& terms, const Extent& a, const Extent& b) {
  if (!a.hull.meets(b.hull)) return kFalse;
  if (a.size == b.size && a.alignment == a.size && b.alignment == b.size) return terms.equal(a.offset, b.offset);
  const Term gap = terms.apply(Op::Sub, a.offset, b.offset).plus(a.size - 1);
  return terms.apply(Op::Ult, gap, Term::constant(a.size + b.size - 1, 64));
}

Term reads_with(Terms& terms, const Node& access, bool (*wanted)(Order)) {
  const AccessMode& mode = access.instruction->access;
  if (access.instruction->op != Op::CompareExchange || wanted(mode.order) == wanted(mode.failure_order)) {
    return wanted(mode.order) ? access.guard : kFalse;
  }
  return wanted(mode.order) ? access.writes : terms.both(access.guard, !access.writes);
}

std::unordered_map<ThreadId, std::vector<NodeId>> Program::nodes_by_thread() const {
  std::unordered_map<ThreadId, std::vector<NodeId>> found;
  for (size_t at = 0; at < nodes.size(); ++at) {
    if (nodes[at].thread != kNone<ThreadId>) found[nodes[at].thread].push_back(make_id<NodeId>(at));
  }
  return found;
}

}  // namespace gpubmc::encoder
