// Concrete runs of gated code. In one the blocks start in the order of their numbers, and in the other the last ones
// start first. Between them they show most hangs for want of places, at any size that can be run. They prove nothing.
#pragma once

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::residency {

enum class Effort : uint8_t {
  Glance,  // a run goes to its end only if a thread spins near its start
  Whole,
};

// The findings are of `code`.
std::vector<Finding> probe(const Code& code, const Code& gated, const Context& context, Effort effort);

// Whether the code hangs in a concrete run with all its blocks resident.
bool hangs_anyway(const Code& code, const Context& context);

}  // namespace gpubmc::residency
