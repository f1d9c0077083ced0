#include "encoder/unroll/phase_resolver.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

constexpr int64_t kMostBytes = (int64_t{1} << (phase_word::kBytes.width - 1)) - 1;
constexpr int64_t kWordBytes = sizeof(uint64_t);
constexpr std::array kReleaseScopes{Scope::Block, Scope::Cluster, Scope::Device, Scope::System};

// What a peek and the wait that it can skip must have in common.
Peek peek_of(const SymbolicState& state, Term passes = {}, Stamp awaited = {}) {
  const Instruction& test = state.current();
  return {{state.value(test.object()), state.value(test.offset()), state.value(test.tested_phase())},
          test.access.order,
          test.access.scope,
          passes,
          awaited};
}

}  // namespace

void PhaseResolver::decline(const SymbolicState& state, std::string_view why) {
  unrolling_.decline(state.current().site, why, thread_of(state).block);
}

bool PhaseResolver::is_skipped_by_peek(const SymbolicState& state) const {
  const Peek wait = peek_of(state);
  Term unskipped = state.all_paths();
  for (const Peek& peek : thread_of(state).peeks) {
    if (peek.operands == wait.operands && peek.order == wait.order && peek.scope == wait.scope)
      unskipped = terms_.both(unskipped, !peek.passes);
  }
  return terms_.implies(unskipped, state.guard()) || terms_.both(unskipped, !state.guard()) == kFalse;
}

// Null if the word is no barrier. The frontend's own start as zeros.
PhaseResolver::Barrier* PhaseResolver::barrier_at(const SymbolicState& state, Object& object, int64_t offset,
                                                  uint64_t word) {
  const auto [entry, is_new] = barriers_.try_emplace({object.id, offset});
  Barrier& barrier = entry->second;
  if (barrier.seen == 0) {
    barrier = {.word = word, .seen = unrolling_.order.add_fact(), .tested = unrolling_.order.add_fact()};
    object.barriers.include({offset, offset + kWordBytes - 1});
  }
  barrier.site = state.current().site;
  const bool is_usable = is_live(word) || (word == 0 && state.current().access.barrier_use == BarrierUse::BuiltinStep);
  if (is_usable && barrier.word == word &&
      phase_word::kPhase.of(word) == (barrier.completed & phase_word::kPhase.mask()))
    return &barrier;
  decline(state, "this barrier may not be initialised");
  return nullptr;
}

void PhaseResolver::overwrite(const SymbolicState& state, Object& object, const ByteRange& range) {
  const Instruction& write = state.current();
  const BarrierUse use = write.access.barrier_use;
  const bool is_shared = object.info.storage == Storage::Shared;
  auto hit = barriers_.lower_bound({object.id, std::max(range.first, INT64_MIN + kWordBytes) - (kWordBytes - 1)});
  while (hit != barriers_.end() && hit->first <= std::pair(object.id, range.last)) {
    if (!is_only_path(state) || range.span() >= kWordBytes)
      return decline(state, "this may or may not overwrite a barrier");
    if (use != BarrierUse::Inval && is_shared) {
      if (unrolling_.code.is_strict) return decline(state, "this overwrites a live barrier");
      unrolling_.program.concessions.add(Concession::BarrierReuse);
    }
    retire(hit->second);
    hit = barriers_.erase(hit);
  }
  if (use != BarrierUse::Init) return;
  if (range.span() >= kWordBytes) return decline(state, "the address of this barrier is not known");
  barriers_[{object.id, range.first}];
  object.barriers.include(range);
}

// Whether the clock shows that the last phase to complete in this schedule has completed.
bool PhaseResolver::has_seen_completion(const Barrier& barrier, const Standing& standing,
                                        const VectorClock& clock) const {
  const auto is_known = [&](Stamp update) { return update.component == standing.own || update.is_in(clock); };
  return clock[barrier.seen] >= barrier.completed || std::ranges::all_of(barrier.previous.updates, is_known);
}

void PhaseResolver::note_scope(Barrier& barrier, const SymbolicState& state, const Object& object) {
  const AccessMode& mode = state.current().access;
  barrier.scopes.add(builder_.scope_of(state),
                     place_of_access(object.info, mode, thread_of(state).grid(), state.place));
  if (barrier.scopes.all_inclusive()) return;
  if (unrolling_.code.is_strict || object.info.storage != Storage::Shared)
    return decline(state, "the scope of an operation on this barrier leaves out another's thread");
  unrolling_.program.concessions.add(Concession::BarrierScopes);
}

void PhaseResolver::step(SymbolicState& state, Object& object, int64_t offset, uint64_t word) {
  using namespace phase_step;
  Thread& thread = thread_of(state);
  Standing& standing = *thread.standing;
  const Term operand = state.value(state.current().written());
  if (!operand.is_constant() || !is_only_path(state))
    return decline(state, "an unknown value decides whether or how this barrier is updated");
  const uint64_t step = operand.addend;
  Barrier* barrier = barrier_at(state, object, offset, word);
  if (barrier == nullptr) return;
  note_scope(*barrier, state, object);
  const uint64_t next = after_step(word, step);
  const uint64_t arrivals = kArrivals.of(step);
  const int64_t bytes = kBytes.signed_of(step);
  const bool is_late = kIsLate.of(step) != 0;
  const bool has_arrived = is_late && phase_word::kPhase.of(word) % 2 == kArrivedIn.of(step);
  if (kRevealsCount.of(step) != 0) return decline(state, "what this arrival does depends on whether it is the last");
  // Which arrival is the one too many depends on the schedule.
  if (is_live(word) && !has_arrived && arrivals > phase_word::kPending.of(word) + kIncrements.of(step))
    return decline(state, "this phase of a barrier gets too many arrivals");
  if (acquires(state.current().access.order)) return decline(state, "this arrival acquires the ones before it");
  if (!is_late && !has_seen_completion(*barrier, standing, standing.knows.xb()))
    return decline(state, "this update of a barrier may land in the phase before");

  Phase& phase = barrier->current;
  barrier->word = next;
  phase.may_lack_updates |= thread.issuer().exited != kFalse || thread.issuer().may_wait_for_ever;
  if (has_arrived) {
    barrier->late_drops = terms_.both(barrier->late_drops, state.guard());
    return;
  }
  phase.completes = terms_.both(phase.completes, state.guard());
  if (!is_late) {
    const bool is_checked = arrivals != 0 && state.current().access.barrier_use == BarrierUse::Step &&
                            object.info.storage == Storage::Shared;
    if (is_checked && standing.knows.xb()[barrier->tested] < barrier->completed) {
      if (unrolling_.code.is_strict) return decline(state, "this arrival may precede every test of the last phase");
      unrolling_.program.concessions.add(Concession::UntestedPhase);
    }
    phase.expected_bytes += std::max<int64_t>(bytes, 0);
    if (phase.expected_bytes > kMostBytes || (arrivals == 0 && bytes == 0 && kIncrements.of(step) == 0))
      return decline(state, "this count of bytes is 0, or may leave its range");
    phase.updates.push_back(standing.now);
    if (arrivals == 0 && bytes >= 0) phase.before_arrival.push_back(standing.now);
    if (kMustNotComplete.of(step) != 0) phase.before_arrival.push_back({standing.now.component, standing.now.time + 1});
    if (arrivals == 0 && thread.issuer().exited != kFalse) phase.optional.push_back(state.guard());
    if (arrivals != 0) phase.arrives = terms_.both(phase.arrives, state.guard());
    if (!thread.is_agent()) standing.knows.raise(barrier->seen, barrier->completed, Spaces::All, true);
    release(*barrier, state, object);
  } else {
    // It may as well have come a phase earlier, so nothing may rest on it; and so no later update can follow them all.
    phase.updates.push_back({barrier->seen, barrier->completed + 1});
  }
  if (phase_word::kPhase.of(next) != phase_word::kPhase.of(word)) complete(*barrier, state);
}

void PhaseResolver::release(Barrier& barrier, SymbolicState& state, const Object& object) {
  Thread& thread = thread_of(state);
  Standing& standing = *thread.standing;
  const AccessMode& mode = state.current().access;
  const auto add = [&](Releases& releases, const Knowledge& known, Spaces spaces) {
    releases.knowledge.join(known, spaces, spaces == Spaces::None);
    releases.knowledge.raise(standing.now.component, standing.now.time, spaces, spaces == Spaces::None);
    if (unrolling_.builds_graph) releases.frontiers.push_back(thread.frontier);
  };
  add(barrier.executed, standing.knows, Spaces::None);
  if (!thread.is_agent() && phase_step::kArrivals.of(state.value(state.current().written()).addend) != 0) {
    barrier.current.arrivals.join(standing.knows, Spaces::None, true);
    barrier.current.arrivals.raise(standing.now.component, standing.now.time, Spaces::None, true);
  }
  const Place place = place_of_access(object.info, mode, thread.grid(), state.place);
  const Scope widest =
      std::min(builder_.scope_of(state), object.info.storage == Storage::Shared ? Scope::Cluster : Scope::System);
  for (const Scope scope : kReleaseScopes) {
    if (releases(mode.order) && scope <= widest && (scope != Scope::Cluster || place.cluster != 0))
      add(barrier.releases[{scope, unit_of(scope, place)}], thread.is_agent() ? standing.followed : standing.knows,
          Spaces::All);
  }
  if (!thread.is_agent()) ++standing.now.time;
}

void PhaseResolver::close(Releases& releases) {
  if (releases.frontiers.empty()) return;
  if (releases.hub != kNone<NodeId>) releases.frontiers.push_back({releases.hub, releases.hub, releases.hub});
  releases.hub = builder_.add_node({});
  for (const Frontier& frontier : std::exchange(releases.frontiers, {})) builder_.link(frontier, releases.hub);
}

void PhaseResolver::complete(Barrier& barrier, const SymbolicState& state) {
  Phase& phase = barrier.current;
  const auto precedes_arrival = [&](Stamp stamp) { return stamp.is_in(phase.arrivals.xb()); };
  const auto is_implied = [&](Term guard) { return terms_.implies(phase.arrives, guard); };
  if (!std::ranges::all_of(phase.before_arrival, precedes_arrival) || !std::ranges::all_of(phase.optional, is_implied))
    return decline(state, "a phase of this barrier may end before all that it expects is known");
  if (!std::ranges::all_of(phase.waits, [&](Stamp wait) { return wait.is_in(barrier.executed.knowledge.xb()); }))
    return decline(state, "a thread that waits at this barrier may miss its phase");
  ++barrier.completed;
  close(barrier.executed);
  for (auto& [unit, releases] : barrier.releases) close(releases);
  barrier.executed_before = barrier.executed;
  barrier.released = barrier.releases;
  barrier.previous =
      std::exchange(phase, {.completes = terms_.both(phase.completes, std::exchange(barrier.late_drops, kTrue)),
                            .may_lack_updates = phase.may_lack_updates});
  for (SymbolicState* sleeper : std::exchange(barrier.sleepers, {})) {
    pass(barrier, *sleeper);
    if (sleeper->guard() != kFalse) sleeper->advance();
    threads_.wake(*sleeper);
  }
}

void PhaseResolver::test(SymbolicState& state, Object& object, int64_t offset, uint64_t word) {
  const Instruction& test = state.current();
  Thread& thread = thread_of(state);
  const Term operand = state.value(test.tested_phase());
  if (!operand.is_constant()) return decline(state, "an unknown value decides which phase this waits for");
  Barrier* barrier = barrier_at(state, object, offset, word);
  if (barrier == nullptr) return;
  note_scope(*barrier, state, object);
  const VectorClock& hb = thread.standing->knows.hb(space_of(object.info.storage));
  const uint32_t seen = has_seen_completion(*barrier, *thread.standing, hb) ? barrier->completed : hb[barrier->seen];
  const bool passes_at_once = passes(test.access.barrier_use, phase_word::kPhase.holding(seen), operand.addend);
  state.set(test.results[0], kTrue);
  state.set(test.results[1], truth(is_live(word)));
  const uint32_t needed = passes_at_once ? seen : seen + 1;
  const Stamp awaited{barrier->seen, needed};
  std::erase_if(thread.peeks, [&](const Peek& peek) {
    return peek.awaited.component == awaited.component && peek.awaited != awaited;
  });
  const bool is_unconditional = thread.live_states == 1 && (state.is_whole() || is_skipped_by_peek(state));
  if (!test.is_wait && !(passes_at_once && is_unconditional && seen == barrier->completed)) {
    // Either result is allowed here. A path on which it passes learns nothing, unless a wait joins it with the others.
    const Term passes = builder_.variable(state, 1);
    state.set(test.results[0], passes);
    if (thread.live_states == 1) thread.peeks.push_back(peek_of(state, terms_.both(state.guard(), passes), awaited));
    return;
  }
  const auto is_of_barrier = [&](const Peek& peek) { return peek.operands == peek_of(state).operands; };
  const auto is_of_earlier_life = [&](const Peek& peek) { return is_of_barrier(peek) && peek.awaited != awaited; };
  if (!is_unconditional || std::ranges::any_of(thread.peeks, is_of_earlier_life))
    return decline(state, "an unknown value decides whether this wait is made");
  std::erase_if(thread.peeks, is_of_barrier);
  if (needed < barrier->completed) return decline(state, "this wait may miss its phase, or pass in an older one");
  if (needed == barrier->completed) return pass(*barrier, state);
  barrier->sleepers.push_back(&state);
  state.wait.is_asleep = true;
}

// The state's test sees the last completion.
void PhaseResolver::pass(Barrier& barrier, SymbolicState& state) {
  const Instruction& test = state.current();
  Thread& thread = thread_of(state);
  Standing& standing = *thread.standing;
  const bool is_builtin = test.access.barrier_use == BarrierUse::BuiltinStep;
  if (!is_builtin) barrier.current.waits.push_back(standing.now);
  if (barrier.completed == 0) return;
  // Paths that a peek has let by go on unrestricted, which admits more executions.
  if (!barrier.previous.may_lack_updates) {
    state.restrict(barrier.previous.completes);
  } else if (Stop* stop = state.stop(!barrier.previous.completes, Ending::Spinning, test.site)) {
    stop->waits_for_members = is_builtin;
    thread.may_wait_for_ever = true;
  }
  const NodeId departure = unrolling_.builds_graph ? builder_.bridge(thread) : kNone<NodeId>;
  const auto acquire = [&](const Releases& releases, Spaces spaces) {
    standing.knows.join(releases.knowledge, spaces, spaces == Spaces::None);
    if (releases.hub != kNone<NodeId>)
      unrolling_.program.links.push_back({releases.hub, departure, state.all_paths(), spaces});
  };
  acquire(barrier.executed_before, Spaces::None);
  for (const Scope scope : kReleaseScopes) {
    if (!acquires(test.access.order) || scope > builder_.scope_of(state)) break;
    const auto releases = barrier.released.find({scope, unit_of(scope, state.place)});
    if (releases != barrier.released.end()) acquire(releases->second, Spaces::All);
  }
  standing.knows.raise(barrier.seen, barrier.completed, Spaces::All, true);
  standing.knows.raise(barrier.tested, barrier.completed, Spaces::None, true);
  ++unrolling_.resolved_waits;
}

// A phase that is left open here must be so in every schedule.
void PhaseResolver::retire(const Barrier& barrier) {
  const Phase& phase = barrier.current;
  const bool lacks_arrivals = phase_word::kPending.of(barrier.word) != 0;
  const bool may_end = !phase.updates.empty() &&
                       (!lacks_arrivals || (phase.before_arrival.size() >= phase_word::kPending.of(barrier.word)));
  const bool is_in_range = phase.expected_bytes - phase_word::kBytes.signed_of(barrier.word) <= kMostBytes;
  if (!barrier.sleepers.empty() || may_end || !is_in_range)
    unrolling_.decline(barrier.site, "a phase of this barrier may never complete", ThreadId{});
}

void PhaseResolver::discard(ObjectId object) {
  auto at = barriers_.lower_bound({object, INT64_MIN});
  for (; at != barriers_.end() && at->first.first == object; at = barriers_.erase(at)) retire(at->second);
}

void PhaseResolver::conclude() {
  for (const auto& [where, barrier] : barriers_) retire(barrier);
}

}  // namespace gpubmc::encoder
