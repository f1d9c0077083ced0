#include "encoder/unroll/barrier_release.hpp"

#include <algorithm>
#include <utility>

#include "core/model/barriers.hpp"

namespace gpubmc::encoder {
namespace {

// Paths that leave a barrier may exit, which may excuse their threads from a barrier, and so on without end: the
// unroller cannot see that the guards have long been contradictory. The solver is asked if a further round can matter.
constexpr uint8_t kMaxRetries = 2;
// Likewise two threads can each release, from one barrier, a path of the other that then arrives at a second.
constexpr uint8_t kMaxDepartures = 6;

Spaces spaces_of(const BarrierInstance& instance) {
  Spaces spaces = Spaces::All;
  for (const StatePtr& state : instance) spaces = spaces & state->current().access.spaces;
  return spaces;
}

Place place_of(const BarrierMatch& match) {
  const Thread& first = *match.participants[0];
  return first.grid().place(first.id, first.clock.warp_size);
}

}  // namespace

bool BarrierRelease::excuses(const BarrierMatch& match) const {
  return excuses_exited(match.key.participants, unrolling_.options);
}

// For each participant, the condition under which it is at this instance.
std::vector<Term> BarrierRelease::arrivals(const BarrierMatch& match, const BarrierInstance& instance) {
  std::vector<Term> arrived(match.participants.size(), kFalse);
  size_t member = 0;
  for (const StatePtr& state : instance) {
    while (match.participants[member] != &thread_of(*state)) ++member;
    arrived[member] = terms_.either(arrived[member], state->guard());
  }
  return arrived;
}

std::optional<Time> BarrierRelease::complete(BarrierMatch& match) {
  const Spaces spaces = spaces_of(match.instances[0]);
  const bool is_static = match.is_unconditional && std::ranges::all_of(match.instances, [&](const auto& instance) {
                           return spaces_of(instance) == spaces;
                         });
  if (!is_static) unrolling_.conditional_barrier = match.instances[0][0]->current().site;
  // If all are at one instance, only a stop of another kind can leave any of them waiting, and that is no divergence.
  const auto may_be_absent = [&](const Thread* thread) {
    return thread->may_wait_for_ever || (!excuses(match) && thread->exited != kFalse);
  };
  const bool can_diverge = match.key.participants != Participants::Block || match.instances.size() > 1 ||
                           std::ranges::any_of(match.participants, may_be_absent);

  for (BarrierInstance& instance : match.instances) note_arrivals(match, instance);
  if (is_static && unrolling_.resolves_pipelines) share_knowledge(match, spaces);
  Term any_completes = kFalse;
  for (BarrierInstance& instance : match.instances) {
    const std::vector<Term> arrived = arrivals(match, instance);
    Term completes = kTrue;
    Term previous = kTrue;
    for (size_t member = 0; member < arrived.size(); ++member) {
      const Term present =
          excuses(match) ? terms_.either(arrived[member], match.participants[member]->exited) : arrived[member];
      if (std::exchange(previous, present) != present) completes = terms_.both(completes, present);
    }
    any_completes = terms_.either(any_completes, completes);
    if (!is_static && completes != kFalse) link_conditionally(match, arrived, completes, spaces_of(instance));
    if (completes != kFalse) exchange_values(unrolling_, builder_, instance);
    const bool implies_each = !excuses(match) && instance.size() == match.participants.size();
    for (StatePtr& state : instance) {
      const Term leaves = implies_each ? completes : terms_.both(completes, state->guard());
      release(match, std::move(state), completes, leaves, can_diverge);
    }
  }
  if (any_completes == kFalse) return std::nullopt;
  if (is_static) link_unconditionally(match, any_completes, spaces);
  const Time now = unrolling_.intervals.tick();
  const Spaces ordered = is_static && unrolling_.options.uses(Reduction::Phases) ? spaces : Spaces::None;
  match.key.participants == Participants::Counted ? share_clocks(match, ordered, now)
                                                  : begin_interval(match, ordered, now);
  return is_static ? now - 1 : 0;
}

void BarrierRelease::pass_together(BarrierMatch& match) {
  BarrierInstance& instance = match.instances[0];
  const Term guard = instance[0]->guard();
  unrolling_.conditional_barrier = instance[0]->current().site;
  note_arrivals(match, instance);
  link_conditionally(match, arrivals(match, instance), guard, spaces_of(instance));
  exchange_values(unrolling_, builder_, instance);
  for (StatePtr& state : instance) {
    state->note_effect(guard);
    state->advance();
    threads_.runnable.push_back(std::move(state));
  }
}

// The state goes on under `leaves`. Where the barrier does not complete it waits for ever, or stays parked.
void BarrierRelease::release(const BarrierMatch& match, StatePtr state, Term completes, Term leaves, bool can_diverge) {
  bool is_overdue = match.is_retry && state->wait.retries == kMaxRetries;
  bool should_hold = false;
  if (match.is_retry && !is_overdue) ++state->wait.retries;
  if (match.is_unconditional) {
    if (can_diverge && leaves != state->guard()) wait_for_ever(*state, !completes);
    state->wait.passed.erase(match.key);
  } else {
    if (leaves != state->guard()) {
      StatePtr left_over = state->fork(!completes);
      left_over->wait.is_left_over = true;
      left_over->wait.exits_seen = thread_of(*state).home->exit_paths();
      thread_of(*state).parked.push_back(std::move(left_over));
    }
    uint8_t& departures = thread_of(*state).departures[{state->instance(), state->wait.passed[match.key]++}];
    if (leaves != kFalse && departures <= kMaxDepartures) ++departures;
    is_overdue = is_overdue || departures > kMaxDepartures;
    should_hold = departures > unrolling_.options.thresholds.departures_before_holding;
  }
  if ((is_overdue || should_hold) && !std::exchange(unrolling_.refinements.holds_paths_back, true))
    unrolling_.is_abandoned = true;
  state->strengthen(leaves);
  state->note_effect(kTrue);
  is_overdue ? state->refuse(kTrue, "a long chain of barriers that only some paths reach") : state->advance();
  threads_.runnable.push_back(std::move(state));
}

// Whatever a member does after an unconditional barrier implies that the barrier completed, so the links need no guard
// and the members need no nodes of their own.
void BarrierRelease::link_unconditionally(const BarrierMatch& match, Term completes, Spaces spaces) {
  const NodeId hub = builder_.add_node({.kind = Node::Kind::SyncPoint, .guard = completes, .place = place_of(match)});
  std::optional<Frontier> linked;
  for (Thread* thread : match.participants) {
    const Term stays = excuses(match) ? !thread->exited : kTrue;
    // The barrier orders nothing that an excused member did, but it does wait for its exit.
    if (stays != kTrue) program_.links.push_back({thread->frontier.back(), hub, kTrue, Spaces::None, true});
    if (stays == kFalse) continue;
    if (linked != thread->frontier) builder_.link(thread->frontier, hub, stays, spaces);
    if (stays == kTrue) linked = thread->frontier;
    // On the paths where it has exited instead, a join must still follow what it did.
    if (stays != kTrue) thread->launch().ends.push_back(thread->frontier);
    for (const Space space : kSpaces) {
      if (names(spaces, space)) thread->frontier[static_cast<size_t>(space)] = hub;
    }
    thread->frontier.back() = hub;
  }
}

// Here a thread can pass on without the barrier, so its edges to and from the barrier are guarded by its taking part.
void BarrierRelease::link_conditionally(const BarrierMatch& match, const std::vector<Term>& arrived, Term completes,
                                        Spaces spaces) {
  const NodeId hub = builder_.add_node({.kind = Node::Kind::SyncPoint, .guard = completes, .place = place_of(match)});
  for (size_t member = 0; member < arrived.size(); ++member) {
    const Term takes_part = terms_.both(completes, arrived[member]);
    const Term is_excused = terms_.both(completes, match.participants[member]->exited);
    Frontier& frontier = match.participants[member]->frontier;
    if (is_excused != kFalse) program_.links.push_back({frontier.back(), hub, is_excused, Spaces::None, true});
    if (takes_part == kFalse) continue;
    const NodeId departure = builder_.add_node({.place = program_[hub].place});
    builder_.link(frontier, hub, takes_part, spaces);
    builder_.link(frontier, departure);
    program_.links.push_back({hub, departure, takes_part, spaces});
    frontier.fill(departure);
  }
}

void BarrierRelease::note_arrivals(const BarrierMatch& match, BarrierInstance& instance) {
  if (!instance[0]->current().precedes_agent) return;
  const std::shared_ptr<const Arrivals> arrivals =
      AgentQueues(unrolling_, builder_, threads_).arrivals(match.participants);
  for (const StatePtr& state : instance) state->wait.arrivals = arrivals;
}

// A member that may have exited instead, while another goes on, passes its events on in `xb` alone.
void BarrierRelease::share_knowledge(const BarrierMatch& match, Spaces spaces) {
  std::set<Term> guards;
  for (const BarrierInstance& instance : match.instances) {
    for (const StatePtr& state : instance) guards.insert(state->guard());
  }
  Knowledge shared;
  bool is_everything = spaces == Spaces::All;
  for (Thread* thread : match.participants) {
    const auto may_go_on_alone = [&](Term guard) { return terms_.both(guard, thread->exited) != kFalse; };
    const bool stays = !excuses(match) || thread->exited == kFalse || std::ranges::none_of(guards, may_go_on_alone);
    is_everything = is_everything && stays;
    // On the paths of an earlier exit it knew less.
    if (stays || (thread->exit_paths == 1 && thread->live_states == 0))
      publish(*thread->standing, shared, stays ? spaces : Spaces::None);
  }
  for (Thread* thread : match.participants) {
    if (thread->live_states == 0) continue;
    is_everything ? void(thread->standing->knows = shared) : thread->standing->knows.join(shared, spaces, true);
  }
}

// A counted barrier extends the static order only among host threads, each of which has a clock of its own.
void BarrierRelease::share_clocks(const BarrierMatch& match, Spaces spaces, Time now) {
  const auto is_host = [](const Thread* thread) { return !thread->launch().grid.on_device; };
  if (spaces != Spaces::All || !std::ranges::all_of(match.participants, is_host)) return;
  ++unrolling_.static_barriers;
  std::vector<Time> known(threads_.launches.size());
  for (const Thread* thread : match.participants) {
    const std::vector<Time>& own = *thread->clock.known;
    for (size_t at = 0; at < own.size(); ++at) known[at] = std::max(known[at], own[at]);
    known[index(thread->clock.launch)] = now;
  }
  for (Thread* thread : match.participants) thread->launch().known = known;
}

// Intervals are kept for whole blocks and whole warps, so a barrier of part of a warp begins none.
void BarrierRelease::begin_interval(const BarrierMatch& match, Spaces spaces, Time now) {
  const Thread& first = *match.participants[0];
  const bool is_block = match.key.participants == Participants::Block;
  if (!is_block && match.participants.size() != first.clock.warp_size) return;
  if (spaces != Spaces::None) ++unrolling_.static_barriers;
  ThreadBlock& block = *first.home;
  const uint32_t warp = (index(first.id) - index(first.block)) / unrolling_.code.warp_size;
  IntervalStart& interval = is_block ? block.interval : block.warp_intervals[warp];
  for (const Space space : kSpaces) {
    const auto at = static_cast<size_t>(space);
    // The barrier orders nothing that an excused member did, and an AccessEpoch cannot tell its accesses from the
    // others'. So the old interval goes on if such a member made any.
    const auto leaks = [&](const Thread* thread) { return terms_.both(thread->exited, thread->touched[at]) != kFalse; };
    if (!names(spaces, space) || (excuses(match) && std::ranges::any_of(match.participants, leaks))) continue;
    interval[at] = now;
    if (!is_block) continue;
    for (Thread* thread : match.participants) thread->touched[at] = kFalse;
  }
}

}  // namespace gpubmc::encoder
