// Explains barrier divergence and hangs: where threads wait, and why what they wait for cannot happen.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/barrier_states.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kMaxWaitingSites = 4;
constexpr size_t kMaxPolledLocations = 3;

std::string waits_at(const Arrival& arrival) {
  switch (arrival.participants) {
    case Participants::Block: return "waits at this barrier";
    case Participants::Warp: return fmt::format("waits here for the lanes in mask {:#x}", arrival.name[0]);
    case Participants::Counted: break;
  }
  return fmt::format("waits at this barrier for {}", counted(arrival.name[2], "thread"));
}

Cause waits_elsewhere(const Arrival& arrival, const Arrival& other, const CallStack& here, const CallStack& there) {
  if (arrival.participants == Participants::Warp && arrival.is_aligned && other.participants == Participants::Warp &&
      arrival.name == other.name && arrival.exchange == other.exchange) {
    return {"different-barrier", "the lanes must reach this operation together, at one call and in one iteration"};
  }
  if (arrival.participants == Participants::Warp) {
    return {"different-barrier", other.participants == Participants::Warp
                                     ? "every lane in the mask must reach the same operation with the same mask"
                                     : "a lane in the mask waits at a wider barrier instead"};
  }
  if (here.empty() || there.empty() || here[0] != there[0] || arrival.name != other.name) {
    return {"different-barrier", "the threads wait at different barriers, and all must reach the same one"};
  }
  if (here != there) return {"different-call", "the threads reach the barrier through different calls"};
  return {"different-iteration", "the threads reach the barrier in different iterations of a loop"};
}

std::string waiting_action(const Narrator& narrator, const ThreadState& state) {
  if (const Event* test = failing_test(narrator.execution(), state))
    return fmt::format("waits here for phase {} of {}", phase_seen(*test), narrator.barrier(*test));
  if (state.ending == Ending::Spinning) return "spins in this loop";
  if (state.waits_for_members) return "waits here for the matrix products of its warpgroup";
  return state.ending == Ending::AtBarrier ? waits_at(state.arrival) : "waits here for other threads to end";
}

// One step for each place in the source at which threads wait.
std::vector<Step> waiting_sites(const Narrator& narrator, const std::vector<ThreadId>& threads) {
  std::vector<Step> sites;
  std::vector<size_t> others;
  for (const ThreadId thread : threads) {
    const ThreadState& state = narrator.execution().threads.at(thread);
    const CallStack stack = narrator.stack(thread);
    if (stack.empty() && !sites.empty()) continue;
    if (const auto known = std::ranges::find(sites, stack, &Step::stack); known != sites.end()) {
      ++others[known - sites.begin()];
    } else if (sites.size() < kMaxWaitingSites) {
      sites.push_back(narrator.stopped(thread, waiting_action(narrator, state)));
      others.push_back(0);
    }
  }
  for (size_t i = 0; i < sites.size(); ++i) {
    if (others[i] > 0) sites[i].action += fmt::format(", like {}", counted(others[i], "other thread"));
  }
  return sites;
}

Cause never_changes(const Narrator& narrator, const ThreadState& spinner, const Event& read, bool have_all_started) {
  const Execution& execution = narrator.execution();
  // Skip updates that wrote back the value that they read, as failed attempts at a lock do: they are not its origin.
  EventId source = read.sources[0];
  while (source != kInitialValue && execution[source].is_update &&
         execution.events[index(source) - 1].value == execution[source].value) {
    source = execution.events[index(source) - 1].sources[0];
  }
  const std::string polled =
      fmt::format("the loop keeps reading {} from {}", narrator.value(read), narrator.element(read));
  const std::string_view nobody =
      have_all_started ? "no thread is left to change it" : "no thread that has started will change it";
  if (source == kInitialValue) return {"never-written", fmt::format("{}, its initial value, and {}", polled, nobody)};
  const Event& write = execution[source];
  const bool own = write.thread == execution[spinner.last_event].thread;
  return {"never-changed",
          fmt::format("{}, which {} wrote here, and {}", polled, own ? "the same thread" : narrator.thread(write).text,
                      nobody),
          narrator.stack(write)};
}

// One cause for each place in the source at which threads wait at a split barrier. A missed phase comes first, since
// the other threads then wait only for the one that missed it.
std::vector<Cause> incomplete_phases(const Narrator& narrator, const std::vector<ThreadId>& threads) {
  std::vector<Cause> causes;
  for (const ThreadId thread : threads) {
    const Event* test = failing_test(narrator.execution(), narrator.execution().threads.at(thread));
    if (test != nullptr && causes.size() < kMaxWaitingSites &&
        std::ranges::count(causes, narrator.stack(*test), &Cause::stack) == 0)
      causes.push_back(incomplete_phase(narrator, *test));
  }
  std::ranges::stable_partition(causes, [](const Cause& cause) { return cause.code == "missed-phase"; });
  return causes;
}

Explanation waits_for_members(const Narrator& narrator, const Finding& finding) {
  const ThreadId waiter = finding.threads[0];
  Explanation result{.sites = waiting_sites(narrator, finding.threads)};
  if (const Event* test = failing_test(narrator.execution(), narrator.execution().threads.at(waiter))) {
    result.message = narrator.barrier(*test) + " can never complete";
    result.causes = incomplete_phases(narrator, finding.threads);
  } else {
    result.message = "a matrix product can never complete";
    result.causes = {absent_warps(narrator, waiter)};
  }
  return result;
}

}  // namespace

Explanation explain_divergence(const Narrator& narrator, const Finding& finding) {
  const ThreadState& state = narrator.execution().threads.at(finding.threads[0]);
  if (state.ending == Ending::Mismatch) {
    return {.message = state.message,
            .sites = {narrator.stopped(finding.threads[0], "gets here")},
            .causes = {{"undefined", "the behaviour of this is undefined"}}};
  }
  if (state.ending != Ending::AtBarrier) return waits_for_members(narrator, finding);
  const Arrival& arrival = state.arrival;
  Explanation result{.message = "a barrier can never complete",
                     .sites = {narrator.stopped(finding.threads[0], waits_at(arrival))}};
  if (finding.threads.size() < 2) {
    result.causes.push_back({"too-few-threads", "not enough threads are left to arrive at it"});
    return result;
  }
  const ThreadState& other = narrator.execution().threads.at(finding.threads[1]);
  const bool exited = other.ending == Ending::Exited;
  const Step blamed =
      narrator.stopped(finding.threads[1], exited ? "exits without reaching it" : waiting_action(narrator, other));
  if (!blamed.stack.empty()) result.sites.push_back(blamed);
  if (exited) {
    result.causes.push_back({"exited", fmt::format("the barrier waits for {}, which has exited", blamed.thread.text)});
    if (arrival.participants == Participants::Block) {
      result.hints.emplace_back(
          "--allow-early-exit lets a barrier complete without threads that have exited, as current NVIDIA GPUs do");
    }
  } else if (other.ending == Ending::AtBarrier) {
    result.causes.push_back(waits_elsewhere(arrival, other.arrival, result.sites[0].stack, blamed.stack));
  } else {
    result.causes.push_back({"too-few-threads", fmt::format("{} can never arrive at it", blamed.thread.text)});
  }
  return result;
}

Explanation explain_hang(const Narrator& narrator, const Finding& finding) {
  Explanation result{.message = "every unfinished thread waits for ever",
                     .sites = waiting_sites(narrator, finding.threads)};
  const std::vector<Cause> places = taken_places(narrator);
  const ThreadState& spinner = narrator.execution().threads.at(finding.threads[0]);
  for (const EventId id : spinner.idle_events) {
    const Event& event = narrator.execution()[id];
    if (event.kind != EventKind::Read || result.causes.size() == kMaxPolledLocations) continue;
    if (!is_step(event.barrier_use) && !narrator.is_hidden(event))
      result.causes.push_back(never_changes(narrator, spinner, event, places.empty()));
  }
  const auto lacks_warps = std::ranges::find_if(finding.threads, [&](ThreadId thread) {
    const ThreadState& state = narrator.execution().threads.at(thread);
    return state.ending == Ending::Joining && state.waits_for_members;
  });
  if (lacks_warps != finding.threads.end()) result.causes.push_back(absent_warps(narrator, *lacks_warps));
  std::ranges::move(incomplete_phases(narrator, finding.threads), std::back_inserter(result.causes));
  if (result.causes.empty()) {
    result.causes.push_back(spinner.ending == Ending::Spinning
                                ? Cause{"endless-loop", "the loop reads no memory, so nothing can end it"}
                                : Cause{"deadlock", "the threads wait for each other"});
  }
  if (places.empty()) return result;
  result.message = "the resident blocks wait for ever, and the others cannot start";
  result.causes.insert(result.causes.begin(), places.begin(), places.end());
  result.hints.emplace_back(
      "blocks start in any order, so a block may wait only for one that is known to have started: take turns by an "
      "atomic ticket and not by the block's index, or launch cooperatively and no more blocks than fit");
  return result;
}

}  // namespace gpubmc::report
