// Which thread moves next. The exploration is complete under any schedule, so this picks one that needs few revisits.
#include "core/ir/arithmetic.hpp"
#include "solver/dpor/consistency.hpp"
#include "solver/dpor/explorer.hpp"

namespace gpubmc::dpor {
namespace {

// After one thread has had to spin, only so many others are tried before the next one spins. In a hang all threads do,
// and trying all of them each time would be quadratic.
constexpr unsigned kMostPassedAfterSpin = 64;
constexpr unsigned kEventsPerRandomAgent = 64;

}  // namespace

Explorer::ReadyThread Explorer::if_ready(ThreadId thread) {
  const Index last = graph_.threads().last_of(thread);
  if (last != kNoEvent && graph_[last].kind == Kind::Arrive) {
    const BarrierInstance& instance = graph_.barriers().instance(graph_[last].barrier);
    const Index first = graph_.barriers().arrivals(instance)[0];
    const bool awaits_election = graph_.step_of(first).instruction->exchange == Exchange::Elect && first != last &&
                                 instance.election == kNoEvent;
    return awaits_election ? ReadyThread{} : ReadyThread{thread};
  }
  const StepId id = graph_.next_step(thread);
  return graph_.can_take(graph_.steps()[id]) ? ReadyThread{thread, id} : ReadyThread{};
}

bool Explorer::is_atomic_access(const ReadyThread& ready) const {
  if (ready.step == kNone<StepId>) return false;
  const Step& step = graph_.steps()[ready.step];
  return step.kind <= Kind::Write && is_atomic(step.instruction->access.order);
}

// Whether the thread is about to read the last write and, for that alone, to spin.
bool Explorer::would_spin(const ReadyThread& ready) {
  if (!is_atomic_access(ready)) return false;
  const Step& step = graph_.steps()[ready.step];
  if (step.kind != Kind::Read || !graph_.location(step.location).overlaps.empty() || faults(step)) return false;
  Move read{.source = graph_.events().history(step.location).co_last};
  graph_.read_value(step.location, read);
  const Instruction& access = *step.instruction;
  if (access.op == Op::Test) read.value = step.as_tested(read.value);
  if (access.op == Op::CompareExchange && read.value == step.expected()) return false;
  if (access.op == Op::Update && updated_value(access, read.value, step.written()) != read.value) return false;
  const StepId next = graph_.steps().after(ready.step, {read.value, read.is_guessed, access.op == Op::Update});
  return graph_.steps()[next].ending == Ending::Spinning;
}

// The first that can move, going round from `first`. Those that would only spin come last: each write that they wait
// for would otherwise have to revisit them.
Explorer::ReadyThread Explorer::first_ready(uint32_t first) {
  const bool has_spun = graph_.size() > 0 && graph_[graph_.size() - 1].ending == Ending::Spinning;
  ReadyThread spinner;
  unsigned passed = 0;
  for (const auto& [from, to] : {std::pair(first, UINT32_MAX), std::pair(0U, first)}) {
    for (ThreadId thread = graph_.threads().next_awake(from); index(thread) < to;
         thread = graph_.threads().next_awake(index(thread) + 1)) {
      const ReadyThread ready = if_ready(thread);
      if (!ready) continue;
      if (!would_spin(ready)) return ready;
      ++work_;
      if (passed++ == 0) spinner = ready;
      if (has_spun && passed == kMostPassedAfterSpin) return spinner;
    }
  }
  return spinner;
}

// A thread runs until it must wait, and then the lowest of its block goes on, so a grid runs block by block.
inline Explorer::ReadyThread Explorer::schedule_thread(ThreadId current) {
  using Schedule = SampleStyle::Schedule;
  const Schedule style = style_ ? style_->schedule : Schedule::Forward;
  if (const ReadyThread ready = graph_.threads().is_awake(current) ? if_ready(current) : ReadyThread{};
      ready && !would_spin(ready)) {
    const bool may_switch = style >= Schedule::InTurn && is_atomic_access(ready);
    if (!may_switch || (style == Schedule::Random && style_->below(2) == 0)) return ready;
  }
  if (style == Schedule::Forward)
    return first_ready(index(graph_.threads().started_of(current).grid.first_in_block(current)));
  const uint32_t first = style == Schedule::Backward ? index(graph_.threads().last_awake())
                         : style == Schedule::InTurn
                             ? index(current) + 1
                             : style_->below(index(graph_.threads().last_awake()) + uint64_t{1});
  return first_ready(first);
}

// The oldest that can begin, or the newest, or one of the two.
Explorer::ReadyThread Explorer::ready_agent(SampleStyle::Agents timing) {
  using Agents = SampleStyle::Agents;
  const auto first_of = [&](auto from, const auto& to) {
    for (; from != to; ++from) {
      if (const ReadyThread ready = if_ready(make_id<ThreadId>(graph_.step_of(*from).handle()))) return ready;
    }
    return ReadyThread{};
  };
  const std::set<Index>& issues = graph_.agents().unfinished();
  const bool is_reversed =
      timing == Agents::LastReversed || (timing == Agents::Random && style_ && style_->below(2) == 0);
  return is_reversed ? first_of(issues.rbegin(), issues.rend()) : first_of(issues.begin(), issues.end());
}

// An agent that has begun runs to its end, and its issuer is then the current thread.
Explorer::ReadyThread Explorer::schedule_with_agents() {
  using Agents = SampleStyle::Agents;
  const Node& last = graph_[graph_.size() - 1];
  if (last.role.is_agent() && last.kind != Kind::End) return if_ready(last.thread);
  const ThreadId current = graph_.threads().issuer_or_self(last.thread);
  if (graph_.agents().unfinished().empty()) return schedule_thread(current);
  const Agents timing = style_ ? style_->agents : Agents::AtOnce;
  if (timing == Agents::AtOnce || (timing == Agents::Random && style_ && style_->below(kEventsPerRandomAgent) == 0)) {
    if (const ReadyThread agent = ready_agent(timing)) return agent;
  }
  const ReadyThread thread = schedule_thread(current);
  if (thread && !would_spin(thread)) return thread;
  const ReadyThread agent = ready_agent(timing);
  return agent ? agent : thread;
}

Explorer::ReadyThread Explorer::schedule() {
  if (graph_.size() == 0) return first_ready(0);
  return graph_.is_asynchronous() ? schedule_with_agents() : schedule_thread(graph_[graph_.size() - 1].thread);
}

// In a sample, reads an older write than the last, if the style asks for one and the model allows it. False if not.
bool Explorer::read_stale(Move move, bool is_safe) {
  const Step& step = graph_.steps()[move.step];
  if (!only_reads(step.instruction->op) || style_->below(100) >= style_->stale_percent) return false;
  const Index last = move.source;
  for (; !graph_.has_observed(step.thread, move.source); ++work_) {
    move.source = graph_[move.source].co_previous;
    if (style_->stale_percent < 100 && style_->below(2) == 0) break;
  }
  if (move.source == last) return false;
  const Index size = graph_.size();
  work_ += checking_work(graph_);
  if (add_read(move, is_safe)) return true;
  graph_.cut(size);
  return false;
}

}  // namespace gpubmc::dpor
