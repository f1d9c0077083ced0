// The explorer going forward: it adds the next event of a thread, and pushes a Choice wherever there are alternatives.
#include "solver/dpor/explorer.hpp"

#include <algorithm>

#include "core/ir/arithmetic.hpp"

namespace gpubmc::dpor {
namespace {

// Up to this many events it is cheaper to look for revisits at once than to come back for them.
constexpr Index kSmallGraph = 1024;

// Whether the newest event, the read of an update, has a source that another update has taken.
bool source_is_taken(const Graph& graph) {
  const Node& read = graph[graph.size() - 1];
  const Index next = graph.events().co_after(read.location, read.source);
  return next != kNoEvent && graph[next].is_update;
}

}  // namespace

bool Explorer::run(uint64_t work) {
  for (const uint64_t until = work_ + work; work_ < until && !checker_.is_done(); ++work_) {
    if (is_extending_) {
      is_extending_ = extend();
    } else if (choices_.empty()) {
      return false;
    } else {
      if (graph_.steps().is_full()) trim_steps();
      is_extending_ = take_option();
    }
  }
  return !checker_.is_done();
}

PassStats Explorer::stats() {
  PassStats stats = checker_.stats();
  stats.work = work_;
  stats.most_events = std::max<uint64_t>(stats.most_events, graph_.size());
  unite(stats.reached, graph_.steps().reached());
  keep_least(stats.guess, graph_.steps().first_guess());
  stats.guessed_narrow = stats.guessed_narrow || graph_.steps().guessed_narrow();
  return stats;
}

bool Explorer::cannot_verify() {
  const Setup& setup = graph_.setup();
  const PassStats& stats = checker_.stats();
  if (stats.error) return true;
  if (setup.tuning.other_engine_has_ended == nullptr || !*setup.tuning.other_engine_has_ended) return false;
  return graph_.steps().first_guess() || stats.incomplete || (stats.iterations_cut && setup.options.unroll);
}

bool Explorer::extend() {
  if (graph_.size() > 0) {
    if (const Node& read = graph_[graph_.size() - 1]; read.kind == Kind::Read && read.is_update) {
      const Step& step = graph_.steps()[read.step];
      const Instruction& update = *step.instruction;
      const bool computes = update.op == Op::Update && update.update != Update::Exchange;
      Move move = new_move(read.step, Kind::Write);
      move.value = update.op == Op::Update ? updated_value(update, read.value, step.written()) : step.desired();
      move.is_guessed = step.is_guessed || (computes && read.is_guessed);
      move.is_update = true;
      return write(move);
    }
  }
  if (const ReadyThread ready = schedule())
    return ready.step == kNone<StepId> ? depart(graph_.threads().last_of(ready.thread)) : perform(ready.step);
  checker_.execution(graph_);
  return false;
}

// Whether the step uses an allocation or thread whose creation does not causally precede it, as through a pointer made
// from an integer. Whether the target exists then depends on the schedule, and only one schedule is explored.
bool Explorer::is_forged(const Step& step, Index creation) {
  if (creation == kNoEvent || graph_.hb().precedes(graph_[creation], step.thread, graph_.past_of(step.thread).causal)) {
    return false;
  }
  checker_.mark_incomplete(graph_, step.site, "a pointer or thread handle is used that this thread was never given");
  return true;
}

// Accesses to allocations are checked for faults here and not in Steps, because a cached step serves many executions,
// and the size of an allocation may differ between them.
bool Explorer::faults(const Step& access) const {
  if (!access.in_allocation) return false;
  const Location& location = graph_.location(access.location);
  const Allocation* allocation = graph_.allocation(index(location.object));
  if (allocation == nullptr) return true;
  const Instruction& instruction = *access.instruction;
  const Grid& grid = graph_.threads().started_of(access.thread).grid;
  return object_fault(location.object, &allocation->info, instruction, grid, access.thread) != Fault::None ||
         offset_fault(allocation->info, location.offset, location.size, instruction.access.alignment) != Fault::None;
}

bool Explorer::perform(StepId id) {
  const Step& step = graph_.steps()[id];
  Move move = new_move(id, step.kind);
  if (step.kind == Kind::End) return end(move, step.ending);
  if (faults(step)) return end(move, Ending::Fault);
  if (step.in_allocation &&
      is_forged(step, graph_.allocation(index(graph_.location(step.location).object))->allocated)) {
    return false;
  }
  switch (step.kind) {
    case Kind::Read: move.source = graph_.events().history(step.location).co_last; return read(move, false);
    case Kind::Write:
      move.value = step.written();
      move.is_guessed = step.is_guessed;
      return write(move);
    case Kind::Arrive: graph_.push(move); return checker_.arrival(graph_);
    case Kind::Choose:
      return choose(move, graph_.setup().pass.enumerates && is_narrow(step.span()) ? step.span() + 1 : 1);
    case Kind::Join: {
      const StartedGrid* joined = graph_.threads().started_by(step.handle());
      if (joined == nullptr) return end(move, Ending::Unsupported);
      if (is_forged(step, joined->spawn)) return false;
      break;
    }
    case Kind::Free: {
      const Allocation* allocation = graph_.allocation(step.freed_object());
      if (allocation == nullptr || step.freed_offset() != 0 ||
          free_fault(&allocation->info, *step.instruction, graph_.threads().started_of(step.thread).grid) !=
              Fault::None) {
        return end(move, Ending::Fault);
      }
      if (is_forged(step, allocation->allocated)) return false;
      graph_.push(move);
      checker_.free(graph_);
      return true;
    }
    default: break;
  }
  graph_.push(move);
  return true;
}

bool Explorer::end(Move move, Ending ending) {
  move.kind = Kind::End;
  move.ending = ending;
  graph_.push(move);
  checker_.end(graph_);
  return true;
}

bool Explorer::read(Move move, bool is_forced) {
  const Step& step = graph_.steps()[move.step];
  const bool is_safe = checker_.is_safe(graph_, step);
  if (step.role.is_plain_of_agent) return add_read(move, is_safe);
  if (style_) return read_stale(move, is_safe) || add_read(move, is_safe);
  if (step.may_fail_spuriously() || !(is_forced || graph_.has_observed(step.thread, move.source))) {
    choices_.push_back({.is_safe = is_safe, .is_forced = is_forced, .size = graph_.size(), .move = move});
    return false;
  }
  return add_read(move, is_safe);
}

bool Explorer::write(Move move) {
  const LocationId location = graph_.steps()[move.step].location;
  const ThreadId thread = graph_.steps()[move.step].thread;
  const Clock clock = graph_.past_of(thread).hb[graph_.space_of(location)];
  // A write that follows all accesses to its location in `hb` has one place in `co`, and no read to revisit.
  if (style_ || graph_.steps()[move.step].role.is_plain_of_agent ||
      graph_.for_each_unordered(location, thread, clock, true, false, [](Index) { return false; })) {
    move.source = graph_.events().history(location).co_last;
    graph_.push(move);
    return checker_.access(graph_);
  }
  Revisits revisits(graph_, move);
  const bool is_begun = graph_.size() <= kSmallGraph;
  const Index first = is_begun ? revisits.next(graph_) : 0;
  if (first != kNoEvent) {
    choices_.push_back({.of = Choice::Of::Revisit,
                        .is_begun = is_begun,
                        .size = graph_.size(),
                        .next = first,
                        .move = move,
                        .revisits = revisits});
  }
  // An update whose source is taken would break atomicity. It can go on only by a revisit that removes the other one.
  if (!move.is_update || !source_is_taken(graph_)) place(move, nullptr);
  return false;
}

bool Explorer::choose(const Move& move, uint32_t count) {
  choices_.push_back({.of = Choice::Of::Option, .size = graph_.size(), .count = count, .move = move});
  return false;
}

bool Explorer::depart(Index arrival) {
  const Step& step = graph_.step_of(arrival);
  const BarrierInstance& instance = graph_.barriers().instance(graph_[arrival].barrier);
  const std::span<const Index> members = graph_.barriers().arrivals(instance);
  Move move = new_move(graph_[arrival].step, Kind::Depart);
  switch (step.instruction->exchange) {
    case Exchange::None: break;
    case Exchange::Count:
    case Exchange::Ballot:
      move.value = step.instruction->exchange == Exchange::Count ? instance.count : instance.ballot;
      move.is_guessed = instance.any_guessed;
      break;
    case Exchange::Shuffle: {
      const auto source = std::ranges::find(members, step.arrival().lane,
                                            [&](Index at) { return index(graph_[at].thread) - graph_[at].place.warp; });
      move.value = source == members.end() ? 0 : graph_.step_of(*source).arrival().value;
      move.is_guessed = source == members.end() || step.is_guessed || graph_.step_of(*source).is_guessed;
      break;
    }
    case Exchange::Elect:
      move.is_guessed = instance.size > 1 && !graph_.setup().pass.enumerates;
      if (move.is_guessed) checker_.stats().guessed_narrow = true;
      if (arrival == members[0]) return choose(move, move.is_guessed ? 1 : instance.size);
      move.value = instance.election != kNoEvent && members[graph_[instance.election].source] == arrival ? 1 : 0;
  }
  graph_.push(move);
  return true;
}

}  // namespace gpubmc::dpor
