// The axioms of PTX's model that speak of one location. `ms` is morally strong: inclusive, and of one extent.
//
//   co = ((ms ∪ cause) ∩ the order of the ranks)⁺       rb = rf⁻¹; co
#include <algorithm>

#include "core/model/ptx_axioms.hpp"

namespace gpubmc {
namespace {

class Location {
 public:
  Location(const Execution& execution, const PtxAxioms& axioms, std::span<const EventId> accesses)
      : execution_(execution),
        axioms_(axioms),
        accesses_(accesses),
        co_(accesses.size(), std::vector<bool>(accesses.size())) {
    for (size_t at = 0; at < accesses.size(); ++at) positions_[accesses[at]] = at;
    add_coherence_order();
  }

  // [W]; cause; [W] ⊆ co, and (rf ∪ rb); cause is irreflexive.
  bool is_causal() const {
    return !any_pair([&](size_t a, size_t b) {
      const bool is_ranked_before = writes(a) && writes(b) && execution_.co_before(accesses_[a], accesses_[b]);
      return (is_ranked_before || rf(a, b) || rb(a, b)) && causes(b, a);
    });
  }

  // rmw ∩ ((rb ∩ ms); (co ∩ ms)) is empty.
  bool is_atomic() const {
    return !any_pair([&](size_t other, size_t update) {
      return event(update).is_update && ms(other, update) && co_[other][update] && rb(update - 1, other);
    });
  }

  // (ms ∩ (rf ∪ co ∪ rb)) ∪ (po ∩ loc) is acyclic.
  bool is_sequential() const {
    Relation order(accesses_.size());
    any_pair([&](size_t a, size_t b) {
      const bool po = event(a).thread == event(b).thread && a < b;
      if (po || (ms(a, b) && (rf(a, b) || co_[a][b] || rb(a, b)))) order.add(a, b);
      return false;
    });
    return order.acyclic();
  }

 private:
  const Event& event(size_t at) const { return execution_[accesses_[at]]; }
  bool writes(size_t at) const { return event(at).kind == EventKind::Write; }
  bool ms(size_t a, size_t b) const { return inclusive(event(a), event(b)) && same_extent(event(a), event(b)); }
  bool causes(size_t a, size_t b) const { return axioms_.causes(accesses_[a], accesses_[b], event(a).space); }

  // Over the pairs that overlap.
  template <class Test>
  bool any_pair(Test test) const {
    for (size_t a = 0; a < accesses_.size(); ++a) {
      for (size_t b = 0; b < accesses_.size(); ++b) {
        if (a != b && overlap(event(a), event(b)) && test(a, b)) return true;
      }
    }
    return false;
  }

  // Over the sources of the bytes that a read shares with a write.
  template <class Test>
  bool any_source(size_t read, size_t write, Test test) const {
    for (unsigned byte = 0; !writes(read) && writes(write) && byte < event(read).size; ++byte) {
      const uint64_t within =
          static_cast<uint64_t>(event(read).offset) + byte - static_cast<uint64_t>(event(write).offset);
      if (within < event(write).size && test(event(read).sources[byte])) return true;
    }
    return false;
  }

  bool rf(size_t write, size_t read) const {
    return any_source(read, write, [&](EventId source) { return source == accesses_[write]; });
  }

  bool rb(size_t read, size_t write) const {
    return any_source(read, write,
                      [&](EventId source) { return source == kInitialValue || co_[positions_.at(source)][write]; });
  }

  // Pairs that are near in rank go first, so that one pass closes the relation.
  void add_coherence_order() {
    std::vector<size_t> ranked;
    for (size_t at = 0; at < accesses_.size(); ++at) {
      if (writes(at)) ranked.push_back(at);
    }
    std::ranges::stable_sort(ranked, {}, [&](size_t at) { return event(at).rank; });
    for (size_t gap = 1; gap < ranked.size(); ++gap) {
      for (size_t first = 0; first + gap < ranked.size(); ++first) {
        const size_t a = ranked[first];
        const size_t b = ranked[first + gap];
        const auto is_between = [&](size_t middle) { return co_[a][middle] && co_[middle][b]; };
        co_[a][b] = overlap(event(a), event(b)) &&
                    (ms(a, b) || std::ranges::any_of(std::span(ranked).subspan(first + 1, gap - 1), is_between) ||
                     causes(a, b));
      }
    }
  }

  const Execution& execution_;
  const PtxAxioms& axioms_;
  std::span<const EventId> accesses_;
  std::unordered_map<EventId, size_t> positions_;
  std::vector<std::vector<bool>> co_;
};

}  // namespace

std::optional<Axiom> violated_at_location(const Execution& execution, const PtxAxioms& axioms,
                                          std::span<const EventId> accesses) {
  const Location location(execution, axioms, accesses);
  if (!location.is_atomic()) return Axiom::Atomicity;
  if (!location.is_causal() || !location.is_sequential()) return Axiom::Coherence;
  return std::nullopt;
}

}  // namespace gpubmc
