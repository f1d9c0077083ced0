// Tells whether a thread failed in an execution that no interleaving gives, and then which read was out of date.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kMaxCandidates = 32;

struct Miss {
  EventId read{};
  EventId write{};  // the next in `co` after the one that it read
};

// Adds `co` and `rb` between accesses that begin at one byte, and lists the latter.
std::vector<Miss> add_coherence(const Execution& execution, Relation& order) {
  std::map<std::pair<ObjectId, int64_t>, std::vector<EventId>> writes;
  const auto co_before = [&](EventId a, EventId b) { return execution.co_before(a, b); };
  for (size_t at = 0; at < execution.events.size(); ++at) {
    const Event& event = execution.events[at];
    if (event.kind == EventKind::Write) writes[{event.object, event.offset}].push_back(make_id<EventId>(at));
  }
  for (auto& [byte, history] : writes) {
    std::ranges::sort(history, co_before);
    for (size_t at = 1; at < history.size(); ++at) order.add(history[at - 1], history[at]);
  }
  std::vector<Miss> misses;
  for (size_t at = 0; at < execution.events.size(); ++at) {
    const Event& read = execution.events[at];
    const auto history = writes.find({read.object, read.offset});
    if (read.kind != EventKind::Read || history == writes.end()) continue;
    const auto next = std::ranges::upper_bound(history->second, read.sources[0], co_before);
    if (next == history->second.end()) continue;
    order.add(make_id<EventId>(at), *next);
    if (execution[*next].thread != read.thread) misses.push_back({make_id<EventId>(at), *next});
  }
  return misses;
}

}  // namespace

std::vector<EventId> add_stale_read(Explanation& explanation, const Narrator& narrator, const Axioms& axioms,
                                    ThreadId failing) {
  const Execution& execution = narrator.execution();
  Relation order = axioms.causality();
  std::vector<Miss> misses = add_coherence(execution, order);
  if (order.acyclic()) return {};
  std::ranges::reverse(misses);
  std::ranges::stable_partition(misses, [&](const Miss& miss) { return execution[miss.read].thread == failing; });
  misses.resize(std::min(misses.size(), kMaxCandidates));
  for (const auto& [read, write] : misses) {
    if (!order.closure(order.only(write))[index(read)]) continue;
    const Event& newer = execution[write];
    explanation.causes.push_back(
        {"stale-read",
         fmt::format(
             "this {} still sees {} after {} has written {} at {}: no interleaving does that, but the orders and "
             "scopes on the way allow it",
             narrator.noun(read), narrator.value(execution[read]), narrator.thread(newer).text, narrator.value(newer),
             narrator.code().source.where(newer.site)),
         narrator.stack(execution[read])});
    explanation.hints.emplace_back("if --model sc verifies this, stronger orders, wider scopes or fences will mend it");
    return {read, write};
  }
  return {};
}

}  // namespace gpubmc::report
