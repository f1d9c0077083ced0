#include "encoder/axioms/relations.hpp"

#include "encoder/axioms/shortcuts.hpp"

namespace gpubmc::encoder {

Communication& Relations::communication() {
  if (!communication_) {
    formula.comment("rf and co");
    communication_.emplace(*this);
  }
  return *communication_;
}

HappensBefore& Relations::happens_before(Space space) {
  if (!synchronisation_) {
    synchronisation_ = synchronises_with(*this, communication());
    shortcuts.extend(*synchronisation_, *this);
  }
  std::optional<HappensBefore>& relation = happens_before_[static_cast<size_t>(space)];
  if (!relation) relation.emplace(*this, *synchronisation_, space);
  return *relation;
}

}  // namespace gpubmc::encoder
