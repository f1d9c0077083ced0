#include "solver/dpor/agent_races.hpp"

#include <algorithm>

#include "core/model/proxies.hpp"

namespace gpubmc::dpor {
namespace {

bool scopes_are_conceded(const Graph& graph, const Node& a, const Node& b) {
  return a.role.is_shared_step && b.role.is_shared_step && a.location == b.location && !graph.setup().code.is_strict;
}

class AgentRaces {
 public:
  AgentRaces(const Graph& graph, const Node& access, Index at, Concessions& concessions)
      : graph_(graph),
        access_(access),
        here_(graph.location(access.location)),
        at_(at),
        space_(graph.space_of(access.location)),
        concessions_(concessions) {}

  std::vector<Race> find() {
    const Locations& locations = graph_.steps().locations();
    bool has_agents = false;
    locations.for_each_overlapping(access_.location, [&](LocationId id) { has_agents |= locations[id].has_agents; });
    if (!has_agents) return {};
    locations.for_each_overlapping(access_.location, [&](LocationId id) { raise_floors(id); });
    locations.for_each_overlapping(access_.location, [&](LocationId id) { compare_all(id); });
    return std::move(races_);
  }

 private:
  Accessor accessor(const Node& access) const {
    return {path_of(access.role.agent, access.role.barrier_use), access.kind == Kind::Write, access.place.block,
            here_.space};
  }

  // What lies below a plain write need not be compared, for its bytes, if that write is an agent's, which excuses it,
  // or if it is ordered before the write and the write before the access. No pair needs more than those two then have.
  void raise_floors(LocationId id) {
    const auto is_floor = [&](const Node& write) {
      return write.role.is_agent() ||
             (write.dominates_accesses && graph_.hb().precedes(write, access_.thread, access_.past.hb[space_]));
    };
    Index write = graph_.events().history(id).last_plain[static_cast<size_t>(Kind::Write)];
    while (write != kNoEvent && (write >= at_ || !is_floor(graph_[write]))) write = graph_[write].earlier_plain;
    if (write == kNoEvent) return;
    const unsigned bytes = common_bytes(here_, graph_.location(id));
    for (unsigned byte = 0; byte < here_.size; ++byte) {
      if ((bytes >> byte & 1) != 0) floors_[byte] = std::max(floors_[byte], write);
    }
  }

  void compare_all(LocationId id) {
    const Location& there = graph_.location(id);
    if (!there.has_agents && !access_.role.is_agent()) return;
    Index floor = kNoEvent;
    for (unsigned byte = 0, bytes = common_bytes(here_, there); byte < here_.size; ++byte) {
      if ((bytes >> byte & 1) != 0) floor = std::min(floor, floors_[byte]);
    }
    const bool plain_only = id == access_.location && is_atomic(access_.order) && here_.atomics.all_inclusive();
    const History& history = graph_.events().history(id);
    const auto earlier = plain_only ? &Node::earlier_plain : &Node::earlier;
    for (const Kind kind : {Kind::Write, Kind::Read}) {
      if (kind == Kind::Read && access_.kind == Kind::Read) break;
      Index at = (plain_only ? history.last_plain : history.last)[static_cast<size_t>(kind)];
      for (; at != kNoEvent && at >= floor; at = graph_[at].*earlier) compare(at);
    }
  }

  void compare(Index earlier) {
    const Node& other = graph_[earlier];
    if (other.thread == access_.thread || (!other.role.is_agent() && !access_.role.is_agent())) return;
    const bool are_atomic = is_atomic(other.order) && is_atomic(access_.order) && other.location == access_.location;
    if (are_atomic && inclusive(other, access_)) return;
    if (other.role.by_any_lane && access_.role.by_any_lane && other.place == access_.place) return;
    const bool is_strict = graph_.setup().code.is_strict;
    Needed least = needed(accessor(other), accessor(access_), is_strict);
    // An update reads what the other wrote.
    if (other.kind == Kind::Write && access_.is_update) least = std::max(least, Needed::Hb);
    if (has(least, earlier)) {
      const Needed most = needed(accessor(other), accessor(access_), true);
      const Concession concession = concession_for(accessor(access_));
      if (most != least && !concessions_.has(concession) && !has(most, earlier)) concessions_.add(concession);
    } else if (scopes_are_conceded(graph_, other, access_)) {
      concessions_.add(Concession::BarrierScopes);
    } else {
      races_.push_back({are_atomic ? FindingKind::ScopeRace : FindingKind::DataRace, earlier});
    }
  }

  std::span<const Index> lanes(const Node& access) const {
    if (!access.role.by_any_lane) return {};
    return lanes_of(graph_.threads().started_of(access.thread).spawn, graph_.events(), graph_.steps(),
                    graph_.barriers());
  }

  // An access that any lane may make precedes an event only if each lane's arrival does.
  bool precedes(const Node& first, ThreadId thread, Clock clock) const {
    return graph_.hb().happens_before(first, thread, clock) && std::ranges::all_of(lanes(first), [&](Index lane) {
             return graph_.hb().precedes(graph_[lane], thread, clock);
           });
  }

  bool has(Needed what, Index earlier) const {
    const Node& first = graph_[earlier];
    if (what == Needed::Xb) return precedes(first, access_.thread, access_.past.causal);
    const auto follows_first = [&](Index at) {
      return at > earlier && precedes(first, graph_[at].thread, graph_[at].past.hb[space_]);
    };
    if (!precedes(first, access_.thread, access_.past.hb[space_]) ||
        !std::ranges::all_of(lanes(access_), follows_first))
      return false;
    if (what == Needed::Hb) return true;
    const std::vector<Index>& fences = graph_.proxy_fences();
    return std::any_of(std::ranges::upper_bound(fences, earlier), fences.end(), [&](Index fence) {
      return graph_.hb().holds(access_.past.hb[space_], graph_[fence]) && follows_first(fence) &&
             (graph_[fence].kind != Kind::ProxyFence ||
              names(graph_.step_of(fence).instruction->access.spaces, here_.space));
    });
  }

  const Graph& graph_;
  const Node& access_;
  const Location& here_;
  Index at_;
  unsigned space_;
  Concessions& concessions_;
  std::array<Index, sizeof(uint64_t)> floors_{};  // by byte
  std::vector<Race> races_;
};

}  // namespace

std::vector<Race> agent_races(const Graph& graph, const Node& access, Index at, Concessions& concessions) {
  return AgentRaces(graph, access, at, concessions).find();
}

bool is_excused(const Graph& graph, Index earlier, const Node& access, Index at, Concessions& concessions) {
  const Node& other = graph[earlier];
  if (other.role.is_agent() || access.role.is_agent()) return true;
  if (other.location == access.location && inclusive(other, access)) return true;
  const unsigned common = common_bytes(graph.location(access.location), graph.location(other.location));
  if ((common & ~graph.written_by_agents(access.location, earlier, at)) == 0) return true;
  if (!scopes_are_conceded(graph, other, access)) return false;
  concessions.add(Concession::BarrierScopes);
  return true;
}

}  // namespace gpubmc::dpor
