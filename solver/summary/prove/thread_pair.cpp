#include "solver/summary/prove/thread_pair.hpp"

namespace gpubmc::summary {
namespace {

size_t shared_loops(const Nest& a, const Nest& b) { return std::ranges::mismatch(a, b).in1 - a.begin(); }

}  // namespace

ThreadPair::ThreadPair(Algebra& algebra, const Launch& launch, Marks differs, uint32_t warp_size)
    : algebra_(algebra), launch_(launch), second_(algebra), warp_(algebra.floor(launch.rank(algebra), {warp_size})) {
  const auto copy = [&](Form coordinate) {
    const Atom* atom = algebra.as_atom(coordinate);
    if (atom != nullptr && (atom->marks & differs) != 0)
      second_.set(coordinate, algebra.coordinate(atom->name + kMaxCoordinates, atom->range));
  };
  std::ranges::for_each(launch.thread_index, copy);
  std::ranges::for_each(launch.block_index, copy);
  const auto copy_counters = [&](const Step& step) {
    for (const Level& level : step.nest) copy(level.counter);
  };
  std::ranges::for_each(launch.accesses, copy_counters);
  std::ranges::for_each(launch.barriers, copy_counters);
}

ThreadPair::Time ThreadPair::time_of(const Step& step, bool is_second) {
  Time time{&step};
  for (const Level& level : step.nest) time.counters.push_back(is_second ? second(level.counter) : level.counter);
  return time;
}

Condition ThreadPair::precedes(const Time& earlier, const Time& later) {
  Condition holds = earlier.step->position < later.step->position ? kAlways : kNever;
  for (size_t level = shared_loops(earlier.step->nest, later.step->nest); level-- > 0;) {
    const Form ahead = algebra_.subtract(later.counters[level], earlier.counters[level]);
    holds = algebra_.choose(holds, algebra_.at_least_zero(ahead), algebra_.at_least_zero(ahead - 1));
  }
  return holds;
}

Condition ThreadPair::precedes(const Step& of_first, const Step& of_second) {
  return precedes(time_of(of_first, false), time_of(of_second, true));
}

// In the earlier step's iteration or the next, at each level that they share, and in the later step's. Other loops are
// at their starts.
std::vector<ThreadPair::Time> ThreadPair::instances_between(const Barrier& barrier, const Time& earlier,
                                                            const Time& later) {
  std::vector<Time> instances;
  const auto add = [&](const Time& near, size_t levels, Int further) {
    Time instance{&barrier, {near.counters.begin(), near.counters.begin() + static_cast<ptrdiff_t>(levels)}};
    if (levels > 0) instance.counters.back() = instance.counters.back() + further;
    instance.counters.resize(barrier.nest.size());
    if (std::ranges::find(instances, instance.counters, &Time::counters) == instances.end())
      instances.push_back(std::move(instance));
  };
  const size_t with_earlier = shared_loops(barrier.nest, earlier.step->nest);
  const size_t with_later = shared_loops(barrier.nest, later.step->nest);
  add(earlier, with_earlier, 0);
  for (size_t levels = 1; levels <= with_earlier; ++levels) add(earlier, levels, 1);
  for (size_t levels = 1; levels <= with_later; ++levels) add(later, levels, 0);
  return instances;
}

// That each barrier is reached by all of its members is proved apart.
Condition ThreadPair::both_meet(const Time& instance) {
  const auto [known, is_new] = meetings_.try_emplace({instance.step, instance.counters}, kNever);
  if (!is_new) return known->second;
  const auto& barrier = static_cast<const Barrier&>(*instance.step);
  Condition meet = kAlways;
  Substitution for_first(algebra_);
  Substitution for_second(algebra_);
  for (const Form axis : launch_.thread_index) for_second.set(axis, second(axis));
  for (size_t level = 0; level < barrier.nest.size(); ++level) {
    const Form counter = barrier.nest[level].counter;
    meet = algebra_.both(meet, algebra_.at_most(instance.counters[level], {algebra_.range(counter).high}));
    for_first.set(counter, instance.counters[level]);
    for_second.set(counter, instance.counters[level]);
  }
  meet = algebra_.both(meet, algebra_.both(for_first(barrier.guard), for_second(barrier.guard)));
  if (barrier.instruction->participants == Participants::Warp)
    meet = algebra_.both(
        meet, algebra_.both(in_one_warp(), algebra_.equal(for_first(barrier.mask), for_second(barrier.mask))));
  return known->second = meet;
}

Conjunction ThreadPair::unordered(const Access& of_first, const Access& of_second, bool forwards) {
  Time earlier = time_of(of_first, false);
  Time later = time_of(of_second, true);
  if (!forwards) std::swap(earlier, later);
  const Condition is_in_order = precedes(earlier, later);
  if (is_in_order == kNever) return {};
  const bool share_loop = shared_loops(of_first.nest, of_second.nest) > 0;
  Conjunction none_between;
  for (const Barrier& barrier : launch_.barriers) {
    const bool is_near =
        shared_loops(barrier.nest, of_first.nest) > 0 || shared_loops(barrier.nest, of_second.nest) > 0;
    const bool is_between = earlier.step->position < barrier.position && barrier.position < later.step->position;
    if (!names(barrier.instruction->access.spaces, of_first.space) || (!is_near && (share_loop || !is_between)))
      continue;
    for (const Time& instance : instances_between(barrier, earlier, later)) {
      const Condition lies_between = algebra_.both(precedes(earlier, instance), precedes(instance, later));
      if (lies_between == kNever) continue;
      const Condition separates = algebra_.simplify(algebra_.both(lies_between, both_meet(instance)), launch_.guard);
      if (separates == kAlways) return {kNever};
      if (std::ranges::find(none_between, !separates) == none_between.end()) none_between.push_back(!separates);
    }
  }
  return none_between;
}

}  // namespace gpubmc::summary
