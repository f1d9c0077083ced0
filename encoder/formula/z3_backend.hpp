// Z3, behind the few calls that a Formula needs. Only Booleans and bit-vectors are used, so that the work is done by
// Z3's incremental SAT solver.
#pragma once

#include <memory>

#include "core/execution/context.hpp"
#include "encoder/terms/valuation.hpp"

namespace gpubmc::encoder {

class Backend {
 public:
  Backend(Terms& terms, const Budget& budget);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  void add_clause(std::span<const Term> literals);
  // Throws LimitReached when the budget runs out.
  std::optional<Valuation> solve(Term assumption);
  // Gives up after a few conflicts.
  bool refutes(Term assumption);
  // The initial values and floating-point results met so far. To Z3 they are plain variables.
  const std::vector<Term>& applications() const;

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace gpubmc::encoder
