#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

Term Node::written_to(Terms& terms, const Extent& piece) const {
  if (piece.size == extent.size) return stored;
  return bytes_of(terms, stored, terms.apply(Op::Sub, piece.offset, extent.offset), piece.size);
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
