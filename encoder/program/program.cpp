#include "encoder/program/program.hpp"

#include <algorithm>

namespace gpubmc::encoder {

Term Node::written_to(Terms& terms, const Extent& piece) const {
  if (piece.size == extent.size) return stored;
  return bytes_of(terms, stored, terms.apply(Op::Sub, piece.offset, extent.offset), piece.size);
}

bool continues_sequence(const Node& write, const Node& read) {
  const auto is_step = [](const Node& node) {
    return is_shared_step(node.instruction->access.barrier_use, node.space);
  };
  return inclusive(write, read) || (is_step(write) && is_step(read));
}

bool Program::has_asynchronous_nodes() const {
  return std::ranges::any_of(nodes, [](const Node& node) {
    return node.kind == Node::Kind::Access && (node.agent != kNoAgent || node.visited != kNone<ThreadId> ||
                                               node.instruction->access.barrier_use != BarrierUse::None);
  });
}

Term reads_with(Terms& terms, const Node& access, bool (*wanted)(Order)) {
  const AccessMode& mode = access.instruction->access;
  if (access.passes.exists()) return wanted(mode.order) ? terms.both(access.guard, access.passes) : kFalse;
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
