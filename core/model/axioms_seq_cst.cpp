// The seq_cst axiom: psc ∩ incl is acyclic, where
//
//   scb = po ∪ (po∖loc); hb; (po∖loc) ∪ (hb ∩ loc) ∪ co ∪ rb
//   psc = ([sc] ∪ [F sc]; hb?); scb; ([sc] ∪ hb?; [F sc])  ∪  [F sc]; (hb ∪ hb; eco; hb); [F sc]
//
// Between two fences the first term lies inside the second. `psc` is the union over the address spaces, each with its
// own `hb`, its own locations and the fences that name it.
#include "core/model/axioms.hpp"

namespace gpubmc {

// What `scb` relates to one access, in either direction.
EventSet Axioms::scb(EventId access, Space space, Direction direction) const {
  const Relation& hb = happens_before(space);
  const Communication& edges = communication_[static_cast<size_t>(space)];
  const std::vector<Event>& events = execution_.events;
  const Event& origin = execution_[access];
  const EventSet start = po_.only(access);

  EventSet related = po_.closure(start, direction);
  EventSet elsewhere = related;
  for (size_t at = 0; at < events.size(); ++at) elsewhere[at] = related[at] && !overlap(origin, events[at]);
  const EventSet middle = hb.closure(elsewhere, direction);
  const EventSet ordered = hb.closure(start, direction);

  // Per thread, one event of `middle` met so far, and whether another with a different location was met too.
  std::unordered_map<ThreadId, std::pair<const Event*, bool>> met;
  for (size_t step = 0; step < events.size(); ++step) {
    const size_t at = direction == Direction::Forward ? step : events.size() - 1 - step;
    const Event& event = events[at];
    auto& [first, varied] = met[event.thread];
    const bool other_location = first != nullptr && (varied || !overlap(*first, event));
    if (other_location || (ordered[at] && origin.space == space && overlap(origin, event))) related[at] = true;
    if (!middle[at]) continue;
    varied = other_location;
    if (first == nullptr) first = &event;
  }

  if (direction == Direction::Forward) {
    const EventSet overwriting = edges.rb.step(start);
    return related | overwriting | edges.co.closure(start | overwriting);
  }
  const EventSet overwritten = edges.co.closure(start, direction);
  return related | overwritten | edges.rb.step(start | overwritten, direction);
}

void Axioms::add_psc(Relation& psc, const std::vector<EventId>& sc_events, Space space) const {
  const Relation& hb = happens_before(space);
  const auto is_fence = [&](EventId event) { return execution_[event].kind == EventKind::Fence; };
  for (const EventId a : sc_events) {
    if (!names(execution_[a].spaces, space)) continue;
    EventSet accesses_after(nodes_);
    EventSet fences_after;
    EventSet fences_before(nodes_);
    if (is_fence(a)) {
      const EventSet later = hb.closure(hb.only(a));
      fences_after = later | hb.closure(communication_[static_cast<size_t>(space)].eco.closure(later));
    } else {
      accesses_after = scb(a, space, Direction::Forward);
      fences_after = accesses_after | hb.closure(accesses_after);
      fences_before = scb(a, space, Direction::Backward);
      fences_before = fences_before | hb.closure(fences_before, Direction::Backward);
    }
    for (const EventId b : sc_events) {
      if (!names(execution_[b].spaces, space) || !inclusive(execution_[a], execution_[b])) continue;
      if ((is_fence(b) ? fences_after : accesses_after)[index(b)]) psc.add(a, b);
      if (is_fence(b) && fences_before[index(b)]) psc.add(b, a);
    }
  }
}

bool Axioms::seq_cst() const {
  std::vector<EventId> sc_events;
  for (size_t at = 0; at < execution_.events.size(); ++at) {
    if (execution_.events[at].order == Order::SeqCst) sc_events.push_back(make_id<EventId>(at));
  }
  Relation psc(nodes_);
  for (const Space space : kSpaces) add_psc(psc, sc_events, space);
  return psc.acyclic();
}

}  // namespace gpubmc
