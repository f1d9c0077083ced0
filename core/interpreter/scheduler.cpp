// Scheduling. Threads run one block at a time and each as far as it can, which keeps few of them alive at once.
#include "core/interpreter/scheduler.hpp"

#include <algorithm>

#include "core/model/barriers.hpp"
#include "core/model/final_states.hpp"
#include "core/support/invariant.hpp"

namespace gpubmc {
namespace {

constexpr int64_t kQuantum = 20'000;  // so that a thread that polls without idling lets the others run
constexpr int64_t kFuelPerEvent = 64;
constexpr size_t kFirstLook = 50'000;  // smaller executions run to their end, in case a race follows another finding

}  // namespace

Scheduler::Scheduler(const Code& code, const Options& options, const Budget& budget, const Witness& witness)
    : code_(code),
      options_(options),
      budget_(budget),
      witness_(witness),
      registry_(witness.registry ? witness.registry : std::make_shared<Registry>(code)),
      recorder_(code, options, witness),
      execution_(recorder_.execution()),
      fuel_(static_cast<int64_t>(witness.max_events) * kFuelPerEvent),
      next_look_(kFirstLook) {
  for (const Witness::Step& step : witness.steps)
    invariant(steps_.insert(step.moment).second, "a witness names each moment once");
  for (size_t at = 0; witness.fence_order && at < witness.fence_order->size(); ++at)
    fence_ranks_[(*witness.fence_order)[at]] = static_cast<uint32_t>(at);
  add_grid(host_thread(code, code.entry), {});
}

void Scheduler::run() {
  constexpr unsigned kTurnsPerPoll = 8;
  for (unsigned turn = 0; !is_done() && (!ready_.empty() || refill()); ++turn) {
    if (turn % kTurnsPerPoll == 0) budget_.check();
    const ThreadId next = ready_.front();
    ready_.pop_front();
    advance(thread_for(next));
  }
}

bool Scheduler::is_done() {
  if (fuel_ <= 0 || execution_.events.size() >= witness_.max_events) return true;
  // Where fences synchronise the detector's races may be none.
  if (recorder_.detector().saw_race() && !options_.all_findings && !options_.rules().seq_cst_fences_synchronise)
    return true;
  if (!ready_.empty() || !steps_.empty() || execution_.events.size() < next_look_) return false;
  next_look_ = 2 * execution_.events.size();
  const auto is_checked = [&](const Finding& finding) { return options_.kinds.has(finding.kind); };
  return !recorder_.detector().suspects().empty() ||
         std::ranges::any_of(final_state_findings(code_, options_, execution_), is_checked);
}

bool Scheduler::refill() {
  if (!blocks_.empty()) {
    const auto [first, size] = blocks_.front();
    blocks_.pop_front();
    const Grid& grid = execution_.grids[std::prev(grid_at_.upper_bound(first))->second];
    for (uint32_t rank = 0; rank < size; ++rank) {
      if (const auto id = make_id<ThreadId>(index(first) + rank); grid.runs(id)) ready_.push_back(id);
    }
    return true;
  }
  ready_.swap(preempted_);
  // A step that no thread can reach any more: the witness was wrong about a value. The caller sees what comes of it.
  while (ready_.empty() && cursor_ < witness_.steps.size()) next_step();
  if (steps_.empty()) wake_spinners();
  if (!ready_.empty()) return true;
  // Nothing is left to end their waits, so they show in the execution.
  for (const auto& [word, sleepers] : std::exchange(sleeping_, {})) {
    for (const ThreadId id : sleepers) threads_.at(id).may_spin = true;
    ready_.insert(ready_.end(), sleepers.begin(), sleepers.end());
  }
  return !ready_.empty();
}

void Scheduler::next_step() {
  steps_.erase(witness_.steps[cursor_++].moment);
  if (cursor_ == witness_.steps.size()) {
    std::vector<ThreadId> released(gated_.begin(), gated_.end());
    std::ranges::sort(released);
    ready_.insert(ready_.end(), released.begin(), released.end());
    gated_.clear();
  } else if (const ThreadId next = witness_.steps[cursor_].moment.thread; gated_.erase(next) != 0) {
    ready_.push_front(next);
  }
}

void Scheduler::wake_spinners() {
  const auto would_differ = [&](EventId id) {
    Event again = execution_[id];
    if (again.kind == EventKind::Read) recorder_.resolve(again, std::nullopt);
    return again.value != execution_[id].value;
  };
  std::vector<ThreadId> woken;
  for (const ThreadId id : spinning_) {
    if (std::ranges::any_of(threads_.at(id).state.idle_events, would_differ)) woken.push_back(id);
  }
  if (woken.empty() && ready_.empty() && !spinning_.empty()) {
    woken = unstuck_threads(execution_);
    // A thread that idled on a nondeterministic value is retried only once: replay would pick the same value again.
    std::erase_if(woken, [&](ThreadId id) { return threads_.at(id).state.idle_by_chance && has_retried_chances_; });
    has_retried_chances_ = true;
  }
  for (const ThreadId id : woken) threads_.at(id).state.ending = Ending::Running;
  std::erase_if(spinning_, [&](ThreadId id) { return threads_.at(id).state.ending == Ending::Running; });
  ready_.insert(ready_.end(), woken.begin(), woken.end());
}

void Scheduler::add_grid(const Grid& grid, RunningGrid launch) {
  grid_at_[grid.first] = static_cast<uint32_t>(execution_.grids.size());
  execution_.grids.push_back(grid);
  if (launch.ends.empty()) launch.unfinished = grid.size() + (grid.selection ? 1 : 0);
  running_.push_back(std::move(launch));
  if (grid.is_agent()) return ready_.push_back(grid.first);
  std::vector<ThreadId> focused;
  for (const ThreadId thread : witness_.focus) {
    if (grid.contains(thread)) focused.push_back(grid.first_in_block(thread));
  }
  std::ranges::sort(focused);
  const auto size = static_cast<uint32_t>(grid.threads.volume());
  std::vector<std::pair<ThreadId, uint32_t>> early;
  const uint64_t blocks = grid.size() / size;
  for (uint64_t block = 0; block < blocks; ++block) {
    const auto first = make_id<ThreadId>(index(grid.first) + block * size);
    if (grid.on_device && std::ranges::binary_search(focused, first)) {
      early.emplace_back(first, size);
    } else {
      blocks_.emplace_back(first, size);
    }
  }
  // Behind the host threads and blocks of earlier launches, which this grid may be waiting for.
  blocks_.insert(blocks_.end() - static_cast<ptrdiff_t>(blocks - early.size()), early.begin(), early.end());
}

Scheduler::Thread& Scheduler::thread_for(ThreadId id) {
  if (const auto found = threads_.find(id); found != threads_.end()) return found->second;
  ThreadState& state = execution_.threads[id];
  state.grid = std::prev(grid_at_.upper_bound(id))->second;
  const RunningGrid& launch = running_[state.grid];
  Interpreter interpreter(code_, execution_.grids[state.grid], id, launch.arguments);
  if (const auto bound = witness_.bounds.find(id); bound != witness_.bounds.end()) interpreter.stop_at(bound->second);
  if (witness_.excerpt && witness_.excerpt->leaps.contains(id)) interpreter.report_iterations();
  if (witness_.buffers_loads) interpreter.track(dependencies_, launch.start_control);
  state.place = interpreter.place();
  Thread& thread = threads_.emplace(id, Thread{std::move(interpreter), id, state}).first->second;
  Event first = event_at(thread, EventKind::Start);
  first.sync_point = launch.started;
  recorder_.add(first);
  return thread;
}

void Scheduler::advance(Thread& thread) {
  if (!follow(thread)) return;
  int64_t fuel = kQuantum;
  for (bool goes_on = true; goes_on;) {
    const int64_t before = fuel;
    thread.action = thread.interpreter.run(fuel);
    fuel_ -= before - fuel;
    goes_on = false;
    switch (thread.action.kind) {
      case Action::Kind::Instruction: goes_on = perform(thread) && !is_done(); break;
      case Action::Kind::Idle: spin(thread); break;
      case Action::Kind::Stop: finish(thread); break;
      case Action::Kind::BadCall: fail(thread, Fault::BadCall, event_at(thread, EventKind::Read)); break;
      case Action::Kind::Bound: stop(thread, Ending::Bound); break;
      case Action::Kind::Iteration:
        leap(thread);
        goes_on = true;
        break;
      case Action::Kind::OutOfFuel: preempted_.push_back(thread.id); break;
    }
  }
}

void Scheduler::stop(Thread& thread, Ending ending) {
  thread.state.ending = ending;
  thread.state.waits_for_members = false;
  thread.state.place = thread.interpreter.place();
  thread.state.site = thread.action.site;
  thread.state.stack = recorder_.stack(thread.interpreter.call_sites());
}

void Scheduler::spin(Thread& thread) {
  stop(thread, Ending::Spinning);
  thread.state.idle_by_chance = thread.action.idle_by_chance;
  thread.state.waits_for_members = thread.action.waits_for_members;
  thread.state.idle_events.clear();
  for (const EventId access : std::span(thread.accesses).last(thread.action.idle_accesses)) {
    thread.state.idle_events.push_back(access);
    const auto next = make_id<EventId>(index(access) + 1);
    if (index(next) < execution_.events.size() && execution_[next].is_update) thread.state.idle_events.push_back(next);
  }
  spinning_.push_back(thread.id);
}

void Scheduler::wake(const std::vector<ThreadId>& threads) {
  for (const ThreadId id : threads) {
    execution_.threads[id].ending = Ending::Running;
    ready_.push_front(id);
  }
}

void Scheduler::note_end(uint32_t grid, EventId end) {
  RunningGrid& launch = running_[grid];
  launch.ends.push_back(end);
  if (--launch.unfinished == 0) wake(std::exchange(launch.joiners, {}));
}

void Scheduler::finish(Thread& thread) {
  const Terminator& end = *thread.action.stop;
  thread.state.message = end.message;
  if (end.kind == Terminator::Kind::Misuse) thread.state.fault = Fault::Misuse;
  stop(thread, ending_of(end.kind));
  if (thread.state.ending != Ending::Exited) return;
  const ThreadId id = thread.id;
  const Grid& grid = execution_.grids[thread.state.grid];
  const EventId last = recorder_.add(event_at(thread, EventKind::End));
  Origin& end_control = running_[thread.state.grid].end_control;
  end_control = dependencies_.join(end_control, thread.interpreter.control());
  note_end(thread.state.grid, last);
  threads_.erase(id);
  if (grid.is_agent()) return note_end(grid_at_.at(grid.launch()), last);
  // Its block-mates may have been waiting for it alone.
  const auto waiting = waiters_.find(grid.first_in_block(id));
  if (waiting == waiters_.end()) return;
  bool block_tried = false;
  for (const ThreadId waiter : std::set(waiting->second)) {
    const ThreadState& state = execution_.threads[waiter];
    if (state.ending != Ending::AtBarrier) continue;
    if (state.arrival.participants != Participants::Block || !std::exchange(block_tried, true)) try_release(waiter);
  }
}

}  // namespace gpubmc
