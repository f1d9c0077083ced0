#include "core/model/fence_orders.hpp"

#include <algorithm>
#include <utility>

namespace gpubmc {
namespace {

constexpr size_t kMaxWork = 200'000;  // in events judged
constexpr size_t kMaxSearchedFences = 32;

bool suits(const PtxAxioms& axioms, std::span<const Finding> wanted) {
  const auto has = [&](const Finding& finding) { return axioms.has(finding); };
  return (wanted.empty() || std::ranges::any_of(wanted, has)) && !axioms.first_violated();
}

// Orders one open pair of fences after another, and backs out as soon as the execution no longer suits.
class FenceSearch {
 public:
  FenceSearch(Execution& execution, std::span<const Finding> wanted, const Budget& budget)
      : execution_(execution), wanted_(wanted), budget_(budget), unordered_(execution, {}) {
    for (size_t at = 0; at < execution.events.size(); ++at) {
      if (is_seq_cst_fence(execution.events[at])) fences_.push_back(make_id<EventId>(at));
    }
  }

  Search run() {
    if (suits(unordered_.with_ranks(), wanted_)) return Search::Found;
    if (fences_.size() < 2) return Search::None;
    if (!wanted_.empty() &&
        std::ranges::any_of(wanted_[0].events, [&](EventId event) { return suits_with_past_first(event); }))
      return Search::Found;
    return fences_.size() > kMaxSearchedFences ? Search::GaveUp : extend();
  }

 private:
  // If the fences that must happen before an event come first, no other fence orders anything before it.
  bool suits_with_past_first(EventId event) {
    budget_.check();
    const Relation& hb = unordered_.happens_before(execution_[event].space);
    const EventSet past = hb.closure(hb.only(event), Direction::Backward);
    std::vector<uint32_t> ranks;
    ranks.reserve(fences_.size());
    for (const EventId fence : fences_)
      ranks.push_back(std::exchange(execution_.events[index(fence)].rank, past[index(fence)] ? 0 : 1));
    if (suits(unordered_.with_ranks(), wanted_)) return true;
    for (size_t at = 0; at < fences_.size(); ++at) execution_.events[index(fences_[at])].rank = ranks[at];
    return false;
  }

  Search extend() {
    budget_.check();
    work_ += execution_.events.size();
    if (work_ > kMaxWork) return Search::GaveUp;
    std::optional<std::pair<EventId, EventId>> open;
    {
      const PtxAxioms axioms = unordered_.with(chosen_);
      if (!suits(axioms, wanted_)) return Search::None;
      open = open_pair(axioms);
      if (!open) return rank(axioms);
    }
    for (const auto& step : {std::pair(open->second, open->first), *open}) {
      chosen_.push_back(step);
      const Search outcome = extend();
      chosen_.pop_back();
      if (outcome != Search::None) return outcome;
    }
    return Search::None;
  }

  std::optional<std::pair<EventId, EventId>> open_pair(const PtxAxioms& axioms) const {
    for (const EventId a : fences_) {
      for (const EventId b : fences_) {
        const auto is_open = [&](Space space) {
          return names(execution_[a].spaces & execution_[b].spaces, space) && !axioms.causes(a, b, space) &&
                 !axioms.causes(b, a, space);
        };
        if (a < b && inclusive(execution_[a], execution_[b]) && std::ranges::any_of(kSpaces, is_open))
          return std::pair(a, b);
      }
    }
    return std::nullopt;
  }

  // The two address spaces may want their fences in opposite orders, which ranks cannot say.
  Search rank(const PtxAxioms& axioms) {
    Relation both = axioms.happens_before(Space::Global);
    both.add(axioms.happens_before(Space::Shared));
    if (!both.acyclic()) return Search::GaveUp;
    for (uint32_t next = 0; const uint32_t node : both.topological_order()) {
      if (node < execution_.events.size() && is_seq_cst_fence(execution_.events[node]))
        execution_.events[node].rank = next++;
    }
    return Search::Found;
  }

  Execution& execution_;
  std::span<const Finding> wanted_;
  const Budget& budget_;
  const PtxAxioms unordered_;  // with no step of `sc`
  std::vector<EventId> fences_;
  FencePairs chosen_;
  size_t work_ = 0;
};

}  // namespace

Search order_fences(Execution& execution, std::span<const Finding> wanted, const Budget& budget) {
  return FenceSearch(execution, wanted, budget).run();
}

std::optional<Finding> under_ptx(const Finding& finding, const Budget& budget) {
  const auto ordered = std::make_shared<Execution>(*finding.execution);
  if (order_fences(*ordered, {&finding, 1}, budget) != Search::Found) return std::nullopt;
  Finding same = finding;
  if (!std::ranges::equal(ordered->events, finding.execution->events, {}, &Event::rank, &Event::rank))
    same.execution = ordered;
  return same;
}

}  // namespace gpubmc
