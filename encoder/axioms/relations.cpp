#include "encoder/axioms/relations.hpp"

#include "encoder/axioms/fence_order.hpp"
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
    for (const Link& step : fence_steps())
      synchronisation_->steps.push_back({index(step.from), index(step.to), step.guard, step.spaces});
  }
  std::optional<HappensBefore>& relation = happens_before_[static_cast<size_t>(space)];
  if (!relation) relation.emplace(*this, *synchronisation_, space);
  return *relation;
}

CausalityOrder& Relations::causality(Space space) {
  std::optional<CausalityOrder>& relation = causality_[static_cast<size_t>(space)];
  if (!relation) relation.emplace(*this, communication(), happens_before(space));
  return *relation;
}

const std::vector<Link>& Relations::fence_steps() {
  if (!fence_steps_)
    fence_steps_ = options.rules().seq_cst_fences_synchronise ? fence_order(*this) : std::vector<Link>{};
  return *fence_steps_;
}

Term Relations::may_not_precede(NodeId access, NodeId other, size_t which_set) {
  const Space space = program[access].space;
  if (options.rules().observed_writes_precede) return !causality(space).before(access, other);
  return happens_before(space).separable(access, other, which_set);
}

Term Relations::has_seen(NodeId read, NodeId write) {
  if (options.rules().has_total_coherence) return order().before(write, read);
  Term all = kTrue;
  for (const Piece& piece : reads_from().pieces(read)) {
    const Term misses = !locations().covers(write, piece.extent);
    for (const auto& [source, chosen] : piece.sources) {
      if (source == write || misses == kTrue) continue;
      const Term is_later = source == kNone<NodeId> ? kFalse : order().before(write, source);
      all = terms.both(all, terms.either(!chosen, terms.either(misses, is_later)));
    }
  }
  return all;
}

}  // namespace gpubmc::encoder
