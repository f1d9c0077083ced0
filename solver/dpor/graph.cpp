// Adding and removing events, and what that does to memory.
#include "solver/dpor/graph.hpp"

#include <algorithm>
#include <utility>

#include "core/ir/arithmetic.hpp"

namespace gpubmc::dpor {

Graph::Graph(const Setup& setup) : setup_(&setup), steps_(setup) { start(kNone<StepId>, kNoEvent); }

size_t Graph::bytes() const {
  return steps_.bytes() + clocks_.bytes() + nodes_.size() * sizeof(Node) + histories_.size() * sizeof(History) +
         threads_.size() * sizeof(Thread) + allocations_.size() * sizeof(Allocation);
}

void Graph::push(const Move& move) {
  const Step& step = steps_[move.step];
  const Index at = size();
  Thread& thread = threads_[index(step.thread)];
  const Past past = past_of(step.thread);
  Node& node = nodes_.emplace_back();
  static_cast<Move&>(node) = move;
  node.thread = step.thread;
  node.po = std::exchange(thread.last, at);
  node.serial = node.po == kNoEvent ? 1 : nodes_[node.po].serial + 1;
  node.last_release = node.po == kNoEvent ? kNoEvent : nodes_[node.po].last_release;
  node.past = past;
  node.clock_nodes = clocks_.size();
  node.place = step.place;
  if (move.kind <= Kind::Fence) {
    const AccessMode& mode = step.instruction->access;
    const bool failed = step.instruction->op == Op::CompareExchange && !move.is_update;
    node.order = failed ? mode.failure_order : mode.order;
    node.scope = step.scope;
    node.location = step.location;
    if (move.kind == Kind::Fence) node.spaces = mode.spaces;
    if (move.kind != Kind::Read && releases(node.order)) node.last_release = at;
    if (node.order == Order::SeqCst) ++seq_cst_events_;
    if (node.order == Order::SeqCst && move.kind == Kind::Fence) ++seq_cst_fences_;
  }
  switch (move.kind) {
    case Kind::Read: return link_read(node, at);
    case Kind::Write: return link_write(node, at);
    case Kind::Fence: return acquire_by_fence(node);
    case Kind::Arrive: return arrive(at);
    case Kind::Depart: return depart(node, at);
    case Kind::Spawn: return start(move.step, at);
    case Kind::Join: return join(node);
    case Kind::End: return finish(at);
    case Kind::Allocate:
      if (step.operands[1] >= allocations_.size()) allocations_.resize(step.operands[1] + 1);
      allocations_[step.operands[1]] = {
          allocation_info(*step.instruction, step.operands[0], started_of(node.thread).grid, node.thread), at};
      return;
    case Kind::Free: allocations_[step.operands[0]].freed = std::min(allocations_[step.operands[0]].freed, at); return;
    case Kind::Choose: return;
  }
}

void Graph::pop() {
  const Index at = size() - 1;
  const Node& node = nodes_.back();
  switch (node.kind) {
    case Kind::Read:
    case Kind::Write: unlink(node); break;
    case Kind::Arrive: unarrive(node); break;
    case Kind::Depart:
      if (meetings_[node.meeting].election == at) meetings_[node.meeting].election = kNoEvent;
      break;
    case Kind::Spawn: unstart(); break;
    case Kind::End: unfinish(node); break;
    case Kind::Allocate: allocations_[step_of(at).operands[1]].allocated = kNoEvent; break;
    case Kind::Free:
      if (Index& freed = allocations_[step_of(at).operands[0]].freed; freed == at) freed = kNoEvent;
      break;
    default: break;
  }
  if (node.order == Order::SeqCst) --seq_cst_events_;
  if (node.order == Order::SeqCst && node.kind == Kind::Fence) --seq_cst_fences_;
  threads_[index(node.thread)].last = node.po;
  clocks_.cut(node.clock_nodes);
  nodes_.pop_back();
}

void Graph::link(Node& node, Index at) {
  if (index(node.location) >= histories_.size()) histories_.resize(steps_.locations().size());
  History& history = histories_[index(node.location)];
  const auto kind = static_cast<size_t>(node.kind);
  node.earlier = std::exchange(history.last[kind], at);
  node.earlier_plain = history.last_plain[kind];
  if (!is_atomic(node.order)) history.last_plain[kind] = at;
}

void Graph::link_read(Node& read, Index at) {
  link(read, at);
  if (read.source == kNoEvent) {
    read.reader = std::exchange(histories_[index(read.location)].initial_reader, at);
    return;
  }
  Node& write = nodes_[read.source];
  read.reader = std::exchange(write.reader, at);
  const bool agreed = read.past.causal == read.past.hb[0] && write.past.causal == write.past.hb[0];
  if (acquires(read.order)) acquire(read, at);
  if (precedes(write, read.thread, read.past.causal)) return;
  // While all communication has been synchronisation the two relations are one, and share a clock.
  if (agreed && write.last_release == read.source && holds(read.past.hb[0], write)) {
    read.past.causal = read.past.hb[0];
    return;
  }
  Clocks::Sum causal(clocks_, read.past.causal);
  causal.add(write.past.causal);
  causal.add(write.thread, write.serial);
  read.past.causal = causal.clock();
}

void Graph::link_write(Node& write, Index at) {
  const Clock clock = write.past.hb[space_of(write.location)];
  write.follows_writes = true;
  write.seals = for_each_unordered(write.location, write.thread, clock, true, false, [&](Index other) {
    write.follows_writes = nodes_[other].kind == Kind::Read;
    return false;
  });
  if (write.is_update) inherit(write);
  link(write, at);
  write.last_seal = write.seals ? at : write.earlier == kNoEvent ? 0 : nodes_[write.earlier].last_seal;
  History& history = histories_[index(write.location)];
  write.co_previous = write.source;
  write.co_next = std::exchange(write.source == kNoEvent ? history.co_first : nodes_[write.source].co_next, at);
  (write.co_next == kNoEvent ? history.co_last : nodes_[write.co_next].co_previous) = at;
}

void Graph::unlink(const Node& node) {
  History& history = histories_[index(node.location)];
  history.last[static_cast<size_t>(node.kind)] = node.earlier;
  history.last_plain[static_cast<size_t>(node.kind)] = node.earlier_plain;
  if (node.kind == Kind::Read) {
    (node.source == kNoEvent ? history.initial_reader : nodes_[node.source].reader) = node.reader;
    return;
  }
  (node.co_previous == kNoEvent ? history.co_first : nodes_[node.co_previous].co_next) = node.co_next;
  (node.co_next == kNoEvent ? history.co_last : nodes_[node.co_next].co_previous) = node.co_previous;
}

bool Graph::has_observed(ThreadId thread, Index write) const {
  if (write == kNoEvent) return true;
  const Clock clock = past_of(thread).hb[space_of(nodes_[write].location)];
  for (Index at = write; at != kNoEvent; at = nodes_[at].reader) {
    if (precedes(nodes_[at], thread, clock)) return true;
  }
  return false;
}

bool Graph::has_unknown_contents(ObjectId object) const {
  if (index(object) < setup_->code.objects.size()) return setup_->code.objects[index(object)].unknown_contents;
  const Allocation* allocated = allocation(index(object));
  return allocated != nullptr ? allocated->info.unknown_contents : !steps_.is_zeroed_shared(object);
}

uint64_t Graph::initial_value(const Location& location) const {
  const bool is_unknown = has_unknown_contents(location.object);
  if (is_unknown ? setup_->pass.guess == 0 : index(location.object) >= setup_->code.objects.size()) return 0;
  uint64_t value = 0;
  for (unsigned byte = location.size; byte-- > 0;) {
    const uint64_t offset = static_cast<uint64_t>(location.offset) + byte;
    value <<= 8;
    if (is_unknown) {
      value |= guessed_byte(setup_->pass.guess, location.object, static_cast<int64_t>(offset));
    } else if (const auto& contents = setup_->code.objects[index(location.object)].contents; offset < contents.size()) {
      value |= contents[offset];
    }
  }
  return value;
}

// Conflicting accesses of different extents are ordered by `hb`, or the exploration stops there. So of the writes to
// another extent only the last in `co` matters, and the stack gives its order against the rest.
void Graph::read_value(LocationId id, Move& move) const {
  const Location& here = location(id);
  const bool is_initial = move.source == kNoEvent;
  move.value = is_initial ? initial_value(here) : nodes_[move.source].value;
  move.is_guessed = is_initial ? has_unknown_contents(here.object) : nodes_[move.source].is_guessed;
  move.is_composite = false;
  if (here.overlaps.empty()) return;
  std::vector<Index> later;
  for (const LocationId other : here.overlaps) {
    const Index write = history(other).co_last;
    if (write != kNoEvent && (is_initial || write > move.source)) later.push_back(write);
  }
  std::ranges::sort(later);
  uint64_t guessed = move.is_guessed ? mask_of(8 * here.size) : 0;
  for (const Index write : later) {
    const Location& there = location(nodes_[write].location);
    const auto gap = static_cast<int64_t>(static_cast<uint64_t>(there.offset) - static_cast<uint64_t>(here.offset));
    const auto aligned = [&](uint64_t bits) {
      return (gap >= 0 ? bits << 8 * gap : bits >> -8 * gap) & mask_of(8 * here.size);
    };
    const uint64_t covered = aligned(mask_of(8 * there.size));
    move.value = (move.value & ~covered) | aligned(nodes_[write].value);
    guessed = nodes_[write].is_guessed ? guessed | covered : guessed & ~covered;
  }
  move.is_guessed = guessed != 0;
  move.is_composite = !later.empty();
}

}  // namespace gpubmc::dpor
