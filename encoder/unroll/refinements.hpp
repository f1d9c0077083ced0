// The unroller is an optimist: it assumes that no two threads contend for a byte, that no stored value matters and
// that short unrollings are enough. What proves it wrong is kept here, and it starts again. Lessons only grow.
#pragma once

#include <map>
#include <set>

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

// A set of bytes, as disjoint runs.
class ByteSet {
 public:
  void add(Hull hull);
  void add(const ByteSet& other);
  bool meets(const Hull& hull) const;
  bool covers(const Hull& hull) const;

 private:
  std::map<int64_t, int64_t> runs_;  // first to last
};

// A thread can receive a pointer to an object that another thread, unrolled later, allocates.
struct Escaped {
  ObjectInfo info;
  bool has_symbolic_size = false;
};

struct Lessons {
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
  bool copies_matter = false;
  // Two threads that were seen to conflict, by plain accesses if any were.
  std::vector<ThreadId> suspects;
  bool hurries_suspects = false;  // a round ends at the first conflict of a plain access

  void add_contended(const std::map<ObjectId, ByteSet>& found);
};

// How far loops, recursion and threads are followed.
class Bounds {
 public:
  Bounds(const Code& code, const Options& options, Lessons& lessons)
      : code_(code), options_(options), lessons_(lessons) {}

  static BoundId of(LoopId loop) { return make_id<BoundId>(index(loop)); }
  BoundId of(FunctionId recursive) const { return make_id<BoundId>(code_.loops.size() + index(recursive)); }

  uint64_t operator[](BoundId bound) const;
  // How many iterations a loop with a concrete exit test gets for free when it has a symbolic one too.
  uint64_t free_iterations(LoopId loop) const;
  bool can_deepen(BoundId bound) const { return (*this)[bound] < ceiling(bound); }
  void deepen(BoundId bound);

 private:
  uint64_t ceiling(BoundId bound) const;

  const Code& code_;
  const Options& options_;
  Lessons& lessons_;
};

}  // namespace gpubmc::encoder
