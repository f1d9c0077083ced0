// A check under --resident.
//
// An execution with few places is a prefix of one with all blocks resident. So the code is first checked as it is, and
// a proof of that leaves only the hangs in which some blocks never start. Those need a poll (polls.hpp). Unless a proof
// with absent blocks rules them out (absences.hpp), they are looked for in the code with a gate (gate.hpp). So is any
// finding whose execution takes more places than there are.
#pragma once

#include <functional>

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::residency {

// An engine. It takes every block to be resident.
using Search = std::function<Result(const Code&, Context&)>;

// Without Options::resident it is `search`, with a note on a proof in which blocks wait for each other.
Result check(const Code& code, Context& context, const Search& search);

}  // namespace gpubmc::residency
