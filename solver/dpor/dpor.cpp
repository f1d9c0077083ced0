#include "solver/dpor/dpor.hpp"

namespace gpubmc::dpor {

Result check(const Code&, Context&) { return {.reason = "this build has no DPOR engine", .engine = "dpor"}; }

Outcomes outcomes(const Code&, Context&, const std::vector<Observed>&) {
  return {.incomplete_reason = "this build has no DPOR engine"};
}

}  // namespace gpubmc::dpor
