// The draws that conditions speak of.
#pragma once

#include "solver/summary/run/summary.hpp"

namespace gpubmc::summary {

// A draw at some coordinates.
struct Reservation {
  const Draw* draw = nullptr;
  Form first;
  Form amount;
  Condition is_made;
};

std::vector<Reservation> reservations_in(Algebra& algebra, const Launch& launch, std::span<const Condition> conditions);

// That each lies within its counter's range, and that no two overlap.
std::vector<Condition> facts_about(Algebra& algebra, std::span<const Reservation> reservations);

}  // namespace gpubmc::summary
