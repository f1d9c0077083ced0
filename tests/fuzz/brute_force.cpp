// Graphs grow in an order that extends po ∪ rf, the lowest thread first. A read either takes a write that is there, or
// waits, and must then take one that comes later: that reaches every execution without thin air.
#include "tests/fuzz/brute_force.hpp"

#include <algorithm>
#include <utility>

#include "core/execution/registry.hpp"
#include "core/interpreter/interpreter.hpp"
#include "core/ir/arithmetic.hpp"
#include "core/model/axioms.hpp"
#include "core/model/barriers.hpp"
#include "core/model/final_states.hpp"
#include "tests/fuzz/issued_agents.hpp"

namespace gpubmc::fuzz {
namespace {

struct TooHard {};

struct Thread {
  Interpreter interpreter;
  Action action;
  bool has_action = false;
  uint32_t passed = 0;  // its read has declined every write among so many events
  std::vector<EventId> accesses;
  SyncPointId last_barrier = kNone<SyncPointId>;
  std::optional<std::vector<ThreadId>> follows;  // the agents that this one has yet to wait for
};

struct State {
  Execution execution;
  std::map<ThreadId, Thread> threads;
  std::vector<bool> guessed;  // by event
  IssuedAgents agents;

  EventId add(ThreadId thread, Event event, bool is_guessed = false) {
    event.thread = thread;
    if (!event.is_access()) event.place = threads.at(thread).interpreter.place();
    event.agent = execution.grid_of(thread).origin.kind;
    execution.events.push_back(event);
    guessed.push_back(is_guessed);
    return execution.threads[thread].last_event = make_id<EventId>(execution.events.size() - 1);
  }

  SyncPointId meet(std::vector<EventId> before, Spaces spaces = Spaces::All, std::vector<EventId> outlasted = {}) {
    execution.sync_points.push_back({std::move(before), spaces, std::move(outlasted)});
    return make_id<SyncPointId>(execution.sync_points.size() - 1);
  }

  // The Ends of those threads that have exited.
  std::vector<EventId> ends_of(const std::vector<ThreadId>& ids) const {
    std::vector<EventId> ends;
    for (const ThreadId id : ids) {
      if (execution.threads.at(id).ending == Ending::Exited) ends.push_back(execution.threads.at(id).last_event);
    }
    return ends;
  }

  // Adds the event, unless the thread must still wait for one of the agents.
  bool await(ThreadId id, Event event, const std::vector<ThreadId>& covered,
             const std::vector<ThreadId>& outlasted = {}) {
    if (ends_of(covered).size() + ends_of(outlasted).size() < covered.size() + outlasted.size()) {
      execution.threads[id].ending = Ending::Joining;
      return false;
    }
    if (!covered.empty()) event.sync_point = meet(ends_of(covered), Spaces::All, ends_of(outlasted));
    add(id, event);
    return true;
  }

  void resume(ThreadId id, Value result = {}, bool succeeded = false) {
    Thread& thread = threads.at(id);
    thread.interpreter.resume(result, succeeded);
    thread.has_action = false;
    thread.passed = 0;
    execution.threads[id].ending = Ending::Running;
  }
};

// The writes to a word are ranked 1, 2, ... in one order, which `co` follows.
bool shares_word(const Event& write, const Event& access) {
  return write.kind == EventKind::Write && write.object == access.object && write.offset >> 3 == access.offset >> 3;
}

// Whether `a` is before `b` in the history of a common byte.
bool is_eco_before(const Execution& execution, EventId a, EventId b) {
  const Event& first = execution[a];
  const Event& second = execution[b];
  for (int64_t byte = std::max(first.offset, second.offset);
       byte < std::min(first.offset + first.size, second.offset + second.size); ++byte) {
    const auto position = [&](const Event& event) {
      if (event.kind == EventKind::Write) return 2 * event.rank;
      const EventId source = event.sources[byte - event.offset];
      return source == kInitialValue ? 1 : 2 * execution[source].rank + 1;
    };
    if (position(first) < position(second)) return true;
  }
  return false;
}

template <class Visit>
void for_each_eco_pair(const Execution& execution, Visit visit) {
  std::vector<EventId> accesses;
  for (uint32_t at = 0; at < execution.events.size(); ++at) {
    if (execution.events[at].is_access()) accesses.push_back(EventId{at});
  }
  for (const EventId a : accesses) {
    for (const EventId b : accesses) {
      if (overlap(execution[a], execution[b]) && is_eco_before(execution, a, b)) visit(index(a), index(b));
    }
  }
}

// Beyond the axioms: the histories of the bytes fit into one order of whole accesses.
bool is_single_copy_atomic(const Execution& execution) {
  const auto is_odd = [](const Event& event) { return event.is_access() && event.size != 4; };
  if (std::ranges::none_of(execution.events, is_odd)) return true;
  Relation order(execution.events.size());
  const auto step_of = [&](uint32_t at) { return execution.events[at].is_update ? at - 1 : at; };
  for_each_eco_pair(execution, [&](uint32_t a, uint32_t b) {
    if (step_of(a) != step_of(b)) order.add(step_of(a), step_of(b));
  });
  return order.acyclic();
}

class Enumeration {
 public:
  Enumeration(const Code& code, const Options& options, const std::vector<Observed>& observed, unsigned effort)
      : code_(code), options_(options), observed_(observed), effort_(effort), registry_(code) {}

  Truth run() {
    State state;
    state.execution.is_asynchronous = code_.is_asynchronous;
    state.execution.is_strict = code_.is_strict;
    for (size_t id = 0; id < code_.objects.size(); ++id) {
      state.execution.objects[make_id<ObjectId>(id)] = static_object_info(code_.objects[id]);
    }
    start(state, host_thread(code_, code_.entry), {}, kNone<SyncPointId>);
    explore(state);
    truth_.outcomes.executions = complete_.size();
    return truth_;
  }

 private:
  void start(State& state, const Grid& grid, const std::vector<Value>& arguments, SyncPointId after) {
    state.execution.grids.push_back(grid);
    for (uint32_t rank = 0; rank < grid.size(); ++rank) {
      const auto id = make_id<ThreadId>(index(grid.first) + rank);
      state.threads.emplace(id, Thread{Interpreter(code_, grid, id, arguments)});
      state.execution.threads[id].grid = static_cast<uint32_t>(state.execution.grids.size() - 1);
      state.execution.threads[id].first_event = state.add(id, {.kind = EventKind::Start, .sync_point = after});
    }
  }

  void explore(State& state) {
    for (bool moved = true; moved;) {
      moved = false;
      for (auto& [id, thread] : state.threads) {
        moved = state.execution.threads[id].ending == Ending::Running && step(state, id, thread);
        if (moved) break;
      }
    }
    const auto runs = [](const auto& entry) { return entry.second.ending == Ending::Running; };
    if (std::ranges::none_of(state.execution.threads, runs)) judge(state);
  }

  // Takes one option in place, after exploring the others on copies. False if the thread waits.
  bool step(State& state, ThreadId id, Thread& thread) {
    ThreadState& own = state.execution.threads[id];
    if (thread.follows && !state.await(id, {.kind = EventKind::Await}, *thread.follows)) return false;
    thread.follows.reset();
    int64_t fuel = 100'000;
    if (!std::exchange(thread.has_action, true)) thread.action = thread.interpreter.run(fuel);
    truth_.is_guessed = truth_.is_guessed || thread.interpreter.first_guess();
    own.place = thread.interpreter.place();
    own.site = thread.action.site;
    own.waits_for_members = thread.action.waits_for_members;
    if (thread.action.kind == Action::Kind::Instruction) return perform(state, id, *thread.action.instruction);
    if (thread.action.kind == Action::Kind::Idle) {
      own.ending = Ending::Spinning;
      own.idle_by_chance = thread.action.idle_by_chance;
      if (thread.action.idle_accesses == 0) return true;
      for (auto at = index(thread.accesses.end()[-static_cast<ptrdiff_t>(thread.action.idle_accesses)]);
           at <= index(own.last_event); ++at) {
        const Event& event = state.execution.events[at];
        if (event.thread == id && event.is_access()) own.idle_events.push_back(make_id<EventId>(at));
      }
      return true;
    }
    if (thread.action.kind != Action::Kind::Stop) throw TooHard();
    own.ending = ending_of(thread.action.stop->kind);
    if (own.ending != Ending::Exited) return true;
    state.add(id, {.kind = EventKind::End});
    wake(state);
    return true;
  }

  bool perform(State& state, ThreadId id, const Instruction& instruction) {
    Execution& execution = state.execution;
    const Thread& thread = state.threads.at(id);
    const auto operand = [&](size_t at) { return thread.interpreter.operand(at).bits; };
    const Grid grid = execution.grid_of(id);
    const Moment moment{id, thread.action.instance};
    const AccessMode& mode = instruction.access;
    Value result;
    switch (instruction.op) {
      case Op::Shared:
        result.bits = index(registry_.shared_object(grid.first_in_block(id), instruction.slot));
        execution.objects[make_id<ObjectId>(result.bits)] = shared_object_info(code_, instruction.slot, grid, id);
        break;
      case Op::InBlock: {
        const uint32_t slot = execution.objects.at(make_id<ObjectId>(operand(0))).slot;
        const ThreadId block = grid.block_in_cluster(id, static_cast<uint32_t>(operand(1)));
        result.bits = index(registry_.shared_object(block, slot));
        execution.objects[make_id<ObjectId>(result.bits)] = shared_object_info(code_, slot, grid, block);
        break;
      }
      case Op::RankOf: {
        const auto object = execution.objects.find(make_id<ObjectId>(operand(0)));
        result.bits = rank_of(object == execution.objects.end() ? nullptr : &object->second, grid, id);
        break;
      }
      case Op::ProxyFence: state.add(id, {.kind = EventKind::ProxyFence, .spaces = mode.spaces}); break;
      case Op::Issue: issue(state, id, traits(instruction.agent)); break;
      case Op::Await:
        if (!await(state, id, instruction)) return false;
        break;
      case Op::Allocate:
        result.bits = index(registry_.allocation(moment));
        execution.objects[make_id<ObjectId>(result.bits)] = allocation_info(instruction, operand(0), grid, id);
        break;
      case Op::Free:
        if (operand(0) != 0) state.add(id, {.kind = EventKind::Free, .object = make_id<ObjectId>(operand(0))});
        break;
      case Op::Fence:
        state.add(id, {EventKind::Fence, mode.order, options_.effective(thread.interpreter.scope_of(instruction)),
                       mode.spaces});
        break;
      case Op::Unknown:
        for (result.bits = operand(0); result.bits != operand(0) + operand(1); ++result.bits) {
          State other = state;
          other.resume(id, result);
          explore(other);
        }
        break;
      case Op::Spawn:
      case Op::Launch: result.bits = spawn(state, id, instruction); break;
      case Op::Join: return join(state, id, make_id<ThreadId>(operand(0)));
      case Op::Barrier:
        state.add(id, {.kind = EventKind::Arrive, .spaces = mode.spaces}, thread.interpreter.operand(3).guessed);
        execution.threads[id].ending = Ending::AtBarrier;
        execution.threads[id].arrival = {instruction.participants,
                                         {operand(0), operand(1), operand(2)},
                                         instruction.exchange,
                                         moment.instance,
                                         operand(3),
                                         operand(4),
                                         instruction.is_aligned};
        wake(state);
        return true;
      default: return access(state, id, instruction);
    }
    state.resume(id, result);
    return true;
  }

  uint64_t spawn(State& state, ThreadId id, const Instruction& instruction) {
    const Thread& thread = state.threads.at(id);
    std::vector<uint64_t> shape;
    std::vector<Value> arguments;
    for (size_t at = 0; at < instruction.operands.size(); ++at) {
      const Value value = thread.interpreter.operand(at);
      at < instruction.steering().size() ? shape.push_back(value.bits) : arguments.push_back(value);
    }
    Grid grid = requested_grid(code_, instruction, shape);
    grid.first = registry_.first_thread({id, thread.action.instance}, grid.size());
    start(state, grid, arguments, state.meet({state.add(id, {.kind = EventKind::Spawn})}));
    return index(grid.first);
  }

  void issue(State& state, ThreadId id, const AgentTraits& kind) {
    const Thread& thread = state.threads.at(id);
    const Interpreter& issuer = thread.interpreter;
    Grid grid = issuer.requested_grid();
    grid.first = registry_.first_thread({id, thread.action.instance}, 1);
    std::vector<EventId> before;
    if (kind.is_of_warp) before = state.execution.sync_points[index(thread.last_barrier)].before;
    before.insert(before.begin(), state.add(id, {.kind = EventKind::Issue}));
    start(state, grid, issuer.arguments(), state.meet(before));
    if (kind.follows != Queue::None) {
      state.threads.at(grid.first).follows =
          state.agents.covered(id, kind.follows, kind.followed, 0, issuer.commits(kind.follows));
    }
    state.agents.add({id, grid.first, kind.queue, issuer.commits(kind.queue), thread.action.instance});
  }

  bool await(State& state, ThreadId id, const Instruction& wait) const {
    const Interpreter& waiter = state.threads.at(id).interpreter;
    const bool is_of_warp = wait.queue == Queue::Products || wait.queue == Queue::Matrices;
    const auto covered = state.agents.covered(is_of_warp ? make_id<ThreadId>(waiter.place().warp) : id, wait.queue,
                                              wait.awaited, waiter.operand(0).bits, waiter.commits(wait.queue));
    const auto partners = state.agents.partners(wait.queue == Queue::Products ? covered : std::vector<ThreadId>{},
                                                state.execution, code_.warp_size);
    if (partners) return state.await(id, {.kind = EventKind::Await, .awaited = wait.awaited}, covered, *partners);
    state.execution.threads[id].ending = Ending::Joining;
    state.execution.threads[id].waits_for_members = true;
    return false;
  }

  static bool join(State& state, ThreadId id, ThreadId first) {
    std::vector<EventId> ends;
    state.execution.threads[id].ending = Ending::Joining;
    for (const auto& [other, joined] : state.execution.threads) {
      if (state.execution.grid_of(other).launch() != first) continue;
      if (joined.ending != Ending::Exited) return false;
      ends.push_back(joined.last_event);
    }
    state.add(id, {.kind = EventKind::Join, .sync_point = state.meet(ends)});
    state.resume(id);
    return true;
  }

  void wake(State& state) {
    Execution& execution = state.execution;
    for (auto& [id, waiter] : execution.threads) {
      if (waiter.ending == Ending::Joining) waiter.ending = Ending::Running;
      if (waiter.ending != Ending::AtBarrier) continue;
      const std::vector<ThreadId> released = released_threads(code_, options_, execution, id);
      if (released.empty()) continue;
      const auto values = exchanged_values(execution, released, 0);
      std::vector<EventId> arrivals;
      Spaces spaces = Spaces::All;
      bool is_guessed = false;
      for (const ThreadId member : released) {
        arrivals.push_back(execution.threads[member].last_event);
        spaces = spaces & execution[arrivals.back()].spaces;
        is_guessed = is_guessed || state.guessed[index(arrivals.back())];
      }
      std::vector<EventId> exits;
      if (const Arrival& arrival = waiter.arrival; arrival.participants != Participants::Counted) {
        exits = state.ends_of(
            participants_of(execution.grid_of(id), id, arrival.participants, arrival.name[0], code_.warp_size));
      }
      const SyncPointId point = state.meet(arrivals, spaces, exits);
      for (size_t at = 0; at < released.size(); ++at) {
        state.add(released[at], {.kind = EventKind::Depart, .spaces = spaces, .sync_point = point});
        state.threads.at(released[at]).last_barrier = point;
        state.resume(released[at], {values[at].value_or(0), is_guessed || !values[at]});
      }
    }
  }

  // Each byte comes from the last write to it among the first `cut` of its word.
  Value resolve(const State& state, Event& read, uint32_t cut) const {
    const Execution& execution = state.execution;
    read.sources.fill(kInitialValue);
    for (uint32_t at = 0; at < execution.events.size(); ++at) {
      const Event& write = execution.events[at];
      if (!shares_word(write, read) || write.rank > cut) continue;
      for (unsigned byte = 0; byte < read.size; ++byte) {
        const bool covers = read.offset + byte >= write.offset && read.offset + byte < write.offset + write.size;
        if (covers && execution.co_before(read.sources[byte], EventId{at})) read.sources[byte] = EventId{at};
      }
    }
    Value value;
    for (unsigned byte = 0; byte < read.size; ++byte) {
      const int64_t offset = read.offset + byte;
      const EventId source = read.sources[byte];
      if (source == kInitialValue) {
        value.guessed = value.guessed || execution.objects.at(read.object).unknown_contents;
        if (index(read.object) >= code_.objects.size()) continue;
        const std::vector<uint8_t>& contents = code_.objects[index(read.object)].contents;
        if (offset < std::ssize(contents)) value.bits |= uint64_t{contents[offset]} << 8 * byte;
      } else {
        value.bits |= (execution[source].value >> 8 * (offset - execution[source].offset) & 0xff) << 8 * byte;
        value.guessed = value.guessed || state.guessed[index(source)];
      }
    }
    read.value = value.bits;
    return value;
  }

  bool access(State& state, ThreadId id, const Instruction& instruction) {
    Thread& thread = state.threads.at(id);
    const Execution& execution = state.execution;
    Event event{EventKind::Read, instruction.access.order,
                options_.effective(thread.interpreter.scope_of(instruction))};
    event.is_reduction = instruction.access.is_reduction;
    event.object = make_id<ObjectId>(thread.interpreter.operand(0).bits);
    event.offset = static_cast<int64_t>(thread.interpreter.operand(1).bits);
    event.size = instruction.access_size();
    const ObjectInfo& object = execution.objects.at(event.object);
    event.space = space_of(object.storage);
    event.spaces = instruction.access.spaces_at(event.space);
    event.is_non_coherent = instruction.access.is_non_coherent;
    event.by_any_lane = instruction.access.by_any_lane;
    event.barrier_use = instruction.access.barrier_use;
    event.place = place_of_access(object, instruction.access, execution.grid_of(id), thread.interpreter.place());
    if (offset_fault(object, event.offset, event.size, instruction.access.alignment) != Fault::None) {
      state.execution.threads[id].ending = Ending::Fault;
      return true;
    }
    if (thread.passed == execution.events.size()) return false;
    const auto writes = std::ranges::count_if(execution.events, [&](const Event& e) { return shares_word(e, event); });
    const bool has_one_option = instruction.op == Op::Store ? writes == 0 : object.storage == Storage::Constant;
    if (has_one_option) return apply(state, id, event, 0, false), true;
    for (uint32_t cut = 0; cut <= writes; ++cut) {
      resolve(state, event, cut);
      const auto is_new = [&](EventId source) { return source != kInitialValue && index(source) >= thread.passed; };
      if (thread.passed > 0 && std::none_of(event.sources.begin(), event.sources.begin() + event.size, is_new))
        continue;
      const bool may_fail = instruction.access.weak && event.value == thread.interpreter.operand(2).bits;
      for (const bool fails : {false, true}) {
        if (fails && !may_fail) continue;
        State other = state;
        apply(other, id, event, cut, fails);
        if (effort_-- == 0) throw TooHard();
        // Asking only prunes, since a finished graph is judged anew, and the last place in a history rarely fails.
        if (cut == writes || is_consistent(other.execution)) explore(other);
      }
    }
    // A write has no option left, so this state is dead: nothing moves, and a thread is Running.
    if (instruction.op == Op::Store) state.threads.clear();
    if (instruction.op == Op::Store) return true;
    thread.passed = static_cast<uint32_t>(execution.events.size());
    return false;
  }

  void apply(State& state, ThreadId id, Event event, uint32_t cut, bool fails) const {
    Thread& thread = state.threads.at(id);
    const Instruction& instruction = *thread.action.instruction;
    thread.accesses.push_back(make_id<EventId>(state.execution.events.size()));
    const Value old = resolve(state, event, cut);
    bool writes = !only_reads(instruction.op);
    if (instruction.op == Op::CompareExchange) writes = !fails && old.bits == thread.interpreter.operand(2).bits;
    if (instruction.op == Op::CompareExchange && !writes) event.order = instruction.access.failure_order;
    if (instruction.op == Op::Test && !passes(event.barrier_use, old.bits, thread.interpreter.operand(2).bits)) {
      event.order = Order::Relaxed;
      event.is_reduction = true;
    }
    if (instruction.op != Op::Store) state.add(id, event);
    if (writes) {
      Value value = thread.interpreter.operand(instruction.operands.size() - 1);
      if (instruction.op == Op::Update)
        value = {updated_value(instruction, old.bits, value.bits), old.guessed || value.guessed};
      for (Event& other : state.execution.events) other.rank += shares_word(other, event) && other.rank > cut ? 1 : 0;
      event.kind = EventKind::Write;
      event.is_update = instruction.op != Op::Store;
      event.value = value.bits;
      event.rank = cut + 1;
      state.add(id, event, value.guessed);
    }
    state.resume(id, old, writes);
  }

  bool is_consistent(const Execution& execution) const {
    return !Axioms(execution).first_violated(options_.model) && is_single_copy_atomic(execution);
  }

  void judge(const State& state) {
    const Execution& execution = state.execution;
    FindingKinds& kinds = truth_.outcomes.kinds;
    const Axioms axioms(execution);
    if (axioms.first_violated(options_.model) || !is_single_copy_atomic(execution)) return;
    for (uint32_t a = 0; a < execution.events.size(); ++a) {
      if (axioms.lapse(EventId{a}) != Lapse::None) kinds.add(FindingKind::InvalidAccess);
      for (uint32_t b = 0; b < execution.events.size(); ++b) {
        const auto kind = a < b ? conflict(execution.events[a], execution.events[b]) : std::nullopt;
        if (kind && !kinds.has(*kind) && axioms.race(EventId{a}, EventId{b})) kinds.add(*kind);
        if (must_precede(execution, execution.events[a], execution.events[b]) && axioms.race(EventId{a}, EventId{b}))
          kinds.add(FindingKind::DataRace);
        const bool frees = execution.events[b].kind == EventKind::Free;
        if (frees && axioms.use_after_free(EventId{a}, EventId{b})) kinds.add(FindingKind::InvalidAccess);
      }
    }
    for (const Finding& finding : final_state_findings(code_, options_, execution)) kinds.add(finding.kind);
    const auto count = [&](Ending ending) {
      return std::ranges::count(execution.threads, ending, [](const auto& entry) { return entry.second.ending; });
    };
    truth_.any_uncut = truth_.any_uncut || (count(Ending::Assume) == 0 && unstuck_threads(execution).empty());
    truth_.any_fault = truth_.any_fault || count(Ending::Fault) > 0;
    const auto gets_through = [&](const Grid& grid) {
      return !grid.on_device || grid.is_agent() || std::ranges::any_of(execution.threads, [&](const auto& entry) {
        return grid.contains(entry.first) && entry.second.ending == Ending::Exited;
      });
    };
    truth_.any_gets_through |= count(Ending::Exited) > 0 && std::ranges::all_of(execution.grids, gets_through);
    if (count(Ending::Exited) < std::ssize(execution.threads)) return;
    std::vector<uint64_t> values;
    for (const Observed& observed : observed_) {
      Event read{.size = static_cast<uint8_t>(observed.size), .object = observed.object, .offset = observed.offset};
      truth_.is_guessed = resolve(state, read, UINT32_MAX).guessed || truth_.is_guessed;
      values.push_back(read.value);
    }
    truth_.outcomes.states.insert(values);
    if (complete_.insert(signature(execution)).second) ++truth_.outcomes.executions_by_state[values];
  }

  // A hash of the accesses, `rf` and `co` that does not depend on the order of events.
  static uint64_t signature(const Execution& execution) {
    std::map<ThreadId, uint64_t> counts;
    std::vector<uint64_t> names;
    names.reserve(execution.events.size());
    for (const Event& event : execution.events)
      names.push_back(mix(mix(index(event.thread), 0), ++counts[event.thread]));
    uint64_t sum = 0;
    for (size_t at = 0; at < names.size(); ++at)
      sum += mix(names[at], static_cast<uint64_t>(execution.events[at].kind));
    for_each_eco_pair(execution, [&](uint32_t a, uint32_t b) { sum += mix(names[a], names[b]); });
    return sum;
  }

  const Code& code_;
  const Options& options_;
  const std::vector<Observed>& observed_;
  unsigned effort_;
  Registry registry_;
  Truth truth_;
  std::set<uint64_t> complete_;
};

}  // namespace

std::optional<Truth> brute_force(const Code& code, const Options& options, const std::vector<Observed>& observed,
                                 unsigned effort) {
  try {
    return Enumeration(code, options, observed, effort).run();
  } catch (const TooHard&) {
    return std::nullopt;
  }
}

}  // namespace gpubmc::fuzz
