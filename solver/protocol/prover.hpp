// The reduction `protocols`: a proof for threads that synchronise, whose cost is polynomial in their number. The
// Program is cut down to the threads that take part (skeleton/), and those are run as a counter system (search/).
//
// It needs a program without agents or split barriers, whose words have known addresses. It finds no bugs: at anything
// that may be one it declines, and the solver has the last word.
#pragma once

#include <functional>

#include "core/execution/context.hpp"
#include "core/execution/registry.hpp"
#include "encoder/unroll/refinements.hpp"
#include "solver/protocol/search/data_races.hpp"

namespace gpubmc::protocol {

// Starts from what the unroller has learnt so far. `takes_long` is called once the work outgrows what a solver would
// need at best. If `races` is given, the proof is of all but the data races that it lists there.
std::optional<Evidence> prove(const Code& code, Context& context, Registry& registry, encoder::Refinements refinements,
                              const std::function<void()>& takes_long, SitePairs* races = nullptr);

}  // namespace gpubmc::protocol
