// The candidates of one program under PTX's model. Its formula has every axiom from the first question on.
#pragma once

#include "encoder/formula/acyclic.hpp"
#include "encoder/queries/problem.hpp"

namespace gpubmc::encoder {

class PtxCandidates {
 public:
  explicit PtxCandidates(Relations& relations);

  // Its witness has the steps, the readings and the order of the fences. It buffers loads only if it must.
  std::optional<Candidate> solve(Term assumption);
  // Forbids this one choice of `rf`, of the values read and of the inputs, which together fix the dependencies.
  void exclude(Valuation& model);

 private:
  Candidate decode(Valuation model);
  void add_readings(Valuation& model, Witness& witness, Successors& sources);
  std::vector<Vertex> schedule(Valuation& model, const Successors& sources, Witness& witness) const;
  std::vector<uint32_t> ranks(Valuation& model);
  std::vector<Moment> ordered_fences(Valuation& model);

  Relations& relations_;
  const Program& program_ = relations_.program;
  std::vector<NodeId> accesses_;
  Term is_acyclic_;  // made when a model first buffers a load
  unsigned excluded_ = 0;
};

}  // namespace gpubmc::encoder
