// One program as a formula that can be asked for executions. Under Encoding::Lazy an axiom joins the formula when a
// candidate breaks it: most proofs need few of them.
#pragma once

#include "core/interpreter/replay.hpp"
#include "encoder/queries/goals.hpp"

namespace gpubmc::encoder {

// A model did not replay, and a reduction that admits more executions than there are may be why.
struct TooCoarse : std::logic_error {
  using std::logic_error::logic_error;
};

struct Candidate {
  Valuation model;
  Witness witness;  // less its registry and focus
  std::vector<std::vector<NodeId>> histories;
};

class Problem {
 public:
  Problem(const Program& program, const Options& options, const Budget& budget, Stats& stats);

  Relations& relations() { return relations_; }
  Formula& formula() { return formula_; }

  // An execution under the assumption. It has no thin air; for the rest it has yet to pass replay.
  std::optional<Candidate> solve(Term assumption);
  // False if the formula has the axiom already.
  bool require(Axiom axiom);
  // Forbids this choice of accesses, addresses, `rf` and `co`.
  void exclude(Candidate& candidate);

 private:
  std::optional<std::vector<Vertex>> schedule(Candidate& candidate, bool as_interleaving, bool with_exits = true);
  void decode(Candidate& candidate, const std::vector<Vertex>& schedule);

  const Program& program_;
  const Options& options_;
  Stats& stats_;
  Formula formula_;
  Relations relations_;
  std::set<Axiom> required_;
};

}  // namespace gpubmc::encoder
