// Turns the findings of gated code into findings of the code that it was made from. The gate's events are taken out, a
// thread starts where it passed the gate and ends where it reached the exit, and one that never passed is no part of
// the execution. What is left is judged afresh by core/model/, so a finding does not rest on the gate being right.
#pragma once

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::residency {

// Those that do not hold without the gate, or are of a kind that is not checked for, are dropped.
std::vector<Finding> ungated(const Code& code, const Options& options, const std::vector<Finding>& findings);

}  // namespace gpubmc::residency
