// The events of an execution graph, with `po`, `rf` and `co` as linked lists. The order of the stack extends po ∪ rf,
// so no-thin-air holds by construction, and removing the top event leaves a graph that is closed under both.
// What runs for every event is inline.
#pragma once

#include <utility>

#include "solver/dpor/node.hpp"

namespace gpubmc::dpor {

// The ends of the lists that link the accesses to one location.
struct History {
  std::array<Index, 2> last{kNoEvent, kNoEvent};  // by Kind, Read and Write; the list goes on in Node::earlier
  std::array<Index, 2> last_plain{kNoEvent, kNoEvent};
  Index co_first = kNoEvent;
  Index co_last = kNoEvent;
  Index initial_reader = kNoEvent;  // the newest read of the initial value
};

class EventStack {
 public:
  Index size() const { return static_cast<Index>(nodes_.size()); }
  const Node& operator[](Index at) const { return nodes_[at]; }
  Node& operator[](Index at) { return nodes_[at]; }
  const Node& top() const { return nodes_.back(); }
  size_t bytes() const { return nodes_.size() * sizeof(Node) + histories_.size() * sizeof(History); }

  const History& history(LocationId id) const { return index(id) < histories_.size() ? histories_[index(id)] : none_; }
  // The next write in `co`, or kNoEvent. `write` may be kNoEvent, the initial value.
  Index co_after(LocationId id, Index write) const {
    return write == kNoEvent ? history(id).co_first : nodes_[write].co_next;
  }
  uint32_t seq_cst_events() const { return seq_cst_events_; }
  uint32_t seq_cst_fences() const { return seq_cst_fences_; }

  // Adds an event after `po` in its thread. An access must then be linked, and be unlinked before it is popped.
  Node& push(const Move& move, const Step& step, Index po, const Past& past);
  void pop();
  // These take the top event and its index. `locations` has all that are known so far.
  void link_read(Node& read, Index at, const Locations& locations);
  void link_write(Node& write, Index at, const Locations& locations);
  void unlink(const Node& access);

  // Asserts the order of the stack, that each `co` is one list of all the writes to its location, and atomicity.
  void validate() const;

 private:
  History& link(Node& access, Index at, const Locations& locations);

  std::vector<Node> nodes_;
  std::vector<History> histories_;
  History none_;
  uint32_t seq_cst_events_ = 0;
  uint32_t seq_cst_fences_ = 0;
};

// Left to itself the compiler makes this a call, which adds a few percent to the instructions of an exploration.
[[gnu::always_inline]] inline Node& EventStack::push(const Move& move, const Step& step, Index po, const Past& past) {
  const Index at = size();
  Node& node = nodes_.emplace_back(move, step, po, past);
  if (po != kNoEvent) {
    node.serial = nodes_[po].serial + 1;
    node.last_release = nodes_[po].last_release;
  }
  if (move.kind > Kind::Fence) return node;
  const AccessMode& mode = step.instruction->access;
  const bool failed = step.instruction->op == Op::CompareExchange && !move.is_update;
  node.order = failed ? mode.failure_order : mode.order;
  node.scope = step.scope;
  node.location = step.location;
  node.is_reduction = mode.is_reduction;
  if (step.instruction->op == Op::Test && !step.passes_on(move.value)) {
    node.order = Order::Relaxed;
    node.is_reduction = true;
  }
  if (move.kind == Kind::Fence) node.spaces = mode.spaces;
  if (move.kind != Kind::Read && releases(node.order)) node.last_release = at;
  if (node.order == Order::SeqCst) ++seq_cst_events_;
  if (node.order == Order::SeqCst && move.kind == Kind::Fence) ++seq_cst_fences_;
  return node;
}

inline void EventStack::pop() {
  const Node& node = top();
  if (node.order == Order::SeqCst) --seq_cst_events_;
  if (node.order == Order::SeqCst && node.kind == Kind::Fence) --seq_cst_fences_;
  nodes_.pop_back();
}

inline History& EventStack::link(Node& access, Index at, const Locations& locations) {
  if (index(access.location) >= histories_.size()) histories_.resize(locations.size());
  History& history = histories_[index(access.location)];
  const auto kind = static_cast<size_t>(access.kind);
  access.earlier = std::exchange(history.last[kind], at);
  access.earlier_plain = history.last_plain[kind];
  if (!is_atomic(access.order)) history.last_plain[kind] = at;
  return history;
}

inline void EventStack::link_read(Node& read, Index at, const Locations& locations) {
  History& history = link(read, at, locations);
  read.reader = std::exchange(read.source == kNoEvent ? history.initial_reader : nodes_[read.source].reader, at);
}

inline void EventStack::link_write(Node& write, Index at, const Locations& locations) {
  History& history = link(write, at, locations);
  const Index before = write.earlier == kNoEvent ? 0 : nodes_[write.earlier].last_dominating;
  write.last_dominating = write.dominates_accesses ? at : before;
  write.co_previous = write.source;
  write.co_next = std::exchange(write.source == kNoEvent ? history.co_first : nodes_[write.source].co_next, at);
  (write.co_next == kNoEvent ? history.co_last : nodes_[write.co_next].co_previous) = at;
}

inline void EventStack::unlink(const Node& access) {
  History& history = histories_[index(access.location)];
  history.last[static_cast<size_t>(access.kind)] = access.earlier;
  history.last_plain[static_cast<size_t>(access.kind)] = access.earlier_plain;
  if (access.kind == Kind::Read) {
    (access.source == kNoEvent ? history.initial_reader : nodes_[access.source].reader) = access.reader;
    return;
  }
  (access.co_previous == kNoEvent ? history.co_first : nodes_[access.co_previous].co_next) = access.co_next;
  (access.co_next == kNoEvent ? history.co_last : nodes_[access.co_next].co_previous) = access.co_previous;
}

}  // namespace gpubmc::dpor
