// For the oracle: which agents a wait is for, by a search of all that have been issued.
#pragma once

#include <algorithm>
#include <optional>

#include "core/execution/execution.hpp"

namespace gpubmc::fuzz {

struct Issued {
  ThreadId issuer{};
  ThreadId agent{};
  Queue queue = Queue::None;
  uint64_t group = 0;
  Instance instance{};
};

class IssuedAgents {
 public:
  void add(const Issued& issued) { all_.push_back(issued); }

  std::vector<ThreadId> covered(ThreadId issuer, Queue queue, Awaited awaited, uint64_t pending,
                                uint64_t commits) const {
    std::vector<ThreadId> agents;
    for (const Issued& one : all_) {
      if (one.issuer == issuer && one.queue == queue && covers(awaited, pending, commits, one.group))
        agents.push_back(one.agent);
    }
    return agents;
  }

  // The products of the whole warpgroup that were issued together with these. None if one is missing.
  std::optional<std::vector<ThreadId>> partners(const std::vector<ThreadId>& products, const Execution& execution,
                                                uint32_t warp_size) const {
    const auto warpgroup = [&](ThreadId issuer) {
      const Grid& grid = execution.grid_of(issuer);
      return index(issuer) - grid.rank_in_block(issuer) % (kWarpsPerWarpgroup * warp_size);
    };
    std::vector<ThreadId> agents;
    for (const ThreadId product : products) {
      const Issued& own = *std::ranges::find(all_, product, &Issued::agent);
      for (const Issued& one : all_) {
        if (one.instance == own.instance && warpgroup(one.issuer) == warpgroup(own.issuer)) agents.push_back(one.agent);
      }
    }
    return agents.size() == kWarpsPerWarpgroup * products.size() ? std::optional(agents) : std::nullopt;
  }

 private:
  std::vector<Issued> all_;
};

}  // namespace gpubmc::fuzz
