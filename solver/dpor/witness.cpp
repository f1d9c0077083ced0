#include "solver/dpor/witness.hpp"

#include <algorithm>

#include "core/ir/ordinals.hpp"
#include "solver/dpor/consistency.hpp"

namespace gpubmc::dpor {
namespace {

// Enough for the other threads to show a race that caused the finding, few enough to end an endless loop soon.
constexpr uint64_t kSpareEvents = 100'000;

// Ranks must follow `eco` within a location, and the stack between overlapping ones. So an access is ranked by its
// place on the stack, moved just as far as `eco` requires.
std::vector<uint32_t> ranks_of(const Graph& graph) {
  const std::vector<uint32_t> eco = eco_positions(graph);
  std::vector<Index> time(graph.size());
  std::vector<Index> accesses;
  for (Index at = 0; at < graph.size(); ++at) {
    if (graph[at].is_access()) accesses.push_back(at);
    if (graph[at].kind != Kind::Write || graph[at].co_previous != kNoEvent) continue;
    for (Index write = at, latest = at; write != kNoEvent; write = graph[write].co_next) {
      time[write] = latest = std::max(latest, write);
    }
  }
  for (const Index at : accesses) {
    const Node& read = graph[at];
    if (read.kind != Kind::Read) continue;
    const Index next = graph.events().co_after(read.location, read.source);
    time[at] = std::clamp(at, read.source == kNoEvent ? 0 : time[read.source], next == kNoEvent ? next : time[next]);
  }
  std::ranges::sort(accesses, {}, [&](Index at) { return std::pair(time[at], eco[at]); });
  std::vector<uint32_t> ranks(graph.size());
  for (uint32_t rank = 0; rank < accesses.size(); ++rank) ranks[accesses[rank]] = rank + 1;
  return ranks;
}

void add_guesses(const Graph& graph, Index at, Witness& witness) {
  const Node& node = graph[at];
  const Moment moment = graph.step_of(at).moment();
  if (node.kind == Kind::Choose) witness.unknowns[moment] = node.value;
  if (node.kind == Kind::Depart && node.source != kNoEvent) witness.unknowns[moment] = node.source;
  if (node.kind != Kind::Read) return;
  if (node.deviates) witness.unknowns[moment] = 1;
  const Location& location = graph.location(node.location);
  const unsigned guess = graph.setup().pass.guess;
  if (guess == 0 || node.source != kNoEvent || !graph.has_unknown_contents(location.object)) return;
  for (unsigned byte = 0; byte < location.size; ++byte) {
    const auto offset = static_cast<int64_t>(static_cast<uint64_t>(location.offset) + byte);
    const Pattern* pattern = graph.pattern_of(location.object);
    if (pattern == nullptr) {
      witness.contents[{location.object, offset}] = guessed_byte(guess, location.object, offset);
      continue;
    }
    const uint64_t ordinal = guessed_ordinal(guess, *pattern, location.object, offset);
    for (unsigned at = 0; at < pattern->size; ++at)
      witness.contents[{location.object, pattern->start_of(offset) + at}] = byte_in(*pattern, at, ordinal);
  }
}

}  // namespace

Witness witness_of(const Graph& graph, std::span<const Index> events) {
  Witness witness{.registry = graph.setup().registry, .steps_first = true};
  witness.max_events = uint64_t{graph.size()} + kSpareEvents;
  for (const StartedGrid& started : graph.threads().started()) witness.max_events += 2 * uint64_t{started.size};
  for (const Index event : events) witness.focus.push_back(graph.threads().issuer_or_self(graph[event].thread));
  const std::vector<uint32_t> ranks = ranks_of(graph);
  bool is_wanted = false;
  for (Index at = 0; at < graph.size(); ++at) {
    const Node& node = graph[at];
    const auto follows = [&](Index event) {
      return at <= event && graph.hb().precedes(node, graph[event].thread, graph[event].past.causal);
    };
    // Replay makes an update in one step, so its write comes with its read, and must take its own place in `co`.
    const bool ends_update = node.kind == Kind::Write && node.is_update;
    if (!ends_update) is_wanted = events.empty() || std::ranges::any_of(events, follows);
    if (!is_wanted) continue;
    add_guesses(graph, at, witness);
    if (ends_update) {
      witness.steps.back().rank = ranks[at];
    } else if (node.is_access()) {
      witness.steps.push_back({graph.step_of(at).moment(), ranks[at]});
    }
  }
  return witness;
}

}  // namespace gpubmc::dpor
