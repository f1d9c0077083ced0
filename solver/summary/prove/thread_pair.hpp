// Two threads of one launch, each at its own iterations. The first has the launch's own coordinates, and the second
// has copies of those in which it can differ.
#pragma once

#include "solver/summary/algebra/substitution.hpp"
#include "solver/summary/decide/decider.hpp"
#include "solver/summary/run/summary.hpp"

namespace gpubmc::summary {

class ThreadPair {
 public:
  // `differs` has the coordinates that are copied.
  ThreadPair(Algebra& algebra, const Launch& launch, Marks differs, uint32_t warp_size);

  Form second(Form form) { return second_(form); }
  Condition second(Condition condition) { return second_(condition); }
  Condition in_one_warp() { return algebra_.equal(warp_, second(warp_)); }
  // Whether the first thread's step comes earlier in the program than the second's.
  Condition precedes(const Step& of_first, const Step& of_second);
  // That nothing puts the one step before the other, or the other way round: for a copy a wait that covers it, and then
  // program order or a barrier of both. Only the instances
  // next to the steps are looked at, so this may hold of steps that are ordered, but never fails of those that are not.
  Conjunction unordered(const Access& of_first, const Access& of_second, bool forwards);

 private:
  // A step at some iterations.
  struct Time {
    const Step* step = nullptr;
    std::vector<Form> counters;
  };

  Time time_of(const Step& step, bool is_second);
  Condition precedes(const Time& earlier, const Time& later);
  std::vector<Time> instances_between(const Step& step, const Time& earlier, const Time& later, uint32_t farthest);
  Substitution at(const Time& instance, bool is_second, Condition& exists);
  Condition both_meet(const Time& instance);
  std::vector<Condition> separations(const Time& earlier, const Time& later, Space space);

  Algebra& algebra_;
  const Launch& launch_;
  bool is_one_thread_;
  Substitution second_;
  Form warp_;
  std::map<std::pair<const Step*, std::vector<Form>>, Condition> meetings_;
};

}  // namespace gpubmc::summary
