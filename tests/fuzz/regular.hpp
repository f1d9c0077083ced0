// Regular kernels, on which the summaries are held against the SMT engine: indices made of coordinates, guards at the
// edges, loops with and without barriers, ranged sizes, indices near 2^31, and host loops that fill and launch. Each
// choice is mostly the correct one, so that programs are correct or one slip away from it.
#pragma once

#include "tests/fuzz/checks.hpp"

namespace gpubmc::fuzz {

struct Regular {
  Code code;
  bool allows_early_exit = false;
  std::vector<std::string> features;
};

Regular generate_regular(uint64_t seed);
Regular generate_reservations(uint64_t seed);
Regular generate_tickets(uint64_t seed);
std::optional<Mismatch> compare(const Regular& program, uint64_t seed, Counts& counts);

}  // namespace gpubmc::fuzz
