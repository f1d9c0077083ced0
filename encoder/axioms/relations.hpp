// The relations of a program, as far as a formula has needed them, and the axioms over them.
#pragma once

#include "encoder/axioms/happens_before.hpp"

namespace gpubmc::encoder {

class Relations {
 public:
  Relations(const Program& unrolled, const Options& chosen, Formula& target)
      : program(unrolled), options(chosen), formula(target), terms(target.terms()) {}

  Communication& communication();
  HappensBefore& happens_before(Space space);

  const Program& program;
  const Options& options;
  Formula& formula;
  Terms& terms;
  Cohorts cohorts{program, options};
  StaticOrder static_order{program};

 private:
  std::optional<Communication> communication_;
  std::optional<Synchronisation> synchronisation_;
  std::array<std::optional<HappensBefore>, 2> happens_before_;
};

// hb; eco? is irreflexive.
void require_coherence(Relations& relations);
// po ∪ rf ∪ barrier ∪ launch ∪ join is acyclic.
void require_no_thin_air(Relations& relations);
// The same with `co` and `rb`.
void require_interleaving(Relations& relations);
// psc ∩ incl is acyclic.
void require_seq_cst(Relations& relations);

}  // namespace gpubmc::encoder
