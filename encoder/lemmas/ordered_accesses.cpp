#include "encoder/lemmas/ordered_accesses.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

constexpr unsigned kMaxDoubts = 2;  // a model costs much more than a refutation

}  // namespace

Lineups::Lineups(Relations& relations) : relations_(relations), program_(relations.program) {
  if (!relations.options.uses(Reduction::Locks) || (program_.turns.empty() && program_.successions.empty())) return;
  const auto is_plain_write = [&](NodeId access) {
    return program_[access].may_write() && !program_[access].is_atomic();
  };
  for (CohortId id = 0; id < relations.cohorts.size() && doubts_ < kMaxDoubts; ++id) {
    const Cohort& cohort = relations.cohorts[id];
    if (std::ranges::count_if(cohort.accesses, is_plain_write) < 2) continue;
    const std::vector<Station> line = stations(cohort);
    const auto is_gap = [&](const Station& earlier, const Station& later) { return !always_follows(earlier, later); };
    if (std::ranges::adjacent_find(line, is_gap) != line.end()) continue;
    in_line_.insert(id);
    relations.formula.count("lineups");
    if (relations.communication().is_alone(id)) pass_values_on(cohort);
  }
}

std::vector<Lineups::Station> Lineups::stations(const Cohort& cohort) {
  Terms& terms = relations_.terms;
  const Segments& segments = relations_.happens_before(program_[cohort.accesses[0]].space).segments();
  std::vector<Station> found;
  for (const NodeId access : cohort.accesses) {
    const Term guard = program_[access].guard;
    if (found.empty() || segments.run(access) != segments.run(found.back().last))
      found.push_back({access, access, guard});
    found.back().last = access;
    found.back().is_visited = terms.either(found.back().is_visited, guard);
  }
  return found;
}

// In every execution that has the later one. The axioms that the formula lacks so far can only make the answer no.
bool Lineups::always_follows(const Station& earlier, const Station& later) {
  Terms& terms = relations_.terms;
  const Space space = program_[earlier.last].space;
  const Term apart = relations_.static_order.before(earlier.last, later.first, space)
                         ? kFalse
                         : relations_.happens_before(space).separable(earlier.last, later.first, 0);
  return std::ranges::all_of(std::array{terms.both(earlier.is_visited, apart), !earlier.is_visited}, [&](Term breach) {
    const Term question = terms.both(later.is_visited, breach);
    if (refuted_.contains(question)) return true;
    if (relations_.formula.refutes(question)) return refuted_.insert(question).second;
    ++doubts_;
    return false;
  });
}

void Lineups::pass_values_on(const Cohort& cohort) {
  Terms& terms = relations_.terms;
  Term held = program_.initial.at(cohort.object).read(terms, cohort.extent);
  for (const NodeId access : cohort.accesses) {
    const Node& node = program_[access];
    if (node.loaded.exists()) relations_.formula.add({!node.guard, terms.equal(node.loaded, held)});
    if (!node.may_write()) continue;
    if (!node.stored.exists()) return;
    held = terms.select(node.writes, node.stored, held);
  }
}

}  // namespace gpubmc::encoder
