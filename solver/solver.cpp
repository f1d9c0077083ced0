#include "solver/solver.hpp"

#include "solver/dpor/dpor.hpp"
#include "solver/smt/smt.hpp"

namespace gpubmc::solver {

Result check(const Code& code, Context& context, [[maybe_unused]] Engine engine) {
#ifdef GPUBMC_HAS_SMT
  if (engine != Engine::Dpor) return smt::check(code, context);
#endif
  return dpor::check(code, context);
}

Outcomes outcomes(const Code& code, Context& context, Engine, const std::vector<Observed>& observed) {
  return dpor::outcomes(code, context, observed);
}

}  // namespace gpubmc::solver
