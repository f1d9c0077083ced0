// Chooses the moves to make from a state. They are those of a *closed* set of runners: no runner outside it can ever
// write a word that one inside reads or writes next, or let one inside go on. Whatever the others do can then be done
// after these. If each wait can be ended by only one write, every such set has one move, and one run is the proof.
//
// Plain accesses count for nothing here. They commute unless they race, and the first race shows in any order.
#pragma once

#include "solver/protocol/search/futures.hpp"

namespace gpubmc::protocol {

struct Choice {
  std::vector<Move> moves;
  bool is_cut = false;     // an assumption can fail
  bool has_ended = false;  // all processes have
};

// Declines if the runners of a closed set can all wait for ever, or if two runs that end in stops may race.
Choice choose_moves(Catalogue& catalogue, Mover& mover, Futures& futures, const State& state);

}  // namespace gpubmc::protocol
