// What synchronisation does to the clocks.
//
//   rs = [W]; (po ∩ loc)?; [W atomic]; ((rf ∩ incl); rmw)*
//   sw = [⊒rel]; ([F]; po)?; rs; (rf ∩ incl); [R atomic]; (po; [F])?; [⊒acq]
//
// Only sw ∩ incl is in `hb`, so what a write releases depends on who acquires it. Where scopes may matter, the
// heads are visited one by one.
#include <algorithm>

#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

void Graph::gather(Past& past, std::span<const Index> events, Spaces spaces) {
  const auto sum = [&](Clock start, auto clock_of) {
    Clocks::Sum total(clocks_, start);
    for (const Index at : events) total.add(clock_of(nodes_[at].past));
    for (const Index at : events) total.add(nodes_[at].thread, nodes_[at].serial);
    return total.clock();
  };
  bool agreed = past.causal == past.hb[0];
  for (const Index at : events) agreed = agreed && nodes_[at].past.causal == nodes_[at].past.hb[0];
  past.causal = sum(past.causal, [](const Past& other) { return other.causal; });
  for (unsigned space = 0; space < space_count(); ++space) {
    if (!names(spaces, kSpaces[space])) continue;
    past.hb[space] =
        space == 0 && agreed ? past.causal : sum(past.hb[space], [&](const Past& other) { return other.hb[space]; });
  }
}

const Node* Graph::inclusive_source(const Node& read) const {
  if (read.source == kNoEvent || read.is_composite || !inclusive(nodes_[read.source], read)) return nullptr;
  return &nodes_[read.source];
}

// Among `from` and the releases before it in its thread.
Index Graph::latest_head(const Node& member, Index from, unsigned space) const {
  for (; from != kNoEvent; from = nodes_[from].po) {
    from = nodes_[from].last_release;
    if (from == kNoEvent) break;
    const Node& head = nodes_[from];
    if ((head.kind == Kind::Fence || head.location == member.location) && names(head.spaces, kSpaces[space])) break;
  }
  return from;
}

Clock Graph::with(Clock clock, const Node& head, unsigned space) {
  Clocks::Sum sum(clocks_, clock);
  sum.add(head.past.hb[space]);
  sum.add(head.thread, head.serial);
  return sum.clock();
}

void Graph::inherit(Node& update) {
  const Node* source = inclusive_source(nodes_[update.po]);
  if (source == nullptr) return;
  Inheritance& inherited = update.inherited = source->inherited;
  const auto widen = [&](const Place& place) {
    inherited.spread = std::max(inherited.spread, distance(place, update.place));
  };
  if (inherited.hb != std::array<Clock, 2>{}) widen(source->place);
  for (unsigned space = 0; space < space_count(); ++space) {
    const Index head = latest_head(*source, source->last_release, space);
    if (head == kNoEvent) continue;
    inherited.hb[space] = with(inherited.hb[space], nodes_[head], space);
    inherited.narrowest = std::min(inherited.narrowest, nodes_[head].scope);
    widen(nodes_[head].place);
  }
}

// A head stands for those before it in its thread.
void Graph::acquire_from_heads(Node& tail, const Node& member, unsigned space) {
  Clock& clock = tail.past.hb[space];
  Index head = latest_head(member, member.last_release, space);
  for (; head != kNoEvent && !precedes(nodes_[head], tail.thread, clock);
       head = latest_head(member, nodes_[head].po, space)) {
    if (inclusive(nodes_[head], tail)) clock = with(clock, nodes_[head], space);
  }
}

void Graph::acquire(Node& tail, Index read) {
  if (step_of(read).instruction->access.is_reduction) return;
  for (const Node* member = inclusive_source(nodes_[read]); member != nullptr;) {
    const Inheritance& inherited = member->inherited;
    const Scope needed = std::max(inherited.spread, distance(member->place, tail.place));
    const bool takes_all = std::min(inherited.narrowest, tail.scope) >= needed;
    for (unsigned space = 0; space < space_count(); ++space) {
      if (!names(tail.spaces, kSpaces[space])) continue;
      acquire_from_heads(tail, *member, space);
      if (!takes_all || inherited.hb[space] == Clock{}) continue;
      Clocks::Sum sum(clocks_, tail.past.hb[space]);
      sum.add(inherited.hb[space]);
      tail.past.hb[space] = sum.clock();
    }
    if (takes_all || inherited.hb == std::array<Clock, 2>{}) return;
    member = inclusive_source(nodes_[member->po]);
  }
}

void Graph::acquire_by_fence(Node& fence) {
  if (!acquires(fence.order)) return;
  for (Index at = fence.po; at != kNoEvent; at = nodes_[at].po) {
    const Node& earlier = nodes_[at];
    if (earlier.kind == Kind::Read && is_atomic(earlier.order)) acquire(fence, at);
    const bool covers = earlier.kind == Kind::Fence && acquires(earlier.order) && earlier.scope >= fence.scope &&
                        (earlier.spaces & fence.spaces) == fence.spaces && earlier.place == fence.place;
    if (covers) return;
  }
}

}  // namespace gpubmc::dpor
