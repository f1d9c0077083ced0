// The condition of core/ir/polling.hpp, on a Program.
#pragma once

#include "core/ir/polling.hpp"
#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// When a lane spins on `poll`, and another lane of its warp makes a later `write` to that location.
struct WaitForLane {
  Term holds;
  const Instruction* poll = nullptr;
  const Instruction* write = nullptr;
};

std::vector<WaitForLane> waits_for_lanes(Relations& relations, const PollingLoops& loops);

}  // namespace gpubmc::encoder
