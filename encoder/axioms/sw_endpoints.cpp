#include "encoder/axioms/sw_endpoints.hpp"

#include <algorithm>

namespace gpubmc::encoder {

SwEndpoints::SwEndpoints(EncodingContext& encoding, const Locations& locations)
    : context_(encoding.context), program_(encoding.program), terms_(encoding.terms), locations_(locations) {
  for (size_t at = 0; at < program_.nodes.size(); ++at) {
    const Node& node = program_.nodes[at];
    const bool is_fence = node.kind == Node::Kind::Fence;
    if (releases(node.order()) && (is_fence || node.may_write()))
      releasing_[node.thread].push_back(make_id<NodeId>(at));
    if (acquires(node.order()) && is_fence) acquire_fences_[node.thread].push_back(make_id<NodeId>(at));
  }
}

std::span<const NodeId> SwEndpoints::in_thread_of(NodeId access, const ByThread& nodes) const {
  const auto own = nodes.find(program_[access].thread);
  return own == nodes.end() ? std::span<const NodeId>() : own->second;
}

Endpoint SwEndpoints::endpoint(NodeId id, Term guard, NodeId access) const {
  const AccessMode& mode = program_[id].instruction->access;
  const Space through = program_[access].space;
  return {id, guard,
          synchronised(program_[id].kind == Node::Kind::Fence ? mode.spaces : mode.spaces_at(through), through)};
}

// Part of the reduction `subsumption`. An endpoint adds nothing to `hb` if one nearer to the access has the same scope,
// at least its spaces, and is executed whenever it matters: the two are connected by program order.
bool SwEndpoints::is_covered(const std::vector<Endpoint>& nearer, const Endpoint& further, Term matters) const {
  if (!context_.options.uses(Reduction::Subsumption)) return false;
  const bool covered = std::ranges::any_of(nearer, [&](const Endpoint& end) {
    return scope_instance(end.node) == scope_instance(further.node) &&
           (end.spaces & further.spaces) == further.spaces && terms_.implies(matters, end.guard);
  });
  if (covered) context_.applied(Reduction::Subsumption, "sw endpoints left out");
  return covered;
}

std::vector<Endpoint> SwEndpoints::heads(NodeId write) const {
  std::vector<Endpoint> found;
  const std::span<const NodeId> earlier = in_thread_of(write, releasing_);
  for (auto at = std::ranges::upper_bound(earlier, write); at != earlier.begin();) {
    const Node& head = program_[*--at];
    const bool is_fence = head.kind == Node::Kind::Fence;
    const Term guard = is_fence ? head.guard : terms_.both(head.writes, locations_.same_extent(*at, write));
    const Endpoint end = endpoint(*at, guard, write);
    if (guard != kFalse && end.spaces != Spaces::None && !is_covered(found, end, program_[write].writes))
      found.push_back(end);
  }
  return found;
}

std::vector<Endpoint> SwEndpoints::tails(NodeId read) const {
  std::vector<Endpoint> found;
  const Node& reader = program_[read];
  if (reader.instruction->access.is_reduction) return found;
  if (const Term guard = reads_with(terms_, reader, acquires); guard != kFalse)
    found.push_back(endpoint(read, guard, read));
  for (const NodeId other :
       context_.options.rules().later_loads_acquire ? locations_.rivals(read) : std::vector<NodeId>{}) {
    const Node& again = program_[other];
    if (other < read || again.thread != reader.thread || !again.reads() || again.instruction->access.is_reduction)
      continue;
    const Term guard = terms_.both(reads_with(terms_, again, acquires), locations_.same_extent(read, other));
    if (guard != kFalse) found.push_back(endpoint(other, guard, read));
  }
  const std::span<const NodeId> later = in_thread_of(read, acquire_fences_);
  for (auto at = std::ranges::upper_bound(later, read); at != later.end(); ++at) {
    const Endpoint end = endpoint(
        *at, reader.passes.exists() ? terms_.both(program_[*at].guard, reader.passes) : program_[*at].guard, read);
    if (end.spaces != Spaces::None && !is_covered(found, end, end.guard) && !is_covered(found, end, reader.guard))
      found.push_back(end);
  }
  return found;
}

}  // namespace gpubmc::encoder
