// The events at which `sw` starts and ends: the access itself if it releases or acquires, or else a fence beside it.
#pragma once

#include "encoder/axioms/locations.hpp"

namespace gpubmc::encoder {

struct Endpoint {
  NodeId node{};
  Term guard;                   // when it takes that role
  Spaces spaces = Spaces::All;  // that it synchronises in that role
};

// All that decides with whom an event is inclusive.
using ScopeInstance = std::pair<Scope, Place>;

class SwEndpoints {
 public:
  SwEndpoints(EncodingContext& encoding, const Locations& locations);

  // Where `sw` can start if it passes through this write, and end if it passes through this read; the nearest first.
  std::vector<Endpoint> heads(NodeId write) const;
  std::vector<Endpoint> tails(NodeId read) const;

  ScopeInstance scope_instance(NodeId id) const { return {program_[id].scope, program_[id].place}; }

 private:
  using ByThread = std::unordered_map<ThreadId, std::vector<NodeId>>;

  std::span<const NodeId> in_thread_of(NodeId access, const ByThread& nodes) const;
  Endpoint endpoint(NodeId id, Term guard, NodeId access) const;
  bool is_covered(const std::vector<Endpoint>& nearer, const Endpoint& further, Term matters) const;

  Context& context_;
  const Program& program_;
  Terms& terms_;
  const Locations& locations_;
  ByThread releasing_;
  ByThread acquire_fences_;
};

}  // namespace gpubmc::encoder
