// The instructions by which a block can wait for another.
//
// A hang that needs fewer places than blocks has a thread that a block which has not started could set going. That
// thread reads memory that other blocks can write, in a loop that can idle. Code without such a *poll* has no such
// hang.
#pragma once

#include "core/execution/verdict.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::residency {

// They are reads, and calls that may lead to one. A read that would race with the write it waits for is left out if
// that kind of race is checked for.
std::vector<const Instruction*> polls_of(const Code& code, const Options& options);

// Those that a proof may have met.
std::vector<const Instruction*> among_reached(std::vector<const Instruction*> polls, const Reached& reached);

}  // namespace gpubmc::residency
