// The oracle: tries every source for every read and every place for every write, and asks core's plain axioms about
// each. It shares only the interpreter with DPOR.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/outcomes.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::fuzz {

struct Truth {
  Outcomes outcomes;
  bool any_uncut = false;         // an execution in which no assumption fails and every spinning thread is stuck
  bool any_fault = false;         // one in which a thread stops at a fault
  bool any_gets_through = false;  // one in which a thread exits, and one of each launch
  bool is_guessed = false;        // unknown memory or an absent lane, read as 0, decided something: there may be more
};

// None if it takes more than `effort` tries. Accesses must not cross a multiple of 8 bytes, and
// unknowns must be narrow.
std::optional<Truth> brute_force(const Code& code, const Options& options, const std::vector<Observed>& observed,
                                 unsigned effort);

}  // namespace gpubmc::fuzz
