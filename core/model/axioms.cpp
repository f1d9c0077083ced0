#include "core/model/axioms.hpp"

#include <algorithm>
#include <tuple>

#include "core/model/release_sequences.hpp"

namespace gpubmc {
namespace {

// One byte of one access, placed in that byte's history: each write is followed by the reads of it.
struct Touch {
  ObjectId object{};
  uint64_t byte = 0;
  uint64_t position = 0;  // in `co`, of the write or of the read's source; 0 for the initial value
  bool is_read = false;
  EventId event{};
  auto operator<=>(const Touch&) const = default;
};

// For each object, the size of the aligned pieces that no access divides. All bytes of one have the same history.
std::unordered_map<ObjectId, uint64_t> piece_sizes(const Execution& execution) {
  std::unordered_map<ObjectId, uint64_t> sizes;
  for (const Event& event : execution.events) {
    if (!event.is_access()) continue;
    uint64_t bounds = static_cast<uint64_t>(event.offset) | event.size;
    for (unsigned byte = 1; byte < event.size && event.kind == EventKind::Read; ++byte) {
      if (event.sources[byte] != event.sources[byte - 1]) bounds |= byte;
    }
    sizes[event.object] |= bounds;
  }
  for (auto& [object, bounds] : sizes) bounds &= 0 - bounds;
  return sizes;
}

// Of the first byte of each piece.
std::vector<Touch> histories(const Execution& execution) {
  const std::unordered_map<ObjectId, uint64_t> sizes = piece_sizes(execution);
  std::vector<Touch> touches;
  for (size_t at = 0; at < execution.events.size(); ++at) {
    const Event& event = execution.events[at];
    if (!event.is_access()) continue;
    const bool is_read = event.kind == EventKind::Read;
    for (uint64_t byte = 0, step = sizes.at(event.object); byte < event.size; byte += step) {
      const EventId write = is_read ? event.sources[byte] : make_id<EventId>(at);
      const uint64_t position = write == kInitialValue ? 0 : (uint64_t{execution[write].rank} << 32) + index(write) + 1;
      touches.push_back(
          {event.object, static_cast<uint64_t>(event.offset) + byte, position, is_read, make_id<EventId>(at)});
    }
  }
  std::ranges::sort(touches);
  return touches;
}

}  // namespace

std::optional<FindingKind> conflict(const Event& a, const Event& b) {
  if (a.thread == b.thread || !overlap(a, b)) return std::nullopt;
  if (a.kind != EventKind::Write && b.kind != EventKind::Write) return std::nullopt;
  if (a.allows_equal && b.allows_equal && same_extent(a, b) && a.value == b.value) return std::nullopt;
  if (!is_atomic(a.order) || !is_atomic(b.order) || !same_extent(a, b)) return FindingKind::DataRace;
  if (!inclusive(a, b)) return FindingKind::ScopeRace;
  return std::nullopt;
}

bool must_precede(const Execution& execution, const Event& load, const Event& write) {
  return load.is_non_coherent && write.kind == EventKind::Write && overlap(load, write) &&
         execution.grid_of(load.thread).launch() == execution.grid_of(write.thread).launch();
}

Axioms::Axioms(const Execution& execution)
    : execution_(execution),
      nodes_(execution.events.size() + execution.sync_points.size()),
      po_(nodes_),
      agents_order_(nodes_) {
  communication_.fill({po_, po_, po_});
  add_program_order();
  add_communication();
  add_synchronises_with();
  if (execution.is_asynchronous) add_agent_order();
}

// hb = (po ∪ (sw ∩ incl) ∪ barrier ∪ launch ∪ join)⁺
void Axioms::add_program_order() {
  const size_t events = execution_.events.size();
  std::unordered_map<ThreadId, size_t> last;
  for (size_t at = 0; at < events; ++at) {
    const auto [previous, is_first] = last.try_emplace(execution_.events[at].thread, at);
    if (!is_first) po_.add(std::exchange(previous->second, at), at);
  }
  causality_ = po_;
  const auto is_of_agent = [&](size_t node) {
    return node < events && execution_.events[node].agent != AgentKind::None;
  };
  hb_[0] = Relation(nodes_);
  for (const auto& [from, to] : po_.edges()) {
    if (!is_of_agent(from)) hb_[0].add(from, to);
  }
  hb_[1] = hb_[0];
  const auto connect = [&](size_t from, size_t to, size_t sync_point) {
    causality_.add(from, to);
    const bool enters_agent = is_of_agent(to) && execution_.events[to].kind == EventKind::Start;
    if (enters_agent || (to < events && execution_.events[to].awaited == Awaited::GroupReads)) return;
    for (const Space space : kSpaces) {
      if (names(execution_.sync_points[sync_point].spaces, space)) hb_[static_cast<size_t>(space)].add(from, to);
    }
  };
  for (size_t at = 0; at < execution_.sync_points.size(); ++at) {
    for (const EventId before : execution_.sync_points[at].before) connect(index(before), events + at, at);
  }
  for (size_t at = 0; at < events; ++at) {
    const SyncPointId after = execution_.events[at].sync_point;
    if (after != kNone<SyncPointId>) connect(events + index(after), at, index(after));
  }
}

// rb = rf⁻¹; co     eco = (rf ∪ co ∪ rb)⁺     atomicity: rmw ∩ (rb; co) is empty
void Axioms::add_communication() {
  const Touch* previous = nullptr;
  EventId last_write = kInitialValue;
  std::vector<EventId> readers;  // of last_write
  for (const std::vector<Touch> touches = histories(execution_); const Touch& touch : touches) {
    if (previous == nullptr || previous->object != touch.object || previous->byte != touch.byte) {
      last_write = kInitialValue;
      readers.clear();
    }
    previous = &touch;
    Communication& edges = communication_[static_cast<size_t>(execution_[touch.event].space)];
    const auto note_agent = [&](EventId from) {
      const Event& a = execution_[from];
      const Event& b = execution_[touch.event];
      if ((a.agent != AgentKind::None || b.agent != AgentKind::None) && (!is_atomic(a.order) || !is_atomic(b.order)))
        agents_order_.add(from, touch.event);
    };
    if (last_write != kInitialValue) {
      note_agent(last_write);
      edges.eco.add(last_write, touch.event);
      (touch.is_read ? causality_ : edges.co).add(last_write, touch.event);
    }
    if (touch.is_read) {
      readers.push_back(touch.event);
      continue;
    }
    for (const EventId reader : readers) {
      note_agent(reader);
      edges.rb.add(reader, touch.event);
      edges.eco.add(reader, touch.event);
    }
    const auto own_read = make_id<EventId>(index(touch.event) - 1);
    if (execution_[touch.event].is_update && std::ranges::find(readers, own_read) == readers.end()) {
      updates_are_adjacent_ = false;
    }
    last_write = touch.event;
    readers.clear();
  }
}

// sw = [⊒rel]; ([F]; po)?; rs; (rf ∩ incl); [R atomic]; (po; [F])?; [⊒acq]
void Axioms::add_synchronises_with() {
  ReleaseSequences sequences(execution_);
  std::unordered_map<ThreadId, std::vector<EventId>> acquire_fences;
  for (size_t at = 0; at < execution_.events.size(); ++at) {
    const Event& event = execution_.events[at];
    sequences.add(make_id<EventId>(at));
    if (event.kind == EventKind::Fence && acquires(event.order))
      acquire_fences[event.thread].push_back(make_id<EventId>(at));
  }
  // A thread that tests a barrier again and again has acquired, each time, all that the tests before it could.
  std::map<std::tuple<ThreadId, ObjectId, int64_t, Scope>, EventId> acquired;
  const auto new_heads = [&](EventId read, const std::vector<EventId>& tails) {
    const Event& test = execution_[read];
    if (!is_step(test.barrier_use) || !acquires(test.order) || tails.size() > 1) return sequences.heads(read);
    EventId& known =
        acquired.try_emplace({test.thread, test.object, test.offset, test.scope}, kNone<EventId>).first->second;
    return sequences.heads(read, std::exchange(known, sequences.inclusive_source(read)));
  };
  for (size_t at = 0; at < execution_.events.size(); ++at) {
    const auto read = make_id<EventId>(at);
    const Event& reader = execution_[read];
    if (reader.kind != EventKind::Read || !is_atomic(reader.order) || reader.is_reduction) continue;
    std::vector<EventId> tails;
    if (acquires(reader.order)) tails.push_back(read);
    FenceClasses classes;
    for (const EventId fence : acquire_fences[reader.thread]) {
      if (fence > read && classes.is_first_like(execution_[fence])) tails.push_back(fence);
    }
    if (tails.empty()) continue;
    for (const EventId head : new_heads(read, tails)) {
      for (const EventId tail : tails) {
        if (!inclusive(execution_[head], execution_[tail])) continue;
        for (const Space space : kSpaces) {
          if (names(synchronised(execution_[head].spaces & execution_[tail].spaces, reader.space), space))
            hb_[static_cast<size_t>(space)].add(head, tail);
        }
      }
    }
  }
}

// hb; eco? is irreflexive. Without thin air `hb` is acyclic, and a cycle must then go through an `eco` step that runs
// against any one order that extends `hb`: only the targets of those steps need a look.
bool Axioms::coherence(Space space) const {
  const Relation& hb = happens_before(space);
  const Relation& eco = communication_[static_cast<size_t>(space)].eco;
  std::vector<uint32_t> position(nodes_);
  uint32_t next = 0;
  for (const uint32_t node : causality_.topological_order()) position[node] = next++;
  EventSet suspect(nodes_);
  for (const auto& [from, to] : eco.edges()) {
    if (position[to] < position[from]) suspect[to] = true;
  }
  suspect = suspect | eco.closure(suspect);
  for (size_t at = 0; at < execution_.events.size(); ++at) {
    if (!suspect[at]) continue;
    const EventSet event = hb.only(make_id<EventId>(at));
    const EventSet later = hb.closure(event);
    const EventSet earlier_in_eco = eco.closure(event, Direction::Backward);
    for (size_t other = 0; other < execution_.events.size(); ++other) {
      if (earlier_in_eco[other] && later[entry(make_id<EventId>(other))]) return false;
    }
  }
  return true;
}

// po ∪ rf ∪ co ∪ rb ∪ barrier ∪ launch ∪ join is acyclic.
bool Axioms::is_interleaving() const {
  Relation all = causality_;
  for (const Communication& edges : communication_) all.add(edges.eco);
  return all.acyclic();
}

std::optional<Axiom> Axioms::first_violated(Model model) const {
  if (!causality_.acyclic()) return Axiom::NoThinAir;
  if (!updates_are_adjacent_) return Axiom::Atomicity;
  if (!agents_order_.edges().empty()) {
    Relation order = xb_;
    order.add(agents_order_);
    if (!order.acyclic()) return Axiom::Agents;
  }
  if (is_interleaving()) return std::nullopt;  // the cycles that the other axioms forbid all lie in that union
  if (!coherence(Space::Global) || !coherence(Space::Shared)) return Axiom::Coherence;
  if (rules_of(model).is_interleaving) return Axiom::Interleaving;
  if (!seq_cst()) return Axiom::SeqCst;
  return std::nullopt;
}

bool Axioms::happens_before(EventId a, EventId b, Space space) const {
  const Relation& hb = happens_before(space);
  return hb.closure(hb.only(a))[entry(b)];
}

std::optional<FindingKind> Axioms::race(EventId a, EventId b) const {
  const auto kind = conflict(execution_[a], execution_[b]);
  const Space space = execution_[a].space;
  if (execution_[b].is_non_coherent) std::swap(a, b);
  if (must_precede(execution_, execution_[a], execution_[b]) && !happens_before(a, b, space))
    return FindingKind::DataRace;
  if (kind && execution_.is_asynchronous) {
    const auto is_step = [&](EventId id) { return is_shared_step(execution_[id].barrier_use, space); };
    if (is_step(a) && is_step(b) && !execution_.is_strict) return std::nullopt;
    if (b < a) std::swap(a, b);
    const bool is_free =
        is_ordered(a, b) || is_ordered(b, a) || is_overwritten_between(a, b) || is_overwritten_between(b, a);
    return is_free ? std::nullopt : kind;
  }
  if (!kind || happens_before(a, b, space) || happens_before(b, a, space)) return std::nullopt;
  return kind;
}

bool Axioms::use_after_free(EventId access, EventId free) const {
  const Event& use = execution_[access];
  if (access == free || use.object != execution_[free].object) return false;
  return use.kind == EventKind::Free || (use.is_access() && !happens_before(access, free, Space::Global));
}

}  // namespace gpubmc
