// Clauses over terms, and the solver that is started only when a question needs it. Initial memory and floating-point
// operations are functions; that they give equal results on equal arguments is said where a model denies it.
#pragma once

#include "encoder/formula/z3_backend.hpp"

namespace gpubmc::encoder {

class Formula {
 public:
  Formula(Terms& terms, const Budget& budget, Stats& stats) : terms_(terms), budget_(budget), stats_(stats) {}

  Terms& terms() const { return terms_; }
  const Budget& budget() const { return budget_; }
  void count(const std::string& what) { ++stats_.counts[what]; }
  Term fresh() { return terms_.variable(1); }
  void add(std::span<const Term> clause);
  void add(std::initializer_list<Term> clause) { add(std::span(clause.begin(), clause.size())); }
  void at_most_one(std::span<const Term> literals);
  uint64_t size() const { return clauses_; }

  // A literal that, assumed, makes one of the goals hold.
  Term any_of(std::span<const Term> goals);
  std::optional<Valuation> solve(Term assumption);
  // Whether a short search shows that it cannot hold. If so, the solver remembers that.
  bool refutes(Term assumption);
  // Tells the solver the true results of the floating-point operations that the model has wrong. False if none is.
  bool correct_floats(Valuation& model);

 private:
  void flush();
  void check_contents(Valuation& model);
  void check_floats(Valuation& model);

  Terms& terms_;
  const Budget& budget_;
  Stats& stats_;
  std::vector<Term> pending_;  // clauses, each ended by no term
  uint64_t clauses_ = 0;
  bool is_contradictory_ = false;
  std::optional<Backend> backend_;
};

}  // namespace gpubmc::encoder
