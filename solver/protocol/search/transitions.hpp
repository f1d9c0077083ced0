// From a state to the next, and from two states of one control to one.
#pragma once

#include "solver/protocol/search/moves.hpp"

namespace gpubmc::protocol {

State initial_state(Catalogue& catalogue);
void make_move(Catalogue& catalogue, State& state, Move move);

// Equal for states of one control.
Key control_of(const Catalogue& catalogue, const State& state);
void merge(const Catalogue& catalogue, State& into, const State& other);

}  // namespace gpubmc::protocol
