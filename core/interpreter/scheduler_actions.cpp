// What each instruction that the interpreter hands over does to the execution.
#include <algorithm>

#include "core/interpreter/scheduler.hpp"
#include "core/ir/arithmetic.hpp"
#include "core/model/barriers.hpp"

namespace gpubmc {

Event Scheduler::event_at(const Thread& thread, EventKind kind) {
  Event event{.kind = kind, .thread = thread.id, .place = thread.interpreter.place(), .site = thread.action.site};
  if (thread.interpreter.in_call()) event.stack = recorder_.stack(thread.interpreter.call_sites());
  if (!code_.is_asynchronous) return event;
  event.agent = execution_.grids[thread.state.grid].origin.kind;
  for (size_t depth = 0; event.agent == AgentKind::None && depth < thread.interpreter.loop_depth(); ++depth) {
    const auto [loop, repeats] = thread.interpreter.loop_at(depth);
    event.iteration = recorder_.iteration(loop, repeats, event.iteration);
  }
  return event;
}

std::optional<uint64_t> Scheduler::chosen(const Thread& thread) const {
  const auto found = witness_.unknowns.find({thread.id, thread.action.instance});
  return found == witness_.unknowns.end() ? std::nullopt : std::optional(found->second);
}

// The Origin of what an access reads or writes.
Origin Scheduler::depend(Thread& thread, EventId event, Origin data) {
  if (!witness_.buffers_loads) return {};
  return dependencies_.add(event, dependencies_.join(thread.interpreter.control(), data));
}

// That a barrier completes depends on each member's coming. Gives the Origin of the values that they exchange.
Origin Scheduler::meet(const std::vector<ThreadId>& members) {
  if (!witness_.buffers_loads) return {};
  Origin control{};
  Origin offered{};
  for (const ThreadId id : members) {
    const Thread& member = threads_.at(id);
    control = dependencies_.join(control, member.interpreter.control());
    for (const Operand& operand : member.action.instruction->arguments())
      offered = dependencies_.join(offered, member.interpreter.read(operand).origin);
  }
  for (const ThreadId id : members) threads_.at(id).interpreter.depend_on(control);
  return offered;
}

bool Scheduler::fail(Thread& thread, Fault fault, const Event& attempt) {
  stop(thread, Ending::Fault);
  thread.state.fault = fault;
  thread.state.attempt = attempt;
  return false;
}

bool Scheduler::perform(Thread& thread) {
  const Instruction& instruction = *thread.action.instruction;
  Interpreter& interpreter = thread.interpreter;
  const Grid& grid = execution_.grids[thread.state.grid];
  switch (instruction.op) {
    case Op::Shared: {
      const ObjectId id = registry_->shared_object(grid.first_in_block(thread.id), instruction.slot);
      execution_.objects.try_emplace(id, shared_object_info(code_, instruction.slot, grid, thread.id));
      interpreter.resume({index(id)});
      return true;
    }
    case Op::Allocate: {
      const ObjectId id = registry_->allocation({thread.id, thread.action.instance});
      execution_.objects[id] = allocation_info(instruction, interpreter.operand(0).bits, grid, thread.id);
      interpreter.resume({index(id)});
      return true;
    }
    case Op::InBlock:
    case Op::RankOf: locate(thread); return true;
    case Op::Issue: issue(thread); return true;
    case Op::Await: return await(thread);
    case Op::ProxyFence:
    case Op::Fence: {
      Event fence = event_at(thread, instruction.op == Op::Fence ? EventKind::Fence : EventKind::ProxyFence);
      fence.order = instruction.access.order;
      fence.scope = options_.effective(interpreter.scope_of(instruction));
      fence.spaces = instruction.access.spaces;
      const auto rank = fence_ranks_.find({thread.id, thread.action.instance});
      fence.rank = rank != fence_ranks_.end() ? rank->second : static_cast<uint32_t>(fence_ranks_.size());
      recorder_.add(fence);
      interpreter.resume();
      return true;
    }
    case Op::Unknown:
    case Op::Unspecified: choose(thread); return true;
    case Op::Spawn:
    case Op::Launch: start(thread); return true;
    case Op::Barrier: arrive(thread); return false;
    case Op::Join: return join(thread);
    case Op::Free: return free(thread);
    default: return access(thread);
  }
}

void Scheduler::choose(Thread& thread) {
  const Instruction& unknown = *thread.action.instruction;
  const uint8_t width = unknown.results[0].width;
  const uint64_t low = thread.interpreter.operand(0).bits;
  std::optional<uint64_t> value = chosen(thread);
  if (value && ((*value - low) & mask_of(width)) > thread.interpreter.operand(1).bits) value.reset();
  if (value || unknown.variable != kNone<VariableId>) {
    execution_.inputs.push_back(
        {thread.id, unknown.site, unknown.variable, {}, 0, width, value.value_or(low), value.has_value()});
  }
  Origin origin{};
  for (const Operand& operand : unknown.operands)
    origin = dependencies_.join(origin, thread.interpreter.read(operand).origin);
  thread.interpreter.resume({value.value_or(low), false, origin});
}

bool Scheduler::access(Thread& thread) {
  const Instruction& instruction = *thread.action.instruction;
  const AccessMode& mode = instruction.access;
  Interpreter& interpreter = thread.interpreter;
  Event event = event_at(thread, only_reads(instruction.op) ? EventKind::Read : EventKind::Write);
  event.order = mode.order;
  event.scope = options_.effective(interpreter.scope_of(instruction));
  event.is_volatile = mode.is_volatile;
  event.is_reduction = mode.is_reduction;
  event.is_non_coherent = mode.is_non_coherent;
  event.by_any_lane = mode.by_any_lane && traits(event.agent).is_of_warp;
  event.allows_equal = mode.allows_equal && event.agent == AgentKind::None;
  event.barrier_use = mode.barrier_use;
  event.object = make_id<ObjectId>(interpreter.read(instruction.object()).bits);
  event.offset = static_cast<int64_t>(interpreter.read(instruction.offset()).bits);
  event.size = instruction.access_size();

  const ObjectInfo* object = recorder_.object(event.object);
  Fault fault = object_fault(event.object, object, instruction, execution_.grids[thread.state.grid], thread.id);
  if (fault == Fault::None) fault = offset_fault(*object, event.offset, event.size, mode.alignment);
  if (fault == Fault::WrongStateSpace) thread.state.allowed = mode.state_spaces;
  if (fault != Fault::None) return fail(thread, fault, event);
  event.space = space_of(object->storage);
  event.spaces = mode.spaces_at(event.space);
  event.place = place_of_access(*object, mode, execution_.grids[thread.state.grid], event.place);

  std::optional<uint32_t> rank;
  const Moment moment{thread.id, thread.action.instance};
  if (steps_.contains(moment)) {
    if (witness_.steps[cursor_].moment != moment) {
      gated_.insert(thread.id);
      return false;
    }
    rank = witness_.steps[cursor_].rank;
    next_step();
  } else if (witness_.steps_first && !steps_.empty()) {
    gated_.insert(thread.id);
    return false;
  } else if (instruction.is_wait && sleeps(thread, event)) {
    return false;
  }

  thread.accesses.push_back(make_id<EventId>(execution_.events.size()));
  Event read = event;
  Origin loaded{};
  bool writes = !only_reads(instruction.op);
  if (instruction.op != Op::Store) {
    read.kind = EventKind::Read;
    const auto reading = witness_.readings.find(moment);
    recorder_.resolve(read, reading != witness_.readings.end() ? 0 : rank);
    if (reading != witness_.readings.end()) promises_.read(read, thread.accesses.back(), reading->second);
    if (instruction.op == Op::CompareExchange) {
      writes = read.value == interpreter.read(instruction.expected()).bits &&
               !(mode.weak && chosen(thread).value_or(0) != 0);
      if (!writes) read.order = mode.failure_order;
    }
    if (instruction.op == Op::Test &&
        !passes(mode.barrier_use, read.value, interpreter.read(instruction.tested_phase()).bits)) {
      read.order = Order::Relaxed;
      read.is_reduction = true;
    }
    loaded = depend(thread, recorder_.add_read(read));
  }
  if (writes) {
    event.is_update = instruction.op != Op::Store;
    event.value = interpreter.read(instruction.written()).bits;
    if (instruction.op == Op::Update) event.value = updated_value(instruction, read.value, event.value);
    const EventId write = recorder_.add_write(event, rank);
    depend(thread, write, dependencies_.join(loaded, interpreter.read(instruction.written()).origin));
    if (rank && !witness_.readings.empty()) promises_.write(moment, write);
    const bool keeps_phase =
        is_step(mode.barrier_use) && !passes(BarrierUse::Step, event.value, phase_word::kPhase.of(read.value));
    if (auto sleepers =
            keeps_phase ? decltype(sleeping_)::node_type{} : sleeping_.extract({event.object, event.offset >> 3}))
      ready_.insert(ready_.end(), sleepers.mapped().begin(), sleepers.mapped().end());
  }
  for (size_t at = index(thread.accesses.back()); rank && at < execution_.events.size(); ++at)
    directed_.push_back(make_id<EventId>(at));
  interpreter.resume({read.value, false, loaded}, writes);
  return true;
}

bool Scheduler::free(Thread& thread) {
  Event event = event_at(thread, EventKind::Free);
  event.object = make_id<ObjectId>(thread.interpreter.operand(0).bits);
  event.offset = static_cast<int64_t>(thread.interpreter.operand(1).bits);
  if (index(event.object) != 0 || event.offset != 0) {
    const Fault fault =
        free_fault(recorder_.object(event.object), *thread.action.instruction, execution_.grids[thread.state.grid]);
    if (fault != Fault::None || event.offset != 0)
      return fail(thread, fault != Fault::None ? fault : Fault::BadFree, event);
    recorder_.add(event);
  }
  thread.interpreter.resume();
  return true;
}

void Scheduler::leap(Thread& thread) {
  const auto& leaps = witness_.excerpt->leaps.at(thread.id);
  const auto found = leaps.find(thread.action.instance);
  if (found == leaps.end()) return;
  for (const auto& [reg, value] : found->second.registers) thread.interpreter.write(reg, {value});
  for (const Witness::Leap::Cell& cell : found->second.cells) {
    if (recorder_.object(cell.object) == nullptr) continue;
    Event write = event_at(thread, EventKind::Write);
    write.object = cell.object;
    write.offset = cell.offset;
    write.size = cell.size;
    write.value = cell.value;
    recorder_.add_write(write, std::nullopt);
  }
}

void Scheduler::start(Thread& thread) {
  RunningGrid launch{thread.interpreter.arguments()};
  const Moment moment{thread.id, thread.action.instance};
  Grid grid = thread.interpreter.requested_grid(Selection{});
  const bool is_chosen = witness_.excerpt && witness_.excerpt->launch == moment;
  const bool is_skipped = witness_.excerpt && witness_.excerpt->skips_launches && grid.on_device && !is_chosen;
  if (is_chosen) {
    grid.selection = witness_.excerpt->selection;
  } else if (!is_skipped) {
    // Of a launch that is too large to run, the first two blocks do.
    const bool is_too_large = grid.blocks.volume() > kMaxThreads / grid.threads.volume();
    grid.selection = is_too_large ? std::optional(Selection{2, {0, 1}}) : std::nullopt;
  }
  grid.first = registry_->first_thread(moment, std::max<uint64_t>(grid.size(), 1));
  const EventId spawn = recorder_.add(event_at(thread, EventKind::Spawn));
  launch.start_control = thread.interpreter.control();
  launch.started = recorder_.add_sync_point({spawn}, Spaces::All);
  if (is_skipped) launch.ends.push_back(spawn);
  add_grid(grid, std::move(launch));
  thread.interpreter.resume({index(grid.first)});
}

bool Scheduler::join(Thread& thread) {
  const uint64_t handle = thread.interpreter.operand(0).bits;
  const auto found = handle <= UINT32_MAX ? grid_at_.find(make_id<ThreadId>(handle)) : grid_at_.end();
  if (found == grid_at_.end()) {
    stop(thread, Ending::Unsupported);
    thread.state.message = "joining a thread that was not started";
    return false;
  }
  RunningGrid& launch = running_[found->second];
  if (launch.unfinished > 0) {
    stop(thread, Ending::Joining);
    launch.joiners.push_back(thread.id);
    return false;
  }
  Event event = event_at(thread, EventKind::Join);
  if (launch.ended == kNone<SyncPointId>) launch.ended = recorder_.add_sync_point(launch.ends, Spaces::All);
  event.sync_point = launch.ended;
  thread.interpreter.depend_on(launch.end_control);
  recorder_.add(event);
  thread.interpreter.resume();
  return true;
}

void Scheduler::arrive(Thread& thread) {
  const Instruction& barrier = *thread.action.instruction;
  const auto operand = [&](size_t at) { return thread.interpreter.operand(at).bits; };
  Event event = event_at(thread, EventKind::Arrive);
  event.spaces = barrier.access.spaces;
  recorder_.add(event);
  stop(thread, Ending::AtBarrier);
  thread.state.arrival = {barrier.participants, {operand(0), operand(1), operand(2)},
                          barrier.exchange,     thread.action.instance,
                          operand(3),           operand(4),
                          barrier.is_aligned};
  if (excuses_exited(barrier.participants, options_))
    waiters_[execution_.grid_of(thread.id).first_in_block(thread.id)].insert(thread.id);
  const std::array<uint64_t, 3>& name = thread.state.arrival.name;
  if (barrier.participants == Participants::Counted) {
    if (++counted_waiters_[name] < name[2]) return;
    counted_waiters_.erase(name);
  }
  try_release(thread.id);
}

void Scheduler::try_release(ThreadId waiter) {
  const std::vector<ThreadId> released = released_threads(code_, options_, execution_, waiter);
  if (released.empty()) return;
  const auto values = exchanged_values(execution_, released, chosen(threads_.at(released[0])).value_or(0));
  std::vector<EventId> arrivals;
  Spaces spaces = Spaces::All;
  for (const ThreadId id : released) {
    arrivals.push_back(threads_.at(id).state.last_event);
    spaces = spaces & execution_[arrivals.back()].spaces;
  }
  std::vector<EventId> exits;
  if (const Arrival& arrival = threads_.at(waiter).state.arrival;
      (code_.is_asynchronous || witness_.buffers_loads) && excuses_exited(arrival.participants, options_)) {
    for (const ThreadId id :
         participants_of(execution_.grid_of(waiter), waiter, arrival.participants, arrival.name[0], code_.warp_size)) {
      if (!std::ranges::binary_search(released, id)) exits.push_back(execution_.threads.at(id).last_event);
    }
  }
  const SyncPointId sync_point = recorder_.add_sync_point(std::move(arrivals), spaces, std::move(exits));
  const Origin exchanged = meet(released);
  for (size_t at = 0; at < released.size(); ++at) {
    Thread& thread = threads_.at(released[at]);
    Event event = event_at(thread, EventKind::Depart);
    event.spaces = spaces;
    event.sync_point = sync_point;
    recorder_.add(event);
    thread.interpreter.resume({values[at] ? *values[at] : chosen(thread).value_or(0), false, exchanged});
    thread.state.ending = Ending::Running;
    thread.last_barrier = sync_point;
    const auto waiting = waiters_.find(execution_.grid_of(thread.id).first_in_block(thread.id));
    if (waiting != waiters_.end()) waiting->second.erase(thread.id);
  }
  ready_.insert(ready_.begin(), released.begin(), released.end());
}

}  // namespace gpubmc
