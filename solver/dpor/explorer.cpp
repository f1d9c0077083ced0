// Going forward: the next step of a thread, and the choices that it opens.
#include "solver/dpor/explorer.hpp"

#include <algorithm>

#include "core/ir/arithmetic.hpp"

namespace gpubmc::dpor {
namespace {

// Up to this many events it is cheaper to look for revisits at once than to come back for them.
constexpr Index kSmallGraph = 1024;

// Whether the newest event, the read of an update, has a source that another update has taken.
bool has_rival(const Graph& graph) {
  const Node& read = graph[graph.size() - 1];
  const Index next = graph.co_after(read.location, read.source);
  return next != kNoEvent && graph[next].is_update;
}

}  // namespace

bool Explorer::run(uint64_t work) {
  for (const uint64_t until = work_ + work; work_ < until && !judge_.is_done(); ++work_) {
    if (is_extending_) {
      is_extending_ = extend();
    } else if (choices_.empty()) {
      return false;
    } else {
      if (graph_.steps().is_full()) trim_steps();
      is_extending_ = take_option();
    }
  }
  return !judge_.is_done();
}

Tally Explorer::tally() {
  Tally tally = judge_.tally();
  tally.work = work_;
  tally.most_events = std::max<uint64_t>(tally.most_events, graph_.size());
  keep_least(tally.guess, graph_.steps().first_guess());
  tally.guessed_narrow = tally.guessed_narrow || graph_.steps().guessed_narrow();
  return tally;
}

bool Explorer::is_hopeless() {
  const Setup& setup = graph_.setup();
  const Tally& tally = judge_.tally();
  if (tally.error) return true;
  if (setup.tuning.rival_has_ended == nullptr || !*setup.tuning.rival_has_ended) return false;
  return graph_.steps().first_guess() || tally.inexact || (tally.iterations_cut && setup.options.unroll);
}

bool Explorer::extend() {
  if (graph_.size() > 0) {
    if (const Node& read = graph_[graph_.size() - 1]; read.kind == Kind::Read && read.is_update) {
      const Step& step = graph_.steps()[read.step];
      const Instruction& update = *step.instruction;
      const bool computes = update.op == Op::Update && update.update != Update::Exchange;
      Move move = new_move(read.step, Kind::Write);
      move.value = update.op == Op::Update ? updated_value(update, read.value, step.operands[0]) : step.operands[1];
      move.is_guessed = step.is_guessed || (computes && read.is_guessed);
      move.is_update = true;
      return write(move);
    }
  }
  if (const Turn turn = schedule())
    return turn.step == kNone<StepId> ? depart(graph_.last_of(turn.thread)) : perform(turn.step);
  judge_.execution(graph_);
  return false;
}

// A pointer or handle made up from an integer may name what another thread has only by chance created already.
bool Explorer::is_forged(const Step& step, Index creation) {
  if (creation == kNoEvent || graph_.precedes(graph_[creation], step.thread, graph_.past_of(step.thread).causal)) {
    return false;
  }
  judge_.leave_out(graph_, step.site, "a pointer or thread handle is used that this thread was never given");
  return true;
}

// What an allocation is may differ between executions, so a step cannot know it.
bool Explorer::faults(const Step& access) const {
  if (!access.in_allocation) return false;
  const Location& location = graph_.location(access.location);
  const Allocation* allocation = graph_.allocation(index(location.object));
  if (allocation == nullptr) return true;
  const Instruction& instruction = *access.instruction;
  const Grid& grid = graph_.started_of(access.thread).grid;
  return object_fault(location.object, &allocation->info, instruction.op != Op::Load, grid, access.thread) !=
             Fault::None ||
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
    case Kind::Read: move.source = graph_.history(step.location).co_last; return read(move, false);
    case Kind::Write:
      move.value = step.operands[0];
      move.is_guessed = step.is_guessed;
      return write(move);
    case Kind::Arrive: graph_.push(move); return judge_.arrival(graph_);
    case Kind::Choose:
      return choose(move, graph_.setup().pass.enumerates && is_narrow(step.operands[1]) ? step.operands[1] + 1 : 1);
    case Kind::Join: {
      const Started* joined = graph_.started_by(step.operands[0]);
      if (joined == nullptr) return end(move, Ending::Unsupported);
      if (is_forged(step, joined->spawn)) return false;
      break;
    }
    case Kind::Free: {
      const Allocation* allocation = graph_.allocation(step.operands[0]);
      if (allocation == nullptr || allocation->info.storage != Storage::Heap || step.operands[1] != 0) {
        return end(move, Ending::Fault);
      }
      if (is_forged(step, allocation->allocated)) return false;
      graph_.push(move);
      judge_.free(graph_);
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
  judge_.end(graph_);
  return true;
}

bool Explorer::read(Move move, bool is_forced) {
  const Step& step = graph_.steps()[move.step];
  const bool is_innocent = judge_.is_innocent(graph_, step);
  if (style_) return read_stale(move, is_innocent) || add_read(move, is_innocent);
  if (step.may_fail_spuriously() || !(is_forced || graph_.has_observed(step.thread, move.source))) {
    choices_.push_back({.is_innocent = is_innocent, .is_forced = is_forced, .size = graph_.size(), .move = move});
    return false;
  }
  return add_read(move, is_innocent);
}

bool Explorer::write(Move move) {
  const LocationId location = graph_.steps()[move.step].location;
  const ThreadId thread = graph_.steps()[move.step].thread;
  const Clock clock = graph_.past_of(thread).hb[graph_.space_of(location)];
  if (style_ || graph_.for_each_unordered(location, thread, clock, true, false, [](Index) { return false; })) {
    move.source = graph_.history(location).co_last;
    graph_.push(move);
    return judge_.access(graph_);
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
  if (!move.is_update || !has_rival(graph_)) place(move, nullptr);
  return false;
}

bool Explorer::choose(const Move& move, uint32_t count) {
  choices_.push_back({.of = Choice::Of::Option, .size = graph_.size(), .count = count, .move = move});
  return false;
}

bool Explorer::depart(Index arrival) {
  const Step& step = graph_.step_of(arrival);
  const Meeting& meeting = graph_.meeting(graph_[arrival].meeting);
  const std::span<const Index> members = graph_.arrivals(meeting);
  Move move = new_move(graph_[arrival].step, Kind::Depart);
  switch (step.instruction->exchange) {
    case Exchange::None: break;
    case Exchange::Count:
    case Exchange::Ballot:
      move.value = step.instruction->exchange == Exchange::Count ? meeting.count : meeting.ballot;
      move.is_guessed = meeting.any_guessed;
      break;
    case Exchange::Shuffle: {
      const auto source = std::ranges::find(members, step.arrival().lane,
                                            [&](Index at) { return index(graph_[at].thread) - graph_[at].place.warp; });
      move.value = source == members.end() ? 0 : graph_.step_of(*source).arrival().value;
      move.is_guessed = source == members.end() || step.is_guessed || graph_.step_of(*source).is_guessed;
      break;
    }
    case Exchange::Elect:
      move.is_guessed = meeting.size > 1 && !graph_.setup().pass.enumerates;
      if (move.is_guessed) judge_.tally().guessed_narrow = true;
      if (arrival == members[0]) return choose(move, move.is_guessed ? 1 : meeting.size);
      move.value = meeting.election != kNoEvent && members[graph_[meeting.election].source] == arrival ? 1 : 0;
  }
  graph_.push(move);
  return true;
}

}  // namespace gpubmc::dpor
