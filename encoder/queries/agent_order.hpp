// The questions that agents, proxies and clusters add. As with `hb`, every use of `xb` is negative, so they too speak
// of sets that are closed under its steps.
#pragma once

#include "encoder/axioms/relations.hpp"
#include "encoder/queries/goal.hpp"

namespace gpubmc::encoder {

class AgentOrder {
 public:
  explicit AgentOrder(Relations& relations) : relations_(relations) {}

  // Can hold exactly when two overlapping accesses are not in order either way, as Axioms::race has it.
  Term are_unordered(NodeId a, NodeId b);
  // Accesses that may find their block not running.
  std::vector<Goal> lapses();

 private:
  Term is_unordered(NodeId a, NodeId b, size_t direction);
  Term is_not_overwritten(NodeId a, NodeId b, size_t direction);
  const std::vector<Term>& closed_under_xb(size_t which_set);
  Term may_not_execute_before(NodeId a, NodeId b, size_t which_set);

  Relations& relations_;
  const Program& program_ = relations_.program;
  Terms& terms_ = relations_.terms;
  std::optional<std::vector<Link>> reads_from_;
  std::array<std::vector<Term>, 4> sets_;  // for each direction, one from the first access and one away from the second
};

// What a proof by the solver may rest on, since it does not say which concessions it needed.
Concessions possible_concessions(const Program& program);

}  // namespace gpubmc::encoder
