// Explains a failure that needs a weak memory behaviour. If po ∪ rf ∪ co ∪ rb has a cycle, no interleaving gives the
// execution, and a read whose `rb` edge lies on the cycle is named as the one that saw an old value.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kMaxCandidates = 32;

struct StaleRead {
  EventId read{};
  EventId write{};  // the next in `co` after the one that it read
};

// Adds `co` and `rb` between accesses that begin at the same byte. Gives the `rb` edges that go between threads.
std::vector<StaleRead> add_coherence(const Execution& execution, Relation& order) {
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
  std::vector<StaleRead> stale_reads;
  for (size_t at = 0; at < execution.events.size(); ++at) {
    const Event& read = execution.events[at];
    const auto history = writes.find({read.object, read.offset});
    if (read.kind != EventKind::Read || history == writes.end()) continue;
    const auto next = std::ranges::upper_bound(history->second, read.sources[0], co_before);
    if (next == history->second.end()) continue;
    order.add(make_id<EventId>(at), *next);
    if (execution[*next].thread != read.thread) stale_reads.push_back({make_id<EventId>(at), *next});
  }
  return stale_reads;
}

}  // namespace

std::vector<EventId> add_stale_read(Explanation& explanation, const Narrator& narrator, const Axioms& axioms,
                                    ThreadId failing) {
  const Execution& execution = narrator.execution();
  Relation order = axioms.causality();
  std::vector<StaleRead> stale_reads = add_coherence(execution, order);
  if (order.acyclic()) return {};
  std::ranges::reverse(stale_reads);
  std::ranges::stable_partition(stale_reads,
                                [&](const StaleRead& miss) { return execution[miss.read].thread == failing; });
  stale_reads.resize(std::min(stale_reads.size(), kMaxCandidates));
  for (const auto& [read, write] : stale_reads) {
    if (narrator.is_hidden(execution[read]) || !order.closure(order.only(write))[index(read)]) continue;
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
