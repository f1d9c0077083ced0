#include "solver/dpor/event_stack.hpp"

#include "core/support/invariant.hpp"

namespace gpubmc::dpor {

void EventStack::validate() const {
  size_t writes = 0;
  size_t writes_in_co = 0;
  for (Index at = 0; at < size(); ++at) {
    const Node& node = nodes_[at];
    invariant(node.po == kNoEvent || (node.po < at && nodes_[node.po].thread == node.thread), "the stack extends po");
    if (node.kind == Kind::Read && node.source != kNoEvent) {
      invariant(node.source < at, "the stack extends rf");
      invariant(nodes_[node.source].kind == Kind::Write && nodes_[node.source].location == node.location,
                "a read's source is a write to its location");
    }
    if (node.kind != Kind::Write) continue;
    ++writes;
    invariant(co_after(node.location, node.co_previous) == at, "the two directions of co agree");
    invariant((node.co_next == kNoEvent) == (history(node.location).co_last == at), "co_last is the end of co");
    invariant(!node.is_update || (node.po + 1 == at && nodes_[node.po].source == node.co_previous),
              "an update's write follows its read on the stack, and its read's source in co");
    if (node.co_previous != kNoEvent) continue;
    for (Index write = at; write != kNoEvent && writes_in_co <= size(); write = nodes_[write].co_next) ++writes_in_co;
  }
  invariant(writes == writes_in_co, "every write is in the co of its location");
}

}  // namespace gpubmc::dpor
