// One program as a formula that can be asked for executions. Under Encoding::Lazy an axiom joins the formula when a
// candidate breaks it: most proofs need few of them.
#pragma once

#include "core/interpreter/replay.hpp"
#include "encoder/axioms/coherence.hpp"
#include "encoder/lemmas/lemmas.hpp"

namespace gpubmc::encoder {

// A model is not what replay makes of it. The reduction `footprints` admits models that are no executions, so the check
// goes on without it. If it was off already, this is an internal error.
struct TooCoarse : std::logic_error {
  using std::logic_error::logic_error;
};

struct Candidate {
  Valuation model;
  Witness witness;  // less its registry and focus
  std::vector<History> histories;
};

class PtxCandidates;

class Problem {
 public:
  Problem(const Program& program, Context& context);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  ~Problem();

  Relations& relations() { return relations_; }
  Formula& formula() { return formula_; }

  // An execution under the assumption. It has no thin air; for the rest it has yet to pass replay.
  // `question` is for `--dump smt`.
  std::optional<Candidate> solve(Term assumption, const std::string& question);
  // Adds an axiom that the candidate breaks. False if the formula has all of it that is encoded.
  bool refine(Axiom axiom, Candidate& candidate);
  // Forbids this one choice of accesses, addresses, `rf` and `co`.
  void exclude(Candidate& candidate);

 private:
  bool require(Axiom axiom);
  std::optional<std::vector<Vertex>> schedule(Candidate& candidate, bool as_interleaving, bool with_exits = true);
  void decode(Candidate& candidate, const std::vector<Vertex>& schedule);
  void add_unknowns(Candidate& candidate);
  std::optional<Candidate> solve_under_ptx(Term assumption, const std::string& question);

  const Program& program_;
  const Options& options_;
  Stats& stats_;
  Formula formula_;
  Lemmas lemmas_;
  Relations relations_;
  MixedSizeCoherence mixed_sizes_{relations_};
  std::set<Axiom> required_;
  std::unique_ptr<PtxCandidates> ptx_;
};

}  // namespace gpubmc::encoder
