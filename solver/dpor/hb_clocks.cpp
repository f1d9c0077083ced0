// Synchronises-with, as operations on clocks.
//
//   rs = [W]; (po ∩ loc)?; [W atomic]; ((rf ∩ incl); rmw)*
//   sw = [⊒rel]; ([F]; po)?; rs; (rf ∩ incl); [R atomic]; (po; [F])?; [⊒acq]
//
// The *head* of an `sw` edge is the release write or fence, its *tail* the acquire read or fence, and a *member* is a
// write of the release sequence. Only sw ∩ incl is in `hb`, so what a write releases depends on who acquires it, and
// one release clock for each write would not do. Where scopes may matter, the heads are visited one by one.
#include "solver/dpor/hb_clocks.hpp"

#include <algorithm>

namespace gpubmc::dpor {
namespace {

// The read's source if the edge is in rf ∩ incl, else null.
const Node* inclusive_source(const EventStack& events, const Node& read) {
  if (read.source == kNoEvent || read.is_composite || !are_linked(events[read.source], read)) return nullptr;
  return &events[read.source];
}

// The latest head of a release sequence with this member, among `from` and the events before it in its thread.
Index latest_head(const EventStack& events, const Node& member, Index from, unsigned space) {
  for (; from != kNoEvent; from = events[from].po) {
    from = events[from].last_release;
    if (from == kNoEvent) break;
    const Node& head = events[from];
    const bool is_head = head.kind == Kind::Fence || head.location == member.location;
    if (is_head && names(synchronised(head.spaces, member.space), kSpaces[space])) break;
  }
  return from;
}

// The agents whose accesses count as those of this event's agent.
Clock followed_by(const EventStack& events, const Node& event) {
  if (traits(event.role.agent).follows == Queue::None) return {};
  const Node* first = &event;
  while (first->po != kNoEvent) first = &events[first->po];
  return first->heads.hb[0];
}

}  // namespace

void HbClocks::gather(const EventStack& events, Past& past, std::span<const Index> sources, Spaces spaces) {
  const auto sum = [&](Clock start, auto clock_of) {
    Clocks::Sum total(clocks_, start);
    for (const Index at : sources) total.add(clock_of(events[at].past));
    for (const Index at : sources) total.add(events[at].thread, events[at].serial);
    return total.clock();
  };
  // Where `hb` and causality agree on all inputs they agree on the result, which is then computed once.
  bool agreed = past.causal == past.hb[0];
  for (const Index at : sources) agreed = agreed && events[at].past.causal == events[at].past.hb[0];
  past.causal = sum(past.causal, [](const Past& other) { return other.causal; });
  for (unsigned space = 0; space < space_count(); ++space) {
    if (!names(spaces, kSpaces[space])) continue;
    past.hb[space] =
        space == 0 && agreed ? past.causal : sum(past.hb[space], [&](const Past& other) { return other.hb[space]; });
  }
}

void HbClocks::outlast(const EventStack& events, Node& wait, std::span<const Index> ends, Awaited awaited) {
  if (ends.empty()) return;
  gather(events, wait.past, ends, Spaces::None);
  const auto with_agents = [&](Clock start) {
    Clocks::Sum sum(clocks_, start);
    for (const Index end : ends)
      sum.add(events[end].thread, awaited == Awaited::GroupReads ? kOnlyReads : events[end].serial);
    return sum.clock();
  };
  for (unsigned space = 0; space < space_count(); ++space) wait.past.hb[space] = with_agents(wait.past.hb[space]);
  if (wait.role.is_agent()) wait.heads.hb[0] = with_agents({});
}

// The clock joined with the head and all that it releases.
Clock HbClocks::with(const EventStack& events, Clock clock, const Node& head, unsigned space) {
  Clocks::Sum sum(clocks_, clock);
  sum.add(head.role.is_agent() ? followed_by(events, head) : head.past.hb[space]);
  sum.add(head.thread, head.serial);
  return sum.clock();
}

void HbClocks::add_read(const EventStack& events, Node& read, Index at) {
  const Node& write = events[read.source];
  const bool agreed = read.past.causal == read.past.hb[0] && write.past.causal == write.past.hb[0];
  if (acquires(read.order)) acquire(events, read, at);
  if (precedes(write, read.thread, read.past.causal)) return;
  // As long as every `rf` edge has synchronised, causality equals `hb`, and the two share one clock.
  if (agreed && write.last_release == read.source && !write.role.is_agent() && holds(read.past.hb[0], write)) {
    read.past.causal = read.past.hb[0];
    return;
  }
  Clocks::Sum causal(clocks_, read.past.causal);
  causal.add(write.past.causal);
  causal.add(write.thread, write.serial);
  read.past.causal = causal.clock();
}

// An update continues the release sequences of its source: those that the source continues, and those that start in
// the source's thread.
void HbClocks::add_update(const EventStack& events, Node& write) {
  const Node* source = inclusive_source(events, events[write.po]);
  if (source == nullptr) return;
  ReleaseHeads& heads = write.heads = source->heads;
  const auto widen = [&](const Place& place) { heads.spread = std::max(heads.spread, distance(place, write.place)); };
  if (heads.hb != std::array<Clock, 2>{}) widen(source->place);
  for (unsigned space = 0; space < space_count(); ++space) {
    const Index head = latest_head(events, *source, source->last_release, space);
    if (head == kNoEvent) continue;
    heads.hb[space] = with(events, heads.hb[space], events[head], space);
    heads.narrowest = std::min(heads.narrowest, events[head].scope);
    widen(events[head].place);
  }
}

// Takes the heads in the member's own thread, newest first. The first that is inclusive with the tail ends the walk,
// because the earlier ones happen before it.
void HbClocks::acquire_from_heads(const EventStack& events, Node& tail, const Node& member, unsigned space) {
  Clock& clock = tail.past.hb[space];
  Index head = latest_head(events, member, member.last_release, space);
  for (; head != kNoEvent && !precedes(events[head], tail.thread, clock);
       head = latest_head(events, member, events[head].po, space)) {
    if (inclusive(events[head], tail)) clock = with(events, clock, events[head], space);
  }
}

// Adds the `sw` edges that reach `tail` through `read`. It walks back along the chain of updates until it meets one
// whose remaining heads are all inclusive with the tail.
void HbClocks::acquire(const EventStack& events, Node& tail, Index read) {
  if (events[read].is_reduction) return;
  for (const Node* member = inclusive_source(events, events[read]); member != nullptr;) {
    const ReleaseHeads& heads = member->heads;
    const Scope needed = std::max(heads.spread, distance(member->place, tail.place));
    const bool takes_all = std::min(heads.narrowest, tail.scope) >= needed;
    for (unsigned space = 0; space < space_count(); ++space) {
      if (!names(synchronised(tail.spaces, member->space), kSpaces[space])) continue;
      acquire_from_heads(events, tail, *member, space);
      if (!takes_all || heads.hb[space] == Clock{}) continue;
      Clocks::Sum sum(clocks_, tail.past.hb[space]);
      sum.add(heads.hb[space]);
      tail.past.hb[space] = sum.clock();
    }
    if (takes_all || heads.hb == std::array<Clock, 2>{}) return;
    member = inclusive_source(events, events[member->po]);
  }
}

// An acquire fence is the tail for every atomic read before it in its thread. The walk stops at a fence that is at
// least as wide, which has already acquired all that this one could from further back.
void HbClocks::add_fence(const EventStack& events, Node& fence) {
  if (!acquires(fence.order)) return;
  for (Index at = fence.po; at != kNoEvent; at = events[at].po) {
    const Node& earlier = events[at];
    if (earlier.kind == Kind::Read && is_atomic(earlier.order)) acquire(events, fence, at);
    const bool covers = earlier.kind == Kind::Fence && acquires(earlier.order) && earlier.scope >= fence.scope &&
                        (earlier.spaces & fence.spaces) == fence.spaces && earlier.place == fence.place;
    if (covers) return;
  }
}

}  // namespace gpubmc::dpor
