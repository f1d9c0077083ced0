// Clauses over terms, and the solver, which is started only when a question needs it. Initial memory and floating-point
// operations are uninterpreted functions, by lazy Ackermann expansion: that equal arguments give equal results is added
// for the pairs of applications on which a model breaks it.
#pragma once

#include "encoder/formula/z3_backend.hpp"

namespace gpubmc::encoder {

class Formula {
 public:
  Formula(Terms& terms, Context& context) : terms_(terms), context_(context) {}

  Terms& terms() const { return terms_; }
  const Budget& budget() const { return context_.budget; }
  const Thresholds& thresholds() const { return context_.options.thresholds; }
  Term fresh() { return terms_.variable(1); }
  void add(std::span<const Term> clause);
  void add(std::initializer_list<Term> clause) { add(std::span(clause.begin(), clause.size())); }
  void at_most_one(std::span<const Term> literals);
  uint64_t size() const { return clauses_; }
  // For `--dump smt`: one line that says what the next clauses or the next question are about.
  void comment(std::string text);

  // A literal that, assumed, makes one of the goals hold.
  Term any_of(std::span<const Term> goals);
  std::optional<Valuation> solve(Term assumption);
  // Whether a short search shows that it cannot hold. If so, the solver remembers that.
  bool refutes(Term assumption);
  // Tells the solver the true results of the floating-point operations that the model has wrong. False if none is.
  bool correct_floats(Valuation& model);

 private:
  void flush();
  void separate_reads(Term assumption);
  std::optional<Valuation> without_clashes(Valuation model, Term assumption);
  void check_contents(Valuation& model);
  void check_floats(Valuation& model);

  Terms& terms_;
  Context& context_;
  Stats& stats_ = context_.stats;
  std::vector<Term> pending_;                             // clauses, each ended by no term
  std::vector<std::pair<size_t, std::string>> comments_;  // each with its place in pending_
  std::map<Term, std::vector<Term>> disjuncts_;           // of any_of(), kept only if a permutation is read
  uint64_t clauses_ = 0;
  bool is_contradictory_ = false;
  std::optional<Z3Backend> backend_;
};

}  // namespace gpubmc::encoder
