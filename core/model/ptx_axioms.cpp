#include "core/model/ptx_axioms.hpp"

#include <algorithm>
#include <tuple>

#include "core/model/release_sequences.hpp"
#include "core/support/errors.hpp"

namespace gpubmc {
namespace {

constexpr size_t kMaxComparedAccesses = 1000;
constexpr size_t kMaxRememberedBits = size_t{1} << 30;

// The fences that are at least as wide as a scope, within one unit of it, are all inclusive. So a chain for each unit
// and space stands for all pairs.
FencePairs sc_by_rank(const Execution& execution) {
  std::vector<EventId> fences;
  for (size_t at = 0; at < execution.events.size(); ++at) {
    if (is_seq_cst_fence(execution.events[at])) fences.push_back(make_id<EventId>(at));
  }
  std::ranges::stable_sort(fences, {}, [&](EventId id) { return execution[id].rank; });
  std::map<std::tuple<Scope, Place, Space>, EventId> last;
  FencePairs steps;
  for (const EventId id : fences) {
    const Event& fence = execution[id];
    for (const Scope scope : {Scope::Warp, Scope::Block, Scope::Cluster, Scope::Device, Scope::System}) {
      for (const Space space : kSpaces) {
        if (scope > fence.scope || !names(fence.spaces, space)) continue;
        const auto [previous, is_first] = last.try_emplace({scope, unit_of(scope, fence.place), space}, id);
        if (is_first) continue;
        const std::pair step(std::exchange(previous->second, id), id);
        if (steps.empty() || steps.back() != step) steps.push_back(step);
      }
    }
  }
  return steps;
}

// The nodes that both follow a cycle and lead to one.
EventSet between_cycles(const Relation& relation, size_t size) {
  Relation reversed(size);
  for (const auto& [from, to] : relation.edges()) reversed.add(to, from);
  EventSet between(size, true);
  for (const Relation* each : std::array<const Relation*, 2>{&relation, &reversed}) {
    for (const uint32_t node : each->topological_order()) between[node] = false;
  }
  return between;
}

}  // namespace

PtxAxioms::PtxAxioms(const Execution& execution) : PtxAxioms(execution, sc_by_rank(execution)) {}

PtxAxioms::PtxAxioms(const Execution& execution, const FencePairs& sc) : execution_(execution), base_(execution) {
  add_sc(sc);
  add_acquire_patterns();
}

PtxAxioms PtxAxioms::with(const FencePairs& sc) const {
  PtxAxioms more = *this;
  more.effects_.clear();
  more.add_sc(sc);
  return more;
}

PtxAxioms PtxAxioms::with_ranks() const { return with(sc_by_rank(execution_)); }

void PtxAxioms::add_sc(const FencePairs& sc) {
  for (const auto& [first, second] : sc) {
    for (const Space space : kSpaces) {
      if (names(execution_[first].spaces & execution_[second].spaces, space)) base_.synchronise(first, second, space);
    }
  }
}

// The part of `sw` that RC11 lacks: it ends in [R atomic]; (po ∩ loc); [R ⊒acq].
void PtxAxioms::add_acquire_patterns() {
  ReleaseSequences sequences(execution_);
  for (size_t at = 0; at < execution_.events.size(); ++at) sequences.add(make_id<EventId>(at));
  std::map<std::tuple<ThreadId, ObjectId, int64_t, uint8_t>, std::vector<EventId>> earlier;
  for (size_t at = 0; at < execution_.events.size(); ++at) {
    const auto id = make_id<EventId>(at);
    const Event& read = execution_[id];
    if (read.kind != EventKind::Read || !is_atomic(read.order) || is_step(read.barrier_use)) continue;
    if (const EventId source = sequences.inclusive_source(id); source != kNone<EventId>)
      strong_readers_.emplace(source, id);
    if (read.is_reduction) continue;
    std::vector<EventId>& reads = earlier[{read.thread, read.object, read.offset, read.size}];
    // An earlier acquire that is as wide has taken all that this one could from further back.
    for (auto other = reads.rbegin(); acquires(read.order) && other != reads.rend(); ++other) {
      const Event& before = execution_[*other];
      if (acquires(before.order) && before.scope >= read.scope && before.spaces == read.spaces) break;
      for (const EventId head : sequences.heads(*other)) {
        const Spaces spaces = synchronised(execution_[head].spaces & read.spaces, read.space);
        for (const Space space : kSpaces) {
          if (inclusive(execution_[head], read) && names(spaces, space)) base_.synchronise(head, id, space);
        }
      }
    }
    reads.push_back(id);
  }
}

// obs = (rf ∩ incl); (rmw; (rf ∩ incl))*, which does not end in the read of a reduction.
const EventSet& PtxAxioms::effects(EventId event, Space space) const {
  if (const auto known = effects_.find({event, space}); known != effects_.end()) return known->second;
  const Relation& hb = happens_before(space);
  EventSet starts = hb.only(event);
  EventSet is_met = starts;
  for (std::vector<EventId> writes{event}; !writes.empty();) {
    const EventId write = writes.back();
    writes.pop_back();
    for (auto [entry, end] = strong_readers_.equal_range(write); entry != end; ++entry) {
      const uint32_t read = index(entry->second);
      if (is_met[read]) continue;
      is_met[read] = true;
      starts[read] = !execution_.events[read].is_reduction;
      if (read + 1 < execution_.events.size() && execution_.events[read + 1].is_update)
        writes.push_back(make_id<EventId>(read + 1));
    }
  }
  if (effects_.size() * starts.size() > kMaxRememberedBits) effects_.clear();
  return effects_[{event, space}] = hb.closure(starts);
}

// An update is one operation, so what observes its write follows its read too.
bool PtxAxioms::precedes(EventId access, EventId other) const {
  const auto next = make_id<EventId>(index(access) + 1);
  const bool is_first_half = index(next) < execution_.events.size() && execution_[next].is_update;
  return causes(is_first_half ? next : access, other, execution_[access].space);
}

bool PtxAxioms::has(const Finding& finding) const {
  if (finding.events.empty()) return true;
  const EventId a = finding.events[0];
  const EventId b = finding.events[1];
  if (a == b) return base_.lapse(a) != Lapse::None;
  const Event& first = execution_[a];
  const Event& second = execution_[b];
  const bool are_of_threads = first.agent == AgentKind::None && second.agent == AgentKind::None;
  if (!is_race(finding.kind))
    return base_.use_after_free(a, b) && !(are_of_threads && first.is_access() && precedes(a, b));
  if (must_precede(execution_, first, second) || must_precede(execution_, second, first) || !are_of_threads)
    return base_.race(a, b) == finding.kind;
  if (conflict(first, second) != finding.kind || precedes(a, b) || precedes(b, a)) return false;
  return !execution_.is_asynchronous || base_.race(a, b) == finding.kind;
}

// A barrier that excuses a member waits for its exit, and a cycle through that wait is thin air in every model.
bool PtxAxioms::passes_an_exit_in_a_cycle() const {
  Relation order = base_.causality();
  FencePairs waits;
  for (size_t at = 0; at < execution_.sync_points.size(); ++at) {
    for (const EventId end : execution_.sync_points[at].outlasted) {
      waits.emplace_back(end, make_id<EventId>(execution_.events.size() + at));
      order.add(end, waits.back().second);
    }
  }
  return !waits.empty() && !order.acyclic() && std::ranges::any_of(waits, [&](const auto& wait) {
    return order.closure(order.only(wait.second))[index(wait.first)];
  });
}

// What an axiom forbids is a cycle of `hb` and `eco`, or a write between the halves of an update.
std::vector<std::vector<EventId>> PtxAxioms::doubtful_locations() const {
  Relation all = base_.causality();
  for (const Space space : kSpaces) {
    all.add(happens_before(space));
    all.add(base_.eco(space));
  }
  if (base_.updates_are_adjacent() && all.acyclic()) return {};
  const EventSet in_cycle = between_cycles(all, execution_.events.size() + execution_.sync_points.size());
  std::vector<EventId> accesses;
  for (size_t at = 0; at < execution_.events.size(); ++at) {
    if (execution_.events[at].is_access()) accesses.push_back(make_id<EventId>(at));
  }
  std::ranges::sort(accesses, {}, [&](EventId id) { return std::pair(execution_[id].object, execution_[id].offset); });
  const auto is_doubtful = [&](EventId id) {
    return in_cycle[index(id)] || (execution_[id].is_update && !base_.updates_are_adjacent());
  };
  std::vector<std::vector<EventId>> locations;
  for (auto first = accesses.begin(); first != accesses.end();) {
    auto end = first + 1;
    for (const Event* furthest = &execution_[*first]; end != accesses.end() && overlap(*furthest, execution_[*end]);) {
      const Event& next = execution_[*end++];
      if (next.offset - furthest->offset + next.size > furthest->size) furthest = &next;
    }
    if (std::any_of(first, end, is_doubtful)) std::ranges::sort(locations.emplace_back(first, end));
    first = end;
  }
  return locations;
}

std::optional<Axiom> PtxAxioms::first_violated() const {
  for (const Space space : kSpaces) {
    if (!happens_before(space).acyclic()) return Axiom::SeqCst;
  }
  // With agents only the executions of scoped RC11 are judged, under the larger `hb`.
  if (execution_.is_asynchronous) return base_.first_violated(Model::ScopedRc11);
  if (passes_an_exit_in_a_cycle()) return Axiom::NoThinAir;
  for (const std::vector<EventId>& accesses : doubtful_locations()) {
    if (accesses.size() > kMaxComparedAccesses)
      throw LimitReached("an execution is too large to hold against PTX's axioms; check a smaller launch");
    if (const std::optional<Axiom> violated = violated_at_location(execution_, *this, accesses)) return violated;
  }
  return std::nullopt;
}

}  // namespace gpubmc
