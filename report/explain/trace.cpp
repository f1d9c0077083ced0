// Picks, from an execution of any size, the few inputs and events that a reader needs to see how a finding came about.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/explain/explain.hpp"
#include "report/explain/history.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kMaxInputs = 10;
constexpr size_t kMaxTrace = 10;
constexpr size_t kMaxStopped = 2;  // threads that stopped come after the events
constexpr size_t kRecentBeforeAccess = 2;
constexpr size_t kRecentBeforeStop = 4;

std::vector<ThreadId> main_threads(const Finding& finding) {
  std::vector<ThreadId> threads = finding.threads;
  if (threads.size() > 2) threads.resize(2);
  for (const EventId event : finding.events) threads.push_back((*finding.execution)[event].thread);
  return threads;
}

Input describe(const Narrator& narrator, const UsedInput& input) {
  const SourceMap& source = narrator.code().source;
  if (index(input.object) != 0) {
    const unsigned size = (input.width + 7U) / 8;
    std::string name = narrator.element(input.object, input.offset, size);
    std::erase(name, '`');
    const ObjectInfo* object = narrator.info(input.object);
    if (object != nullptr && (object->storage == Storage::Shared || object->storage == Storage::Stack)) {
      name += " (uninitialised)";
    }
    return {name, narrator.value(input.object, input.offset, size, input.value)};
  }
  const std::string thread = narrator.thread(input.thread).text;
  if (input.variable == kNone<VariableId>) {
    return {fmt::format("the unknown at {} in {}", source.where(input.site), thread),
            narrator.value(input.value, input.width, kNone<TypeId>)};
  }
  const Variable& variable = source[input.variable];
  return {index(input.thread) == 0 ? variable.name : fmt::format("{} in {}", variable.name, thread),
          narrator.value(input.value, input.width, variable.type)};
}

// Collects events, the most important first, until it is full.
class TraceBuilder {
 public:
  explicit TraceBuilder(const Narrator& narrator) : narrator_(narrator), execution_(narrator.execution()) {}

  void add(EventId id) {
    if (id == kInitialValue || chosen_.size() == kMaxTrace) return;
    if (narrator_.is_hidden(execution_[id]) || narrator_.stack(execution_[id]).empty()) return;
    chosen_.insert(narrator_.whole(id));
    if (is_operation(execution_[id].agent)) add(issue_of(execution_, execution_[id].thread));
  }

  // The ends of the unordered hops, then the fences and the hops that do synchronise.
  void add(const CausalPath& path) {
    std::set<EventId> unordered;
    for (const UnorderedHop& hop : path.unordered) {
      unordered.insert(hop.events.begin(), hop.events.end());
      add(hop.events.front());
      add(hop.events.back());
    }
    for (size_t i = 1; i < path.events.size(); ++i) {
      const Event& event = execution_[path.events[i]];
      if (event.kind == EventKind::Fence || event.kind == EventKind::ProxyFence) add(path.events[i]);
      if (event.thread == execution_[path.events[i - 1]].thread || unordered.contains(path.events[i])) continue;
      if (event.kind == EventKind::Depart && is_meeting(event)) continue;
      add(path.events[i - 1]);
      add(path.events[i]);
    }
  }

  // The last events of a thread that involve other threads, among the first `end` of the execution.
  void add_recent(ThreadId thread, size_t end, size_t count, bool with_plain) {
    std::set<SiteId> seen;
    for (size_t i = end; i-- > 0 && seen.size() < count;) {
      const Event& event = execution_.events[i];
      if (event.thread != thread || !is_worth_showing(event, with_plain) || !seen.insert(event.site).second) continue;
      add(make_id<EventId>(i));
      if (event.kind == EventKind::Read) add_writers(event);
      if (event.is_update) add_writers(execution_.events[i - 1]);
    }
  }

  std::vector<EventId> events() const { return {chosen_.begin(), chosen_.end()}; }

  std::vector<Step> steps() const {
    std::vector<Step> steps;
    steps.reserve(chosen_.size());
    for (const EventId id : chosen_) steps.push_back(narrator_.step(id));
    return steps;
  }

 private:
  // Matrix instructions and numbered barriers gather a warp in this way.
  bool is_meeting(const Event& departure) const {
    return execution_.is_asynchronous && departure.spaces == Spaces::None;
  }

  bool is_worth_showing(const Event& event, bool with_plain) const {
    if (narrator_.is_hidden(event)) return false;
    if (event.kind == EventKind::Depart) return !is_meeting(event);
    if (!event.is_access())
      return event.kind == EventKind::Fence || event.kind == EventKind::ProxyFence || event.kind == EventKind::Await;
    if (is_atomic(event.order)) return true;
    const ObjectInfo* object = narrator_.info(event.object);
    return with_plain && object != nullptr && object->storage != Storage::Stack;
  }

  // The write that a read saw, and the next in `co`, which it did not.
  void add_writers(const Event& read) {
    add(read.sources[0]);
    EventId missed = kInitialValue;
    for (size_t i = 0; i < execution_.events.size(); ++i) {
      const Event& write = execution_.events[i];
      const auto id = make_id<EventId>(i);
      if (write.kind != EventKind::Write || !overlap(write, read) || !execution_.co_before(read.sources[0], id))
        continue;
      if (missed == kInitialValue || execution_.co_before(id, missed)) missed = id;
    }
    add(missed);
  }

  const Narrator& narrator_;
  const Execution& execution_;
  std::set<EventId> chosen_;
};

}  // namespace

void add_inputs(Explanation& explanation, const Narrator& narrator, const Finding& finding) {
  const std::vector<ThreadId> threads = main_threads(finding);
  const auto is_argument = [](const UsedInput& input) {
    return index(input.thread) == 0 && input.variable != kNone<VariableId>;
  };
  // What a barrier holds before it is initialised is no input.
  std::set<std::pair<ObjectId, int64_t>> barriers;
  for (const Event& event : narrator.execution().events) {
    if (event.barrier_use != BarrierUse::None) barriers.emplace(event.object, event.offset);
  }
  const auto is_in_barrier = [&](const UsedInput& input) {
    return barriers.contains({input.object, input.offset & -int64_t{sizeof(uint64_t)}});
  };
  std::vector<const UsedInput*> inputs;
  std::set<std::pair<ObjectId, int64_t>> seen;
  const auto take = [&](auto wanted) {
    for (const UsedInput& input : narrator.execution().inputs) {
      if (!wanted(input) || narrator.is_hidden(input.object) || is_in_barrier(input)) continue;
      if (index(input.object) == 0 || seen.emplace(input.object, input.offset).second) inputs.push_back(&input);
    }
  };
  take([&](const UsedInput& input) { return input.chosen && is_argument(input); });
  for (const bool own : {true, false}) {
    take([&](const UsedInput& input) {
      return input.chosen && !is_argument(input) && (std::ranges::count(threads, input.thread) != 0) == own;
    });
  }
  // A witness marks no input as chosen if the default values already show the finding. It may still depend on them, so
  // list the arguments and the global memory that its threads read.
  if (inputs.empty()) {
    take(is_argument);
    take([&](const UsedInput& input) {
      const ObjectInfo* object = narrator.info(input.object);
      const auto is_at_fault = [&](EventId event) { return narrator.execution()[event].object == input.object; };
      return index(input.object) != 0 && object != nullptr && object->storage == Storage::Global &&
             std::ranges::count(threads, input.thread) != 0 && std::ranges::none_of(finding.events, is_at_fault);
    });
  }
  for (size_t i = 0; i < std::min(inputs.size(), kMaxInputs); ++i) {
    explanation.inputs.push_back(describe(narrator, *inputs[i]));
  }
  explanation.inputs_omitted = inputs.size() - explanation.inputs.size();
}

std::vector<EventId> add_trace(Explanation& explanation, const Narrator& narrator, const Finding& finding,
                               const CausalPath& path, const std::vector<EventId>& wanted) {
  const Execution& execution = narrator.execution();
  TraceBuilder trace(narrator);
  for (const EventId event : finding.events) trace.add(event);
  for (const EventId event : wanted) trace.add(event);
  for (const Cause& cause : explanation.causes) trace.add(cause.event);
  trace.add(path);
  if (finding.events.empty()) {
    for (const ThreadId thread : main_threads(finding)) {
      // Data that a thread touched bears on its assertions and addresses, but seldom on where it waits.
      const bool waits =
          finding.kind == FindingKind::BarrierDivergence || execution.threads.at(thread).ending == Ending::AtBarrier;
      if (execution.grid_of(thread).is_agent()) trace.add(issue_of(execution, thread));
      trace.add_recent(thread, execution.events.size(), kRecentBeforeStop,
                       !waits && failing_test(execution, execution.threads.at(thread)) == nullptr);
    }
  } else if (path.events.empty()) {
    for (const EventId access : finding.events) {
      const EventId event = origin_of(execution, access);
      const size_t end = index(event) - (execution[event].is_update ? 1 : 0);
      trace.add_recent(execution[event].thread, end, kRecentBeforeAccess, false);
    }
  }
  explanation.trace = trace.steps();
  const size_t stopped = finding.events.empty() ? std::min(explanation.sites.size(), kMaxStopped) : 0;
  std::copy_n(explanation.sites.begin(), stopped, std::back_inserter(explanation.trace));
  return trace.events();
}

}  // namespace gpubmc::report
