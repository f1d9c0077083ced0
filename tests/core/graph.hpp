// Writes an execution event by event, for the tests of the axioms. Writes are in `co` in the order they are made,
// unless given a rank.
#pragma once

#include "core/model/axioms.hpp"

namespace gpubmc::test {

inline constexpr ObjectId kX{1};
inline constexpr ObjectId kY{2};
inline constexpr ObjectId kZ{3};
inline constexpr ObjectId kTile{4};  // in local memory

struct Mode {
  Order order = Order::Plain;
  Scope scope = Scope::System;
};

class Graph {
 public:
  // Each thread is a warp of its own, unless it names one.
  ThreadId thread(uint32_t block, uint32_t device = 0, std::optional<uint32_t> warp = {}) {
    const auto id = make_id<ThreadId>(execution.grids.size());
    execution.grids.push_back({.first = id});
    execution.threads[id] = {.grid = index(id), .place = {device, block, warp.value_or(index(id))}};
    return id;
  }

  EventId write(ThreadId thread, ObjectId object, Mode mode = {}) {
    return add(thread, access(EventKind::Write, object, mode));
  }

  EventId read(ThreadId thread, ObjectId object, EventId source, Mode mode = {}) {
    Event event = access(EventKind::Read, object, mode);
    event.sources.fill(source);
    return add(thread, event);
  }

  // Gives the write; the read is the event before it.
  EventId update(ThreadId thread, ObjectId object, EventId source, Mode mode) {
    read(thread, object, source, mode);
    const EventId id = write(thread, object, mode);
    (*this)[id].is_update = true;
    return id;
  }

  EventId fence(ThreadId thread, Mode mode, Spaces spaces = Spaces::All) {
    return add(thread, {.kind = EventKind::Fence, .order = mode.order, .scope = mode.scope, .spaces = spaces});
  }

  EventId free(ThreadId thread, ObjectId object) { return add(thread, {.kind = EventKind::Free, .object = object}); }

  void barrier(const std::vector<ThreadId>& members, Spaces spaces = Spaces::All) {
    meet(members, EventKind::Arrive, members, EventKind::Depart, spaces);
  }
  void spawn(ThreadId parent, ThreadId child) { meet({parent}, EventKind::Spawn, {child}, EventKind::Start); }
  void join(ThreadId parent, ThreadId child) { meet({child}, EventKind::End, {parent}, EventKind::Join); }

  Event& operator[](EventId id) { return execution.events[index(id)]; }

  // The name of the first axiom that fails, or "consistent".
  std::string judge(Model model = Model::ScopedRc11) const {
    const auto axiom = Axioms(execution).first_violated(model);
    return axiom ? std::string(name(*axiom)) : "consistent";
  }

  // The name of the race, or "none".
  std::string race(EventId a, EventId b) const {
    const auto kind = Axioms(execution).race(a, b);
    return kind ? std::string(name(*kind)) : "none";
  }

  Execution execution;

 private:
  static Event access(EventKind kind, ObjectId object, Mode mode) {
    return {.kind = kind,
            .order = mode.order,
            .scope = mode.scope,
            .space = object == kTile ? Space::Shared : Space::Global,
            .size = 4,
            .object = object};
  }

  EventId add(ThreadId thread, Event event) {
    event.thread = thread;
    event.place = execution.threads.at(thread).place;
    execution.events.push_back(event);
    return execution.threads.at(thread).last_event = make_id<EventId>(execution.events.size() - 1);
  }

  void meet(const std::vector<ThreadId>& before, EventKind first, const std::vector<ThreadId>& after, EventKind second,
            Spaces spaces = Spaces::All) {
    const auto id = make_id<SyncPointId>(execution.sync_points.size());
    SyncPoint& sync_point = execution.sync_points.emplace_back(SyncPoint{.spaces = spaces});
    for (const ThreadId thread : before) sync_point.before.push_back(add(thread, {.kind = first, .spaces = spaces}));
    for (const ThreadId thread : after) add(thread, {.kind = second, .spaces = spaces, .sync_point = id});
  }
};

}  // namespace gpubmc::test
