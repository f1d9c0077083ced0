// The relations of a program. Each is encoded when a question first needs it, and many programs need none.
#pragma once

#include "encoder/axioms/happens_before.hpp"

namespace gpubmc::encoder {

class Relations : public EncodingContext {
 public:
  Relations(const Program& unrolled, Context& check, Formula& target, Shortcuts& lemmas)
      : EncodingContext{unrolled, check, target, lemmas} {}

  Communication& communication();
  const Locations& locations() { return communication().locations; }
  CoherenceOrder& order() { return communication().order; }
  ReadsFrom& reads_from() { return communication().reads_from; }
  HappensBefore& happens_before(Space space);

 private:
  std::optional<Communication> communication_;
  std::optional<Synchronisation> synchronisation_;
  std::array<std::optional<HappensBefore>, 2> happens_before_;  // by space
};

}  // namespace gpubmc::encoder
