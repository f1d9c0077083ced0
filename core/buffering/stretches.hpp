// A stretch leads from an atomic read to a later atomic write, by program order, barriers, launches and joins. A cycle
// of those with `rf` is made of stretches. This finds all that start at one read, and what holds on every path of each.
#pragma once

#include <map>

#include "core/buffering/targets.hpp"

namespace gpubmc {

struct Stretch {
  const Instruction* write = nullptr;
  bool is_dependent = false;
  bool is_ordered = false;  // it lies in `hb`
  bool acquires = false;    // at the read, or at a fence of its thread that is as wide
  bool releases = false;    // at the write, or at such a fence
  bool passes_on = false;   // it acquires, and then releases
};

// The place of an instruction, or of the terminator after them.
struct Point {
  FunctionId function{};
  CodeBlockId block{};
  uint32_t at = 0;
  auto operator<=>(const Point&) const = default;
};

class Stretches {
 public:
  Stretches(const Code& code, const Targets& targets);

  struct Found {
    std::vector<Stretch> stretches;
    bool may_acquire = false;  // on some path, at any scope
  };
  Found from(Point read) const;

  // The atomic accesses of the functions that can run.
  const std::vector<Point>& atomics() const { return atomics_; }
  const Instruction& operator[](Point point) const { return code_[point.function][point.block].body[point.at]; }

 private:
  class Walk;

  void add(Point point, std::vector<FunctionId>& work);

  const Code& code_;
  const Targets& targets_;
  std::vector<Point> atomics_;
  std::vector<Point> unaligned_barriers_;
  std::vector<Point> joins_;                        // and waits for agents
  std::map<FunctionId, std::vector<Point>> calls_;  // by callee; every function that can run has an entry
  std::set<std::pair<FunctionId, Op>> started_;     // each with the operation that waits for its end
};

}  // namespace gpubmc
