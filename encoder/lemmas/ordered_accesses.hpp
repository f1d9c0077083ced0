// Part of the reduction `locks`. Once symmetry or tickets have had their say, threads often pass a lock on in the order
// of their ids. If the solver shows that each one's accesses to a location follow those of the one before, they all
// stand in a line: none of them race, and each read takes the last write before it. That is n questions in place of n².
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

class Lineups {
 public:
  // Tells the formula the values of the reads that are in line.
  explicit Lineups(Relations& relations);

  // Whether `hb` orders any two accesses of the cohort.
  bool is_in_line(CohortId cohort) const { return in_line_.contains(cohort); }

 private:
  // Consecutive accesses of a cohort that share their edges of `hb`.
  struct Station {
    NodeId first{};
    NodeId last{};
    Term is_visited;
  };

  std::vector<Station> stations(const Cohort& cohort);
  bool always_follows(const Station& earlier, const Station& later);
  void pass_values_on(const Cohort& cohort);

  Relations& relations_;
  const Program& program_;
  std::set<CohortId> in_line_;
  std::set<Term> refuted_;
  unsigned doubts_ = 0;
};

}  // namespace gpubmc::encoder
