#include "solver/dpor/graph.hpp"

#include <algorithm>

#include "core/ir/arithmetic.hpp"
#include "core/support/invariant.hpp"

#include "core/ir/ordinals.hpp"

namespace gpubmc::dpor {

Graph::Graph(const Setup& setup)
    : setup_(&setup),
      is_asynchronous_(setup.code.is_asynchronous),
      steps_(setup),
      hb_(setup.splits_spaces),
      barriers_(setup),
      agents_(setup) {
  start(kNone<StepId>, kNoEvent);
}

size_t Graph::bytes() const {
  return steps_.bytes() + events_.bytes() + hb_.store().bytes() + threads_.bytes() + barriers_.bytes() +
         agents_.bytes() + allocations_.size() * sizeof(Allocation);
}

void Graph::push(const Move& move) {
  const Step& step = steps_[move.step];
  const Index at = size();
  const Past past = past_of(step.thread);  // a copy, since the stack may move as it grows
  Node& node = events_.push(move, step, threads_.replace_last(step.thread, at), past);
  node.clock_nodes = hb_.store().size();
  if (move.is_access() && setup_->splits_spaces) {
    node.space = location(node.location).space;
    node.spaces = step.instruction->access.spaces_at(node.space);
  }
  if (is_asynchronous_) note_asynchronous(node, at);
  switch (move.kind) {
    case Kind::Read:
      events_.link_read(node, at, steps_.locations());
      if (node.source != kNoEvent) hb_.add_read(events_, node, at);
      return;
    case Kind::Write: return add_write(node, at);
    case Kind::Fence: return hb_.add_fence(events_, node);
    case Kind::Arrive: return barriers_.arrive(parts(), at);
    case Kind::Depart: return barriers_.depart(parts(), at);
    case Kind::Spawn: return start(move.step, at);
    case Kind::Join: return join(node);
    case Kind::Issue: start(move.step, at); return agents_.issue(parts(), at);
    case Kind::Await: return agents_.await(parts(), at);
    case Kind::End:
      threads_.end(node.thread, node.ending);
      if (node.ending == Ending::Exited) barriers_.exit(parts(), at);
      return;
    case Kind::Allocate: return allocate(step, at);
    case Kind::Free:
      if (Index& freed = allocations_[step.freed_object()].freed; freed == kNoEvent) freed = at;
      return;
    case Kind::ProxyFence:
    case Kind::Choose: return;
  }
}

void Graph::pop() {
  const Index at = size() - 1;
  const Node& node = events_.top();
  if (is_asynchronous_) forget_asynchronous(node, at);
  switch (node.kind) {
    case Kind::Read:
    case Kind::Write: events_.unlink(node); break;
    case Kind::Arrive: barriers_.undo_arrive(parts(), at); break;
    case Kind::Depart: barriers_.undo_depart(node, at); break;
    case Kind::Spawn: threads_.undo_start(); break;
    case Kind::Issue:
      agents_.undo_issue(parts(), at);
      threads_.undo_start();
      break;
    case Kind::Await: agents_.undo_await(parts(), at); break;
    case Kind::End:
      if (node.ending == Ending::Exited) barriers_.undo_exit(parts(), at);
      threads_.undo_end(node.thread, node.ending, node.role.is_agent());
      break;
    case Kind::Allocate: allocations_[step_of(at).allocated_object()].allocated = kNoEvent; break;
    case Kind::Free:
      if (Index& freed = allocations_[step_of(at).freed_object()].freed; freed == at) freed = kNoEvent;
      break;
    default: break;
  }
  threads_.replace_last(node.thread, node.po);
  hb_.store().cut(node.clock_nodes);
  events_.pop();
}

void Graph::note_asynchronous(const Node& node, Index at) {
  if (node.kind == Kind::ProxyFence || node.kind == Kind::Spawn || node.kind == Kind::Join) proxy_fences_.push_back(at);
  if (node.role.needs_running_block) lives_[step_of(at).owner()].visits.push_back(at);
  if (node.kind != Kind::End) return;
  const StartedGrid& started = threads_.started_of(node.thread);
  if (node.role.is_agent()) return agents_.end(started, node.ending);
  if (node.ending == Ending::Exited) ++lives_[started.grid.first_in_block(node.thread)].exited;
}

void Graph::forget_asynchronous(const Node& node, Index at) {
  if (!proxy_fences_.empty() && proxy_fences_.back() == at) proxy_fences_.pop_back();
  if (node.role.needs_running_block) lives_[step_of(at).owner()].visits.pop_back();
  if (node.kind != Kind::End) return;
  const StartedGrid& started = threads_.started_of(node.thread);
  if (node.role.is_agent()) return agents_.undo_end(started, node.ending);
  if (node.ending == Ending::Exited) --lives_[started.grid.first_in_block(node.thread)].exited;
}

void Graph::add_write(Node& write, Index at) {
  const Clock clock = write.past.hb[space_of(write.location)];
  if (write.role.is_agent()) {
    // To know an agent's write is not to know what precedes it, but a plain one excuses that.
    write.dominates_writes = write.dominates_accesses = write.role.is_plain_of_agent;
  } else {
    // Writes are visited first, so if the first unordered access is a read, all writes are ordered.
    write.dominates_writes = true;
    write.dominates_accesses = for_each_unordered(write.location, write.thread, clock, true, false, [&](Index other) {
      write.dominates_writes = events_[other].kind == Kind::Read;
      return false;
    });
  }
  if (write.is_update) hb_.add_update(events_, write);
  events_.link_write(write, at, steps_.locations());
}

void Graph::start(StepId step, Index spawn) {
  Past past;
  if (spawn != kNoEvent) {
    past = events_[spawn].past;
    hb_.gather(events_, past, {&spawn, 1}, Spaces::All);
  }
  const Grid& grid = steps_.grid(step);
  if (traits(grid.origin.kind).is_of_warp)
    hb_.gather(events_, past, lanes_of(spawn, events_, steps_, barriers_), Spaces::All);
  threads_.start(grid, spawn, step, past);
  barriers_.make_room(threads_);
}

void Graph::join(Node& node) {
  const StartedGrid* grid = threads_.started_by(steps_[node.step].handle());
  invariant(grid != nullptr && grid->exited == grid->size, "a join follows the exits of all its threads");
  joined_.clear();
  for (uint32_t rank = 0; rank < grid->size; ++rank) {
    joined_.push_back(threads_.last_of(make_id<ThreadId>(index(grid->grid.first) + rank)));
  }
  hb_.gather(events_, node.past, joined_, Spaces::All);
  joined_.clear();
  for (const ThreadId agent : agents_.of_launch(grid->grid.first)) joined_.push_back(threads_.last_of(agent));
  hb_.outlast(events_, node, joined_, Awaited::Everything);
}

void Graph::allocate(const Step& step, Index at) {
  const uint64_t object = step.allocated_object();
  if (object >= allocations_.size()) allocations_.resize(object + 1);
  const Grid& grid = threads_.started_of(step.thread).grid;
  allocations_[object] = {allocation_info(*step.instruction, step.allocated_bytes(), grid, step.thread), at};
}

bool Graph::has_observed(ThreadId thread, Index write) const {
  if (write == kNoEvent) return true;
  const Clock clock = past_of(thread).hb[space_of(events_[write].location)];
  for (Index at = write; at != kNoEvent; at = events_[at].reader) {
    if (hb_.precedes(events_[at], thread, clock)) return true;
  }
  return is_asynchronous_ && written_by_agents(events_[write].location, write, size()) != 0;
}

unsigned Graph::written_by_agents(LocationId id, Index from, Index to) const {
  unsigned bytes = 0;
  steps_.locations().for_each_overlapping(id, [&](LocationId other) {
    if (!location(other).has_agents) return;
    Index at = events_.history(other).last_plain[static_cast<size_t>(Kind::Write)];
    while (at != kNoEvent && at >= from && (at >= to || !events_[at].role.is_agent())) at = events_[at].earlier_plain;
    if (at != kNoEvent && at >= from) bytes |= common_bytes(location(id), location(other));
  });
  return bytes;
}

const Pattern* Graph::pattern_of(ObjectId object) const {
  if (index(object) >= setup_->code.objects.size()) return nullptr;
  const std::optional<Pattern>& pattern = setup_->code.objects[index(object)].pattern;
  return pattern ? &*pattern : nullptr;
}

bool Graph::has_unknown_contents(ObjectId object) const {
  if (const Pattern* pattern = pattern_of(object)) return !pattern->is_fixed();
  if (index(object) < setup_->code.objects.size()) return setup_->code.objects[index(object)].unknown_contents;
  const Allocation* allocated = allocation(index(object));
  return allocated != nullptr ? allocated->info.unknown_contents : !steps_.is_zeroed_shared(object);
}

uint64_t Graph::initial_value(const Location& location) const {
  const bool is_unknown = has_unknown_contents(location.object);
  const Pattern* pattern = pattern_of(location.object);
  if (pattern == nullptr &&
      (is_unknown ? setup_->pass.guess == 0 : index(location.object) >= setup_->code.objects.size()))
    return 0;
  uint64_t value = 0;
  for (unsigned byte = location.size; byte-- > 0;) {
    const uint64_t offset = static_cast<uint64_t>(location.offset) + byte;
    value <<= 8;
    if (pattern != nullptr) {
      const auto place = static_cast<int64_t>(offset);
      value |= byte_in(*pattern, place,
                       pattern->value_of(guessed_ordinal(setup_->pass.guess, *pattern, location.object, place)));
    } else if (is_unknown) {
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
  move.value = is_initial ? initial_value(here) : events_[move.source].value;
  move.is_guessed = is_initial ? has_unknown_contents(here.object) : events_[move.source].is_guessed;
  move.is_composite = false;
  if (here.overlaps.empty()) return;
  std::vector<Index> later;
  for (const LocationId other : here.overlaps) {
    const Index write = events_.history(other).co_last;
    if (write != kNoEvent && (is_initial || write > move.source)) later.push_back(write);
  }
  std::ranges::sort(later);
  uint64_t guessed = move.is_guessed ? mask_of(8 * here.size) : 0;
  for (const Index write : later) {
    const Location& there = location(events_[write].location);
    const auto gap = static_cast<int64_t>(static_cast<uint64_t>(there.offset) - static_cast<uint64_t>(here.offset));
    const auto aligned = [&](uint64_t bits) {
      return (gap >= 0 ? bits << 8 * gap : bits >> -8 * gap) & mask_of(8 * here.size);
    };
    const uint64_t covered = aligned(mask_of(8 * there.size));
    move.value = (move.value & ~covered) | aligned(events_[write].value);
    guessed = events_[write].is_guessed ? guessed | covered : guessed & ~covered;
  }
  move.is_guessed = guessed != 0;
  move.is_composite = !later.empty();
}

}  // namespace gpubmc::dpor
