// Findings, and the other ways in which an execution can end, as conditions on a model.
#pragma once

#include <set>

#include "core/execution/finding.hpp"
#include "encoder/lemmas/ordered_accesses.hpp"

namespace gpubmc::encoder {

struct Goal {
  FindingKind kind{};
  Term holds;
  std::array<SiteId, 2> sites{kNone<SiteId>, kNone<SiteId>};
  std::array<ThreadId, 2> threads{};
};

// The races that the unroller could not rule out. They come in batches that grow, since a program can have a
// quadratic number of them and the first is often real.
class Races {
 public:
  Races(Relations& relations, const Lineups& lineups);

  // Empty after the last.
  std::vector<Goal> next_batch();

 private:
  // Accesses of a cohort that race with the same others: two of them from different runs, if there are two.
  struct Party {
    NodeId first{};
    NodeId second = kNone<NodeId>;
  };

  bool is_calm(NodeId access) const;
  const std::vector<Party>& parties(CohortId cohort);
  void pair_up(const Party& one, const Party& other, std::vector<Goal>& batch);

  Relations& relations_;
  const Lineups& lineups_;
  const Program& program_;
  // By object: the scope that holds all threads that touch it, and the size of the first atomic access.
  std::map<ObjectId, std::pair<Scope, uint8_t>> habits_;
  std::vector<std::vector<Party>> parties_;  // by cohort; empty until asked for
  std::set<std::tuple<FindingKind, Term, SiteId, SiteId>> asked_;
  CohortId next_cohort_ = 0;
  size_t next_party_ = 0;
  size_t batch_size_;
};

// Of any kind but a race.
std::vector<Goal> goals_of(Relations& relations, FindingKind kind);
// No thread is stopped by an assumption, and none spins that could go on.
Term escapes_assumptions(Relations& relations);
Term all_exit(Relations& relations);

}  // namespace gpubmc::encoder
