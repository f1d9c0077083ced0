// What synchronisation does to the clocks.
//
//   rs = [W]; (po ∩ loc)?; [W atomic]; ((rf ∩ incl); rmw)*
//   sw = [⊒rel]; ([F]; po)?; rs; (rf ∩ incl); [R atomic]; (po; [F])?; [⊒acq]
//
// Only sw ∩ incl is in `hb`, so what a write releases depends on who acquires it: the heads are visited one by one.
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

// Says whether every head now happens before the tail.
bool Graph::acquire_from_heads(Node& tail, const Node& member) {
  bool all = true;
  for (unsigned space = 0; space < space_count(); ++space) {
    if (!names(tail.spaces, kSpaces[space])) continue;
    Clock& clock = tail.past.hb[space];
    for (Index at = member.last_release; at != kNoEvent;) {
      const Node& head = nodes_[at];
      if (precedes(head, tail.thread, clock)) break;
      if ((head.kind == Kind::Fence || head.location == member.location) && names(head.spaces, kSpaces[space])) {
        if (inclusive(head, tail)) {
          Clocks::Sum sum(clocks_, clock);
          sum.add(head.past.hb[space]);
          sum.add(head.thread, head.serial);
          clock = sum.clock();
          break;
        }
        all = false;
      }
      at = head.po == kNoEvent ? kNoEvent : nodes_[head.po].last_release;
    }
  }
  return all;
}

bool Graph::acquire(Node& tail, Index read) {
  if (step_of(read).instruction->access.is_reduction) return false;
  const auto is_known = [&](const Node& node) {
    return precedes(node, tail.thread, tail.past.hb[0]) && precedes(node, tail.thread, tail.past.hb[space_count() - 1]);
  };
  bool all = true;
  for (;;) {
    const Node& reader = nodes_[read];
    if (reader.source == kNoEvent || reader.is_composite) return all;
    const Node& member = nodes_[reader.source];
    if (!inclusive(member, reader)) return all;
    all = acquire_from_heads(tail, member) && all;
    if (!member.is_update || (nodes_[member.po].absorbs && is_known(nodes_[member.po]))) return all;
    read = member.po;
  }
}

void Graph::acquire_by_fence(Node& fence) {
  if (!acquires(fence.order)) return;
  for (Index at = fence.po; at != kNoEvent; at = nodes_[at].po) {
    const Node& earlier = nodes_[at];
    if (earlier.kind == Kind::Read && is_atomic(earlier.order) && !earlier.absorbs) acquire(fence, at);
    const bool covers = earlier.kind == Kind::Fence && acquires(earlier.order) && earlier.scope >= fence.scope &&
                        (earlier.spaces & fence.spaces) == fence.spaces && earlier.place == fence.place;
    if (covers) return;
  }
}

}  // namespace gpubmc::dpor
