// The wording of thread names, memory locations, values and events, which all explanations share.
#include "report/explain/narrator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/arithmetic.hpp"
#include "report/explain/barrier_states.hpp"

namespace gpubmc::report {
namespace {

std::string coordinates(const std::array<uint32_t, 3>& at, const Dim3& shape) {
  if (shape.extent[2] > 1) return fmt::format("({},{},{})", at[0], at[1], at[2]);
  return shape.extent[1] > 1 ? fmt::format("({},{})", at[0], at[1]) : fmt::to_string(at[0]);
}

std::string mode(const Event& event, Order order) {
  if (!is_atomic(order)) return event.is_volatile ? "volatile, not atomic" : "not atomic";
  return fmt::format("{}, {} scope", name(order), name(event.scope));
}

const Event* spawn_of(const Execution& execution, ThreadId thread) {
  const auto state = execution.threads.find(thread);
  if (state == execution.threads.end() || state->second.first_event == kNone<EventId>) return nullptr;
  const SyncPointId start = execution[state->second.first_event].sync_point;
  if (start == kNone<SyncPointId>) return nullptr;
  const std::vector<EventId>& before = execution.sync_points[index(start)].before;
  return before.empty() || execution[before[0]].kind != EventKind::Spawn ? nullptr : &execution[before[0]];
}

}  // namespace

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view describe(Spaces spaces) {
  return std::array{"no memory", "global memory only", "local memory only", "all memory"}[static_cast<size_t>(spaces)];
}

CallStack Narrator::stack(SiteId site, StackId calls) const {
  CallStack frames;
  for (const SiteId frame : user_stack(code_.source, execution_, site, calls)) {
    const Site& at = code_.source[frame];
    frames.push_back({at.file, at.line, at.column, at.function});
  }
  return frames;
}

CallStack Narrator::stack(const Event& event) const {
  const EventId issue = is_by_agent(event) ? issue_of(execution_, event.thread) : kNoEvent;
  const Event& origin = issue == kNoEvent ? event : execution_[issue];
  return stack_in(origin.thread, origin.site, origin.stack);
}

// A kernel that is all a library's has no frame of the user's. Then the call that launched it stands in, or else the
// library's own frames.
CallStack Narrator::stack_in(ThreadId thread, SiteId site, StackId calls) const {
  CallStack frames = stack(site, calls);
  if (!frames.empty() || !execution_.threads.contains(thread) || !execution_.grid_of(thread).on_device) return frames;
  // A launch may pass through a thread of the runtime.
  for (const Event* spawn = nullptr; frames.empty() && (spawn = spawn_of(execution_, thread)) != nullptr;) {
    frames = stack(spawn->site, spawn->stack);
    thread = spawn->thread;
  }
  CallStack inside;
  for (; site != kNone<SiteId>; site = code_.source[site].inlined_at) {
    const Site& at = code_.source[site];
    if (at.line != 0 && !at.file.starts_with('<')) inside.push_back({at.file, at.line, at.column, at.function});
  }
  return inside.empty() || frames.empty() ? inside : frames;
}

CallStack Narrator::stack(ThreadId stopped) const {
  const ThreadState& state = execution_.threads.at(stopped);
  const EventId issue = execution_.grid_of(stopped).is_agent() ? issue_of(execution_, stopped) : kNoEvent;
  return issue == kNoEvent ? stack_in(stopped, state.site, state.stack) : stack(execution_[issue]);
}

ThreadName Narrator::thread(ThreadId id, const Place& place) const {
  const Grid& grid = execution_.grid_of(id);
  return grid.is_agent() ? agent(id) : thread_in(grid, id, place);
}

ThreadName Narrator::thread_in(const Grid& grid, ThreadId id, const Place& place) const {
  const auto alike = [&](const Grid& other) { return other.on_device == grid.on_device && !other.is_agent(); };
  const auto earlier = [&](const Grid& other) { return alike(other) && other.first < grid.first; };
  const auto number = static_cast<uint32_t>(std::ranges::count_if(execution_.grids, earlier));
  ThreadName name{.on_device = grid.on_device};
  if (grid.on_device) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      name.thread[axis] = grid.position(id, Position::ThreadIndex, axis);
      name.block[axis] = grid.position(id, Position::BlockIndex, axis);
    }
    name.text = fmt::format("thread {} of block {}", coordinates(name.thread, grid.threads),
                            coordinates(name.block, grid.blocks));
    if (std::ranges::count_if(execution_.grids, alike) > 1) {
      name.text += fmt::format(" in launch {} (`{}`)", number + 1, code_[grid.function].name);
    }
  } else {
    name.number = number;
    if (is_harness()) name.group = place.block;
    if (number == 0) {
      name.text = "the main thread";
    } else if (code_.names_threads_by_function) {
      name.text = fmt::format("{} of group {}", code_[grid.function].name, place.block);
    } else {
      name.text = is_harness() ? fmt::format("thread {} of group {}", number, place.block)
                               : fmt::format("host thread {}", number);
    }
  }
  if (place.device != 0 && place.device != kHostDevice) name.text += fmt::format(" on device {}", place.device);
  return name;
}

std::string_view Narrator::elsewhere(Scope distance) const {
  if (distance == Scope::System) return "outside its device";
  if (is_harness()) return distance == Scope::Device ? "in another group" : "in another warp";
  if (distance == Scope::Cluster) return "in another block of the cluster";
  const auto has_clusters = [](const Grid& grid) { return grid.cluster.volume() > 1; };
  if (distance == Scope::Device && std::ranges::any_of(execution_.grids, has_clusters)) return "in another cluster";
  return distance == Scope::Device ? "in another block" : "in another warp";
}

const ObjectInfo* Narrator::info(ObjectId id) const {
  const auto found = execution_.objects.find(id);
  return found == execution_.objects.end() ? nullptr : &found->second;
}

const Variable* Narrator::variable(ObjectId id) const {
  VariableId named = index(id) < code_.objects.size() ? code_.objects[index(id)].variable : kNone<VariableId>;
  if (const ObjectInfo* known = info(id)) named = known->variable;
  return named == kNone<VariableId> || code_.source[named].name.empty() ? nullptr : &code_.source[named];
}

std::string Narrator::object(ObjectId id) const {
  if (is_hidden(id)) return "the state of the runtime";
  if (const Variable* named = variable(id)) return fmt::format("`{}`", named->name);
  const ObjectInfo* known = info(id);
  if (known != nullptr && known->allocated_at != kNone<SiteId>) {
    return "the memory allocated at " + code_.source.where(known->allocated_at);
  }
  return known != nullptr && known->storage == Storage::Shared ? "shared memory" : "an unnamed object";
}

Element Narrator::locate(ObjectId id, int64_t offset, unsigned size) const {
  const Variable* named = variable(id);
  return element_at(code_.source, named != nullptr ? named->type : kNone<TypeId>, offset, size);
}

std::string Narrator::element(ObjectId id, int64_t offset, unsigned size) const {
  if (is_hidden(id)) return object(id);
  const Variable* named = variable(id);
  const Element found = locate(id, offset, size);
  std::string name = named != nullptr ? fmt::format("`{}{}`", named->name, found.path) : object(id);
  const bool is_whole_object = offset == 0 && info(id) != nullptr && info(id)->size == size;
  if (!found.part || (is_whole_object && found.path.empty())) return name;
  if (size == 1) return fmt::format("byte {} of {}", *found.part, name);
  return fmt::format("bytes {}..{} of {}", *found.part, static_cast<int64_t>(*found.part + uint64_t{size} - 1), name);
}

std::string Narrator::element(const Event& access) const {
  if (access.barrier_use != BarrierUse::None) return barrier(access);
  return element(access.object, access.offset, access.size) + whose(access);
}

std::string Narrator::pointer(uint64_t address) const {
  const auto target = make_id<ObjectId>(object_of(address));
  if (address == 0) return "null";
  if (variable(target) == nullptr && info(target) == nullptr) return fmt::format("{:#x}", address);
  if (offset_of(address) == 0) return "a pointer to " + object(target);
  return fmt::format("a pointer to byte {} of {}", offset_of(address), object(target));
}

std::string Narrator::value(uint64_t bits, unsigned width, TypeId type) const {
  const Type::Kind kind = type == kNone<TypeId> ? Type::Kind::Signed : code_.source[type].kind;
  if (kind == Type::Kind::Unsigned || width < 8) return fmt::to_string(bits);
  if (kind == Type::Kind::Signed) return fmt::to_string(to_signed(bits, width));
  if (kind == Type::Kind::Pointer) return pointer(bits);
  if (kind != Type::Kind::Float || width < 16) return fmt::format("{:#x}", bits);
  if (width == 64) return fmt::to_string(to_double(bits, FloatFormat::Double));
  const FloatFormat narrow = code_.source[type].is_bfloat ? FloatFormat::BFloat : FloatFormat::Half;
  return fmt::to_string(static_cast<float>(to_double(bits, width == 32 ? FloatFormat::Single : narrow)));
}

std::string Narrator::value(ObjectId id, int64_t offset, unsigned size, uint64_t bits) const {
  return value(bits, 8 * size, locate(id, offset, size).type);
}

std::string Narrator::value(const Event& access) const {
  const EventId source = access.kind == EventKind::Read ? access.sources[0] : kInitialValue;
  if (access.barrier_use != BarrierUse::None) return fmt::format("phase {}", decoded(access.value).phase);
  if (source != kInitialValue && execution_[source].barrier_use != BarrierUse::None) return "the state of a barrier";
  return value(access.object, access.offset, access.size, access.value);
}

EventId Narrator::whole(EventId id) const {
  const size_t next = size_t{index(id)} + 1;
  const bool is_half = execution_[id].kind == EventKind::Read && next < execution_.events.size() &&
                       execution_.events[next].kind == EventKind::Write && execution_.events[next].is_update;
  return is_half ? make_id<EventId>(next) : id;
}

std::string Narrator::noun(EventId id) const {
  const Event& event = execution_[whole(id)];
  if (event.barrier_use != BarrierUse::None) return barrier_noun(event);
  if (event.kind == EventKind::Await) return "wait";
  if (event.kind == EventKind::ProxyFence) return "proxy fence";
  if (event.kind == EventKind::Read) return "load of " + element(event);
  if (event.kind == EventKind::Write) return (event.is_update ? "update of " : "store to ") + element(event);
  return event.kind == EventKind::Fence ? "fence" : "barrier";
}

Order Narrator::order(EventId id) const {
  const Event& event = execution_[id];
  if (!event.is_update || event.order == Order::SeqCst) return event.order;
  if (!acquires(execution_.events[index(id) - 1].order)) return event.order;
  return releases(event.order) ? Order::AcqRel : Order::Acquire;
}

std::string Narrator::access_action(EventId id) const {
  const Event& event = execution_[id];
  const std::string how = mode(event, order(id));
  if (event.barrier_use != BarrierUse::None) return fmt::format("{} ({})", barrier_action(event), how);
  // An agent moves words of any size, whose values would mean nothing to the reader.
  if (is_by_agent(event)) {
    const std::string_view writing = event.is_update ? "updates" : "writes";
    return fmt::format("{} {}{}", event.kind == EventKind::Read ? "reads" : writing, element(event),
                       traits(event.agent).path == Path::AsyncProxy ? " (async proxy)" : "");
  }
  if (event.kind == EventKind::Read) return fmt::format("reads {} from {} ({})", value(event), element(event), how);
  if (!event.is_update) return fmt::format("writes {} to {} ({})", value(event), element(event), how);
  return fmt::format("updates {} from {} to {} ({})", element(event), value(execution_.events[index(id) - 1]),
                     value(event), how);
}

std::string Narrator::action(EventId id) const {
  const Event& event = execution_[id];
  const std::string how = mode(event, order(id));
  const std::string limit = event.spaces == Spaces::All ? "" : fmt::format(" that orders {}", describe(event.spaces));
  switch (event.kind) {
    case EventKind::Read:
    case EventKind::Write: return access_action(id);
    case EventKind::Issue: return issue_action(id);
    case EventKind::Await: return wait_action(event);
    case EventKind::ProxyFence:
      if (event.spaces == Spaces::All) return "passes a proxy fence";
      return fmt::format("passes a proxy fence for {} memory", event.spaces == Spaces::Shared ? "shared" : "global");
    case EventKind::Fence: return fmt::format("passes a fence{} ({})", limit, how);
    case EventKind::Arrive: return "arrives at a barrier" + limit;
    case EventKind::Depart: return "leaves a barrier" + limit;
    case EventKind::Spawn: return "starts a thread or kernel";
    case EventKind::Join: return "waits until a thread or kernel has ended";
    case EventKind::Free: return "frees " + object(event.object);
    case EventKind::Start: return "starts";
    case EventKind::End: break;
  }
  return "exits";
}

Step Narrator::step(EventId id) const {
  id = whole(id);
  const Event& event = execution_[id];
  Step step{thread(event), action(id), stack(event)};
  if (const std::optional<Iteration> within = iteration(id)) {
    step.iteration = within->number;
    // The order and scope stay at the end. An agent's name has its iteration.
    const size_t end = step.action.ends_with(')') ? step.action.rfind(" (") : step.action.size();
    if (!step.thread.agent) step.action.insert(end, (step.action.find(", which") < end ? "," : "") + when(id));
  }
  if (event.is_access()) {
    std::string name = element(event);
    std::erase(name, '`');
    const std::string_view writing = event.is_update ? "update" : "write";
    step.access = {event.kind == EventKind::Read ? "read" : writing,
                   name,
                   event.space,
                   event.offset,
                   event.size,
                   order(id),
                   event.scope};
    if (event.barrier_use != BarrierUse::None && is_live(event.value)) {
      step.barrier = decoded(event.value);
      step.barrier->name = name;
    }
  }
  return step;
}

Step Narrator::stopped(ThreadId id, std::string action) const { return {thread(id), std::move(action), stack(id)}; }

}  // namespace gpubmc::report
