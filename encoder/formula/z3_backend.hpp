// Z3, behind the few calls that a Formula needs. Only Booleans and bit-vectors are used, so that the work is done by
// Z3's incremental SAT solver.
#pragma once

#include <memory>

#include "core/execution/context.hpp"
#include "encoder/terms/valuation.hpp"

namespace gpubmc::encoder {

class Z3Backend {
 public:
  // With Options::smt_dump it also writes all that Z3 is told and asked there, as an SMT-LIB script.
  Z3Backend(Terms& terms, const Options& options, const Budget& budget);
  Z3Backend(const Z3Backend&) = delete;
  Z3Backend& operator=(const Z3Backend&) = delete;
  ~Z3Backend();

  void add_clause(std::span<const Term> literals);
  void comment(const std::string& text);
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
