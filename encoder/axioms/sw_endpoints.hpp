// The events at which `sw` starts and ends: the access itself if it releases or acquires, or else a fence beside it.
#pragma once

#include "encoder/axioms/communication.hpp"

namespace gpubmc::encoder {

struct End {
  NodeId node{};
  Term guard;  // when it takes that role
};

using Standpoint = std::pair<Scope, Place>;

class Ends {
 public:
  Ends(const Program& program, Communication& communication);

  // Both give the nearest first.
  std::vector<End> heads(NodeId write) const;
  std::vector<End> tails(NodeId read) const;

  Standpoint standpoint(NodeId id) const { return {program_[id].scope, program_[id].place}; }
  Spaces spaces(NodeId id) const {
    return program_[id].kind == Node::Kind::Fence ? program_[id].instruction->access.spaces : Spaces::All;
  }

 private:
  using ByThread = std::unordered_map<ThreadId, std::vector<NodeId>>;

  std::span<const NodeId> in_thread_of(NodeId access, const ByThread& nodes) const;
  bool is_covered(const std::vector<End>& nearer, NodeId id, Term matters) const;

  const Program& program_;
  Terms& terms_;
  Communication& communication_;
  ByThread releasing_;
  ByThread acquire_fences_;
};

}  // namespace gpubmc::encoder
