// Which thread moves next. For the search any order is right, so it takes one that keeps the graph cheap.
#include "core/ir/arithmetic.hpp"
#include "solver/dpor/consistency.hpp"
#include "solver/dpor/explorer.hpp"

namespace gpubmc::dpor {
namespace {

// Once one thread has had to spin, as in a hang, so may all: the rest are not looked at again for each.
constexpr unsigned kMostPassedAfterSpin = 64;

}  // namespace

Explorer::Turn Explorer::turn_of(ThreadId thread) {
  const Index last = graph_.last_of(thread);
  if (last != kNoEvent && graph_[last].kind == Kind::Arrive) {
    const Meeting& meeting = graph_.meeting(graph_[last].meeting);
    const Index first = graph_.arrivals(meeting)[0];
    const bool awaits_election =
        graph_.step_of(first).instruction->exchange == Exchange::Elect && first != last && meeting.election == kNoEvent;
    return awaits_election ? Turn{} : Turn{thread};
  }
  const StepId id = graph_.next_step(thread);
  const Step& step = graph_.steps()[id];
  const Started* joined = step.kind == Kind::Join ? graph_.started_by(step.operands[0]) : nullptr;
  return joined == nullptr || joined->exited == joined->size ? Turn{thread, id} : Turn{};
}

bool Explorer::is_atomic_access(const Turn& turn) const {
  if (turn.step == kNone<StepId>) return false;
  const Step& step = graph_.steps()[turn.step];
  return step.kind <= Kind::Write && is_atomic(step.instruction->access.order);
}

// Whether the thread is about to read the last write and, for that alone, to spin.
bool Explorer::would_spin(const Turn& turn) {
  if (!is_atomic_access(turn)) return false;
  const Step& step = graph_.steps()[turn.step];
  if (step.kind != Kind::Read || !graph_.location(step.location).overlaps.empty() || faults(step)) return false;
  Move read{.source = graph_.history(step.location).co_last};
  graph_.read_value(step.location, read);
  const Instruction& access = *step.instruction;
  if (access.op == Op::CompareExchange && read.value == step.operands[0]) return false;
  if (access.op == Op::Update && updated_value(access, read.value, step.operands[0]) != read.value) return false;
  const StepId next = graph_.steps().after(turn.step, {read.value, read.is_guessed, access.op == Op::Update});
  return graph_.steps()[next].ending == Ending::Spinning;
}

// The first that can move, going round from `first`. Those that would only spin come last: each write that they wait
// for would otherwise have to revisit them.
Explorer::Turn Explorer::first_ready(uint32_t first) {
  const bool has_spun = graph_.size() > 0 && graph_[graph_.size() - 1].ending == Ending::Spinning;
  Turn spinner;
  unsigned passed = 0;
  for (const auto& [from, to] : {std::pair(first, UINT32_MAX), std::pair(0U, first)}) {
    for (ThreadId thread = graph_.next_awake(from); index(thread) < to; thread = graph_.next_awake(index(thread) + 1)) {
      const Turn turn = turn_of(thread);
      if (!turn) continue;
      if (!would_spin(turn)) return turn;
      ++work_;
      if (passed++ == 0) spinner = turn;
      if (has_spun && passed == kMostPassedAfterSpin) return spinner;
    }
  }
  return spinner;
}

// A thread runs until it must wait, and then the lowest of its block goes on, so a grid runs block by block.
Explorer::Turn Explorer::schedule() {
  using Schedule = Style::Schedule;
  if (graph_.size() == 0) return first_ready(0);
  const ThreadId current = graph_[graph_.size() - 1].thread;
  const Schedule style = style_ ? style_->schedule : Schedule::Forward;
  if (const Turn turn = graph_.is_awake(current) ? turn_of(current) : Turn{}; turn && !would_spin(turn)) {
    const bool may_switch = style >= Schedule::InTurn && is_atomic_access(turn);
    if (!may_switch || (style == Schedule::Random && style_->below(2) == 0)) return turn;
  }
  if (style == Schedule::Forward) return first_ready(index(graph_.started_of(current).grid.first_in_block(current)));
  const uint32_t first = style == Schedule::Backward ? index(graph_.last_awake())
                         : style == Schedule::InTurn ? index(current) + 1
                                                     : style_->below(index(graph_.last_awake()) + uint64_t{1});
  return first_ready(first);
}

// Of a sample: an older write than the last, if the style asks for one and the model allows it.
bool Explorer::read_stale(Move move, bool is_innocent) {
  const Step& step = graph_.steps()[move.step];
  if (step.instruction->op != Op::Load || style_->below(100) >= style_->stale_percent) return false;
  const Index last = move.source;
  for (; !graph_.has_observed(step.thread, move.source); ++work_) {
    move.source = graph_[move.source].co_previous;
    if (style_->stale_percent < 100 && style_->below(2) == 0) break;
  }
  if (move.source == last) return false;
  const Index size = graph_.size();
  work_ += checking_work(graph_);
  if (add_read(move, is_innocent)) return true;
  graph_.cut(size);
  return false;
}

}  // namespace gpubmc::dpor
