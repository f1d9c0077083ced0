// PTX's model (Lustig, Sahasrabuddhe and Giroux, ASPLOS 2019) on one execution, written to be compared with the
// formulas in docs/memory-model.md. The execution has no seq_cst access; see core/ir/as_ptx.hpp. The ranks of its
// writes extend the partial `co`, and those of its seq_cst fences extend `sc`. Thin air needs the dependencies, which
// only replay knows; see core/interpreter/dependencies.hpp.
#pragma once

#include <span>

#include "core/model/axioms.hpp"

namespace gpubmc {

using FencePairs = std::vector<std::pair<EventId, EventId>>;

inline bool is_seq_cst_fence(const Event& event) {
  return event.kind == EventKind::Fence && event.order == Order::SeqCst;
}

class PtxAxioms {
 public:
  explicit PtxAxioms(const Execution& execution);
  // With only these steps of `sc`, whatever the ranks. More of them can only add violations and remove findings.
  PtxAxioms(const Execution& execution, const FencePairs& sc);
  // With these steps too, or with those that the ranks now give. That is much quicker than to start again.
  PtxAxioms with(const FencePairs& sc) const;
  PtxAxioms with_ranks() const;

  // Throws LimitReached if a location that is no interleaving has too many accesses to compare.
  std::optional<Axiom> first_violated() const;
  // cause = hb ∪ obs; hb
  bool causes(EventId a, EventId b, Space space) const { return effects(a, space)[index(b)]; }
  // Whether the events of a finding are a race of its kind, a lapse or a use after free. True if it has none.
  bool has(const Finding& finding) const;
  Lapse lapse(EventId access) const { return base_.lapse(access); }
  const Relation& happens_before(Space space) const { return base_.happens_before(space); }

 private:
  void add_sc(const FencePairs& sc);
  void add_acquire_patterns();
  const EventSet& effects(EventId event, Space space) const;
  bool precedes(EventId access, EventId other) const;
  bool passes_an_exit_in_a_cycle() const;
  std::vector<std::vector<EventId>> doubtful_locations() const;

  const Execution& execution_;
  Axioms base_;
  std::unordered_multimap<EventId, EventId> strong_readers_;  // rf ∩ incl, by write
  mutable std::map<std::pair<EventId, Space>, EventSet> effects_;
};

// Coherence, atomicity, SC-per-location and causality, for some accesses that no other overlaps, in their order.
std::optional<Axiom> violated_at_location(const Execution& execution, const PtxAxioms& axioms,
                                          std::span<const EventId> accesses);

}  // namespace gpubmc
