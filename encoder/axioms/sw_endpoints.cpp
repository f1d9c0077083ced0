#include "encoder/axioms/sw_endpoints.hpp"

#include <algorithm>

namespace gpubmc::encoder {

Ends::Ends(const Program& program, Communication& communication)
    : program_(program), terms_(*program.terms), communication_(communication) {
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    const bool is_fence = node.kind == Node::Kind::Fence;
    if (releases(node.order()) && (is_fence || node.may_write()))
      releasing_[node.thread].push_back(make_id<NodeId>(at));
    if (acquires(node.order()) && is_fence) acquire_fences_[node.thread].push_back(make_id<NodeId>(at));
  }
}

std::span<const NodeId> Ends::in_thread_of(NodeId access, const ByThread& nodes) const {
  const auto own = nodes.find(program_[access].thread);
  return own == nodes.end() ? std::span<const NodeId>() : own->second;
}

// An end nearer to the access does all that this one does, if it is there whenever this one matters.
bool Ends::is_covered(const std::vector<End>& nearer, NodeId id, Term matters) const {
  return std::ranges::any_of(nearer, [&](const End& end) {
    return standpoint(end.node) == standpoint(id) && (spaces(end.node) & spaces(id)) == spaces(id) &&
           terms_.implies(matters, end.guard);
  });
}

std::vector<End> Ends::heads(NodeId write) const {
  std::vector<End> found;
  const std::span<const NodeId> earlier = in_thread_of(write, releasing_);
  for (auto at = std::ranges::upper_bound(earlier, write); at != earlier.begin();) {
    const Node& head = program_[*--at];
    const bool is_fence = head.kind == Node::Kind::Fence;
    const Term guard = is_fence ? head.guard : terms_.both(head.writes, communication_.same_extent(*at, write));
    if (guard != kFalse && !is_covered(found, *at, program_[write].writes)) found.push_back({*at, guard});
  }
  return found;
}

std::vector<End> Ends::tails(NodeId read) const {
  std::vector<End> found;
  const Node& reader = program_[read];
  if (reader.instruction->access.is_reduction) return found;
  if (const Term guard = reads_with(terms_, reader, acquires); guard != kFalse) found.push_back({read, guard});
  const std::span<const NodeId> later = in_thread_of(read, acquire_fences_);
  for (auto at = std::ranges::upper_bound(later, read); at != later.end(); ++at) {
    const Term guard = program_[*at].guard;
    if (!is_covered(found, *at, guard) && !is_covered(found, *at, reader.guard)) found.push_back({*at, guard});
  }
  return found;
}

}  // namespace gpubmc::encoder
