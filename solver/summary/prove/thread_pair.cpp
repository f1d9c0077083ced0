#include "solver/summary/prove/thread_pair.hpp"

namespace gpubmc::summary {
namespace {

constexpr uint32_t kMaxPending = 8;

size_t shared_loops(const Nest& a, const Nest& b) { return std::ranges::mismatch(a, b).in1 - a.begin(); }

}  // namespace

ThreadPair::ThreadPair(Algebra& algebra, const Launch& launch, Marks differs, uint32_t warp_size)
    : algebra_(algebra),
      launch_(launch),
      is_one_thread_((differs & (kOfThread | kOfBlock)) == 0),
      second_(algebra),
      warp_(algebra.floor(launch.rank(algebra), {warp_size})) {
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
  std::ranges::for_each(launch.waits, copy_counters);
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

// In the earlier step's iteration or the next few, at each level that they share, and in the later step's or the one
// before. Other loops are at their starts.
std::vector<ThreadPair::Time> ThreadPair::instances_between(const Step& step, const Time& earlier, const Time& later,
                                                            uint32_t farthest) {
  std::vector<Time> instances;
  const auto add = [&](const Time& near, size_t levels, Int further) {
    Time instance{&step, {near.counters.begin(), near.counters.begin() + static_cast<ptrdiff_t>(levels)}};
    if (levels > 0) instance.counters.back() = instance.counters.back() + further;
    instance.counters.resize(step.nest.size());
    if (std::ranges::find(instances, instance.counters, &Time::counters) == instances.end())
      instances.push_back(std::move(instance));
  };
  const size_t with_earlier = shared_loops(step.nest, earlier.step->nest);
  const size_t with_later = shared_loops(step.nest, later.step->nest);
  add(earlier, with_earlier, 0);
  for (size_t levels = 1; levels <= with_earlier; ++levels) {
    for (uint32_t further = 1; further <= farthest; ++further) add(earlier, levels, further);
  }
  for (size_t levels = 1; levels <= with_later; ++levels) {
    add(later, levels, 0);
    if (step.instruction->op == Op::Await) add(later, levels, -1);
  }
  return instances;
}

// For the values of one of the threads at that instance. Adds to `exists` that the thread executes it.
Substitution ThreadPair::at(const Time& instance, bool is_second, Condition& exists) {
  Substitution substitution(algebra_);
  for (const Form axis : launch_.thread_index) substitution.set(axis, is_second ? second(axis) : axis);
  for (size_t level = 0; level < instance.counters.size(); ++level) {
    const Form counter = instance.step->nest[level].counter;
    const Form value = instance.counters[level];
    exists = algebra_.both(
        exists, algebra_.both(algebra_.at_least_zero(value), algebra_.at_most(value, {algebra_.range(counter).high})));
    substitution.set(counter, value);
  }
  exists = algebra_.both(exists, substitution(instance.step->guard));
  return substitution;
}

// That each barrier is reached by all of its members is proved apart.
Condition ThreadPair::both_meet(const Time& instance) {
  const auto [known, is_new] = meetings_.try_emplace({instance.step, instance.counters}, kNever);
  if (!is_new) return known->second;
  const auto& barrier = static_cast<const Barrier&>(*instance.step);
  Condition meet = kAlways;
  const Form mask = at(instance, false, meet)(barrier.mask);
  const Form other_mask = at(instance, true, meet)(barrier.mask);
  if (barrier.instruction->participants == Participants::Warp)
    meet = algebra_.both(meet, algebra_.both(in_one_warp(), algebra_.equal(mask, other_mask)));
  return known->second = meet;
}

// Each puts what one thread does at the earlier time before what the other does at the later.
std::vector<Condition> ThreadPair::separations(const Time& earlier, const Time& later, Space space) {
  const Condition is_in_order = precedes(earlier, later);
  if (is_one_thread_ || is_in_order == kNever) return {is_in_order};
  const bool share_loop = shared_loops(earlier.step->nest, later.step->nest) > 0;
  std::vector<Condition> found;
  for (const Barrier& barrier : launch_.barriers) {
    const bool is_near =
        shared_loops(barrier.nest, earlier.step->nest) > 0 || shared_loops(barrier.nest, later.step->nest) > 0;
    const bool is_between = earlier.step->position < barrier.position && barrier.position < later.step->position;
    if (!names(barrier.instruction->access.spaces, space) || (!is_near && (share_loop || !is_between))) continue;
    for (const Time& instance : instances_between(barrier, earlier, later, 1)) {
      const Condition lies_between = algebra_.both(precedes(earlier, instance), precedes(instance, later));
      if (lies_between == kNever) continue;
      const Condition separates = algebra_.simplify(algebra_.both(lies_between, both_meet(instance)), launch_.guard);
      if (separates == kAlways) return {kAlways};
      found.push_back(separates);
    }
  }
  return found;
}

Conjunction ThreadPair::unordered(const Access& of_first, const Access& of_second, bool forwards) {
  Time earlier = time_of(of_first, false);
  Time later = time_of(of_second, true);
  if (!forwards) std::swap(earlier, later);
  Conjunction none;
  const auto add = [&](Condition has_ended, const Time& end) {
    for (const Condition separates : separations(end, later, of_first.space)) {
      const Condition fails = !algebra_.both(has_ended, separates);
      if (fails != kAlways && std::ranges::find(none, fails) == none.end()) none.push_back(fails);
    }
  };
  const std::optional<Form>& group = (forwards ? of_first : of_second).group;
  if (!group) add(kAlways, earlier);
  if (!group || precedes(earlier, later) == kNever) return none;
  for (const Wait& wait : launch_.waits) {
    for (const Time& instance : instances_between(wait, earlier, later, std::min(wait.pending, kMaxPending) + 2)) {
      Condition covers = precedes(earlier, instance);
      if (covers == kNever || precedes(instance, later) == kNever) continue;
      const Form commits = at(instance, !forwards, covers)(wait.commits);
      if (wait.instruction->awaited != Awaited::Everything)
        covers = algebra_.both(covers, algebra_.less((forwards ? *group : second(*group)) + wait.pending, commits));
      if (covers != kNever) add(covers, instance);
    }
  }
  return none;
}

}  // namespace gpubmc::summary
