#include "solver/dpor/lapses.hpp"

#include <algorithm>
#include <ranges>

namespace gpubmc::dpor {
namespace {

auto threads_of(const Graph& graph, ThreadId block) {
  const auto size = static_cast<uint32_t>(graph.threads().started_of(block).grid.threads.volume());
  return std::views::iota(index(block), index(block) + size);
}

bool leaves_barrier_live(const Node& write) {
  return write.role.barrier_use == BarrierUse::Init || write.role.barrier_use == BarrierUse::Step;
}

}  // namespace

bool block_has_started(const Graph& graph, const Step& access, Clock causal) {
  if (access.role.is_agent() &&
      graph.threads().started_of(access.thread).grid.origin.place.block == index(access.owner()))
    return true;
  return std::ranges::any_of(threads_of(graph, access.owner()), [&](uint32_t thread) {
    return graph.hb().store().at(causal, make_id<ThreadId>(thread)) > 0;
  });
}

bool block_has_exited(const Graph& graph, ThreadId block) {
  return graph.life_of(block).exited == graph.threads().started_of(block).grid.threads.volume();
}

std::vector<Index> late_visits(const Graph& graph, ThreadId block) {
  std::vector<Index> late;
  Clock likeliest;  // of the exit that the last visit preceded
  for (const Index visit : graph.life_of(block).visits) {
    const auto follows_visit = [&](uint32_t thread) {
      likeliest = graph[graph.threads().last_of(make_id<ThreadId>(thread))].past.causal;
      return graph.hb().holds(likeliest, graph[visit]);
    };
    if (!graph.hb().holds(likeliest, graph[visit]) && std::ranges::none_of(threads_of(graph, block), follows_visit))
      late.push_back(visit);
  }
  return late;
}

// Writes of different extents are in the order of the stack; see Graph::read_value.
bool overwrites_barrier(const Graph& graph, Index at) {
  const Node& write = graph[at];
  const Location& here = graph.location(write.location);
  if (is_atomic(write.order) || write.role.barrier_use == BarrierUse::Inval || here.space != Space::Shared)
    return false;
  for (unsigned byte = 0; byte < here.size; ++byte) {
    Index previous = write.co_previous;
    for (const LocationId other : here.overlaps) {
      const Index last = graph.events().history(other).co_last;
      const bool has_byte = (common_bytes(here, graph.location(other)) >> byte & 1) != 0;
      if (has_byte && last != kNoEvent && (previous == kNoEvent || last > previous)) previous = last;
    }
    if (previous != kNoEvent && leaves_barrier_live(graph[previous])) return true;
  }
  return false;
}

// Walks back through the writes of the phase, to the one that began it.
bool arrives_untested(const Graph& graph, Index at) {
  const Node& arrival = graph[at];
  if (arrival.role.barrier_use != BarrierUse::Step || !arrival.role.is_shared_step ||
      phase_step::kArrivals.of(graph.step_of(at).written()) == 0) {
    return false;
  }
  for (Index write = arrival.co_previous; write != kNoEvent && graph[write].role.barrier_use == BarrierUse::Step;
       write = graph[write].co_previous) {
    for (Index read = graph[write].reader; read != kNoEvent; read = graph[read].reader) {
      const Step& test = graph.step_of(read);
      if (test.instruction->op == Op::Test && test.passes_on(graph[read].value) &&
          graph.hb().precedes(graph[read], arrival.thread, arrival.past.causal)) {
        return false;
      }
    }
    if (phase_word::kPhase.of(graph[write].value) != phase_word::kPhase.of(graph[graph[write].po].value)) return true;
  }
  return false;
}

}  // namespace gpubmc::dpor
