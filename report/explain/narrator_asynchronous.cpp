// The Narrator's words for agents, their waits and split barriers.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/barrier_states.hpp"
#include "report/explain/narrator.hpp"

namespace gpubmc::report {
namespace {

// See frontend/runtime/numbered_barriers.h: each number has a word for each count of warps.
constexpr int64_t kBytesPerNumberedBarrier = 32 * sizeof(uint64_t);

std::string_view queued(Queue queue) {
  if (queue == Queue::Copies) return "copies";
  if (queue == Queue::Bulk) return "bulk copies";
  return queue == Queue::Products ? "matrix products" : "matrix accesses";
}

}  // namespace

std::string spell_wait(const Event& wait) {
  if (wait.awaited == Awaited::Everything) return "`wait_all`";
  return fmt::format("`wait_group{} {}`", wait.awaited == Awaited::GroupReads ? ".read" : "", wait.offset);
}

bool Narrator::is_hidden(ObjectId id) const {
  const ObjectInfo* object = info(id);
  const Variable* named = variable(id);
  return (index(id) != 0 && id == code_.variant) || (named != nullptr && named->name.starts_with("__gpubmc_")) ||
         (object != nullptr && object->storage == Storage::Shared && !object->unknown_contents);
}

bool Narrator::is_hidden(const Event& event) const {
  if (event.is_access()) return event.barrier_use == BarrierUse::None && is_hidden(event.object);
  if (event.kind == EventKind::Await) return is_by_agent(event) || event.queue >= Queue::Matrices;
  if (event.kind == EventKind::Issue) return event.queue >= Queue::Matrices && event.queue != Queue::None;
  return is_by_agent(event);
}

std::string Narrator::warp(ThreadId id) const {
  const Grid& grid = execution_.grid_of(id);
  const std::string name = thread(id).text;
  return fmt::format("warp {}{}", grid.rank_in_block(id) / code_.warp_size, name.substr(name.find(" of ")));
}

std::string Narrator::block(ThreadId first) const {
  const auto grid = std::ranges::find_if(execution_.grids, [&](const Grid& each) { return each.contains(first); });
  if (grid == execution_.grids.end() || !grid->on_device) return "another block";
  const std::string name = thread_in(*grid, first, grid->place(first, code_.warp_size)).text;
  return name.substr(name.find("block "));
}

ThreadName Narrator::agent(ThreadId id) const {
  const AgentOrigin& origin = execution_.grid_of(id).origin;
  ThreadName name = thread(origin.issuer);
  if (!is_operation(origin.kind)) return name;
  const std::string issuer = traits(origin.kind).is_of_warp ? warp(origin.issuer) : name.text;
  const EventId issue = issue_of(execution_, id);
  name.agent = {traits(origin.kind).name, issuer, index(id)};
  name.text = fmt::format("the {} that {} issued{}", name.agent->kind, issuer, issue == kNoEvent ? "" : when(issue));
  return name;
}

std::string Narrator::when(EventId id) const {
  const std::optional<Iteration> iteration = iterations_.of(id);
  return iteration ? fmt::format(" in iteration {}", iteration->number) : "";
}

std::string Narrator::hidden_barrier(const Event& access) const {
  const ObjectInfo* object = info(access.object);
  if (object == nullptr || object->storage != Storage::Shared) return "a barrier of the runtime";
  if (object->size == sizeof(uint64_t)) return "the cluster's barrier";
  return fmt::format("barrier {}", access.offset / kBytesPerNumberedBarrier);
}

std::string_view Narrator::arriving_unit(const Event& access) const {
  const ObjectInfo* object = info(access.object);
  if (!is_hidden(access.object) || object == nullptr || object->storage != Storage::Shared) return "arrival";
  return object->size == sizeof(uint64_t) ? "thread" : "warp";
}

std::string Narrator::barrier(const Event& access) const {
  if (is_hidden(access.object)) return hidden_barrier(access);
  const Variable* named = variable(access.object);
  // The inside of a library's barrier is not the user's to name.
  const std::string name = element(access.object, access.offset, sizeof(uint64_t));
  const size_t inside = named == nullptr || !name.starts_with('`') ? std::string::npos : name.find("._");
  if (inside == std::string::npos) return name + whose(access);
  const std::string outside = name.substr(0, inside) + "`";
  if (name.find('[', inside) == std::string::npos) return outside + whose(access);
  // A pipeline's state is an array of stages, each with a barrier `full` and a barrier `empty`.
  const size_t open = name.find('[', inside);
  const size_t close = name.find(']', open);
  for (const std::string_view role : {"full", "empty"}) {
    if (name.compare(close + 2, role.size(), role) == 0)
      return fmt::format("the \"{}\" barrier of stage {} of {}{}", role, name.substr(open + 1, close - open - 1),
                         outside, whose(access));
  }
  return fmt::format("the barrier at byte {} of {}{}", access.offset, object(access.object), whose(access));
}

std::string Narrator::whose(const Event& access) const {
  const ObjectInfo* object = info(access.object);
  if (object == nullptr || object->storage != Storage::Shared) return "";
  const bool is_own = index(object->owner) == execution_.threads.at(access.thread).place.block;
  return is_own ? "" : " in " + block(object->owner);
}

std::string Narrator::barrier_noun(const Event& access) const {
  if (access.barrier_use == BarrierUse::Init) return "initialisation of " + barrier(access);
  if (access.barrier_use == BarrierUse::Inval) return "invalidation of " + barrier(access);
  if (!access.is_update) return "wait on " + barrier(access);
  const StepEffect effect = effect_of(execution_, access);
  if (effect.arrivals > 0 || effect.bytes == 0) return "arrival at " + barrier(access);
  return (effect.bytes > 0 ? "expectation of bytes at " : "completion of bytes at ") + barrier(access);
}

std::string Narrator::barrier_action(const Event& access) const {
  const std::string name = barrier(access);
  const BarrierState state = decoded(access.value);
  const std::string_view unit = arriving_unit(access);
  if (access.barrier_use == BarrierUse::Init)
    return fmt::format("initialises {} for {}", name, counted(state.expected, unit));
  if (access.barrier_use == BarrierUse::Inval) return "invalidates " + name;
  if (!is_live(access.value) && !is_hidden(access.object))
    return fmt::format("{} {}, which is not initialised", access.is_update ? "signals" : "tests", name);
  if (!access.is_update) {
    if (access.is_reduction) return fmt::format("finds phase {} of {} incomplete", state.phase, name);
    if (state.phase == 0) return fmt::format("passes {} before any phase has completed", name);
    return fmt::format("sees phase {} of {} complete", state.phase - 1, name);
  }
  const StepEffect effect = effect_of(execution_, access);
  std::string what = effect.arrivals > 0 ? "arrives" : effect.arrivals < 0 ? "adds a pending arrival" : "signals";
  if (effect.bytes != 0) {
    const std::string bytes = (effect.bytes > 0 ? "expects " : "delivers ") + counted(std::abs(effect.bytes), "byte");
    what = effect.arrivals > 0 ? bytes + " and arrives" : bytes;
  }
  if (effect.completes) return fmt::format("{} at {}, which completes phase {}", what, name, effect.phase);
  return fmt::format("{} at {} in phase {}, which still lacks {}", what, name, effect.phase, shortfall(state, unit));
}

std::string Narrator::issue_action(EventId id) const {
  const Event& issue = execution_[id];
  const ThreadId started = agent_of(execution_, id);
  if (started == kNone<ThreadId>) return "issues an asynchronous operation";
  const AgentKind kind = execution_.grid_of(started).origin.kind;
  if (!is_operation(kind)) return "publishes the barriers that it has initialised";
  if (kind == AgentKind::CopySignal) return "has a barrier signalled once its copies end";
  return fmt::format("issues a {}{}", traits(kind).name,
                     traits(kind).queue == Queue::None ? "" : fmt::format(" in group {}", issue.value));
}

std::string Narrator::wait_action(const Event& wait) {
  const std::string_view what = queued(wait.queue);
  if (wait.awaited == Awaited::Everything) return fmt::format("waits for all its {}", what);
  const int64_t covered = static_cast<int64_t>(wait.value) - wait.offset;
  if (covered <= 0)
    return fmt::format("waits for none of its {} ({}, {})", what, spell_wait(wait), counted(wait.value, "commit"));
  return fmt::format("waits for {}its {} up to group {} ({}, {})",
                     wait.awaited == Awaited::GroupReads ? "the reads of " : "", what, covered - 1, spell_wait(wait),
                     counted(wait.value, "commit"));
}

}  // namespace gpubmc::report
