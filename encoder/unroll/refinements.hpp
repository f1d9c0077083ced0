// The unroller works by abstraction refinement. It assumes that no two threads contend for a byte, that no stored value
// is needed and that short unrollings are enough. Each assumption is checked as it goes. What refutes one is recorded
// here, and unrolling starts again, so the round that yields a Program has none that is false. Refinements only grow.
#pragma once

#include <map>
#include <set>

#include "core/execution/thresholds.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

// A set of bytes, as disjoint runs.
class ByteSet {
 public:
  void add(ByteRange range);
  void add(const ByteSet& other);
  bool meets(const ByteRange& range) const;
  bool covers(const ByteRange& range) const;

 private:
  std::map<int64_t, int64_t> runs_;  // first to last
};

// A thread can receive a pointer to an object that another thread, unrolled later, allocates.
struct Escaped {
  ObjectInfo info;
  bool has_symbolic_size = false;
};

struct Refinements {
  // Every access to these bytes becomes a node, and the solver decides what it reads.
  std::map<ObjectId, ByteSet> contended;
  std::map<ObjectId, unsigned> rounds_contended;
  // Stores and exchanges whose value something was seen to need.
  std::set<InstructionId> needed_values;
  // Objects with an atomic write that releases. A read of any other synchronises with nothing.
  std::set<ObjectId> released;
  // The objects whose address became an integer or went to memory, and so the targets of a pointer of unclear origin.
  std::map<ObjectId, Escaped> escaped;
  std::map<BoundId, uint64_t> bounds;
  // For the reduction `probe`: two threads that were seen to conflict, by plain accesses if any were.
  std::vector<ThreadId> suspects;
  bool stops_at_first_conflict = false;  // a round ends at the first conflict of a plain access
  // For the reduction `protocols`: an atomic access was seen to conflict.
  bool has_contended_atomic = false;
  // For the same: each stop is a bridge in its thread, and later guards take for granted that it was not reached. Then
  // a thread that waits is no part of the guards of those that follow it. No solver may be given such a Program.
  bool stops_are_nodes = false;
  // Paths that ran ahead of a barrier made too many states; see BarrierMatcher::pass_together.
  bool holds_paths_back = false;
  // For the reduction `pipelines`: the objects, besides shared memory, that barrier intervals do not keep in order; and
  // why it does not apply.
  std::set<ObjectId> clocked;
  std::optional<std::string> declined_pipelines;

  void add_contended(const std::map<ObjectId, ByteSet>& found, const Thresholds& thresholds);
};

}  // namespace gpubmc::encoder
