// What must lie between two conflicting accesses when an agent makes one of them, and what the default concedes. Every
// engine applies this one table; docs/asynchronous.md explains it.
#pragma once

#include "core/execution/concessions.hpp"
#include "core/ir/code.hpp"

namespace gpubmc {

struct Accessor {
  Path path = Path::Generic;
  bool writes = false;
  uint32_t block = 0;  // as in Place
  Space space = Space::Shared;
};

// From the first access to the second, the weakest first. With Fence, a proxy fence for their space must lie between
// them in `hb`; a Spawn, a Launch and a Join count as one.
enum class Needed : uint8_t { Xb, Hb, Fence };

constexpr Path path_of(AgentKind agent, BarrierUse use) {
  return use == BarrierUse::None ? traits(agent).path : Path::Generic;
}

constexpr Needed needed(const Accessor& first, const Accessor& second, bool is_strict) {
  if (second.path != Path::AsyncProxy) return Needed::Hb;
  if (first.path == Path::AsyncProxy) {
    if (is_strict) return first.block == second.block ? Needed::Hb : Needed::Fence;
    // A `.read` wait follows a bulk store in `xb`, though it does not cover its writes to global memory.
    const bool may_be_pending = first.writes && second.space == Space::Global;
    return second.writes && !may_be_pending ? Needed::Xb : Needed::Hb;
  }
  if (is_strict) return Needed::Fence;
  if (!first.writes) return Needed::Xb;
  return first.path == Path::Copy && !second.writes ? Needed::Hb : Needed::Fence;
}

// For a pair that has what the default needs and lacks what --strict-async does.
constexpr Concession concession_for(const Accessor& second) {
  return second.writes ? Concession::WriteAfterUse : Concession::ReadWithoutFence;
}

}  // namespace gpubmc
