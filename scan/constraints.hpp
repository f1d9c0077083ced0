// Changes a few inputs so that a branch goes the other way. This is a local search, as in fuzzers that solve by
// mutation, and no decision procedure: what is wanted is the nearest round sizes, and a run confirms each answer.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "frontend/concolic/trace.hpp"

namespace gpubmc::scan {

using namespace frontend::concolic;  // NOLINT(*-using-namespace): the scan is written in its terms

struct Constraint {
  TermId condition{};
  bool holds = false;
};

// Whether the search may change the input.
using Freedom = std::function<bool(InputId)>;

bool has_opaque_term(const Terms& terms, TermId root);
std::vector<Constraint> path_of(std::span<const Branch> branches, const std::function<bool(const Branch&)>& is_kept);

class Constraints {
 public:
  Constraints(const Terms& terms, const Inputs& inputs) : terms_(terms), inputs_(inputs) {}

  // Up to `count` assignments that meet the goal and all that is kept, each by way of another input.
  std::vector<Assignment> solve(Constraint goal, std::span<const Constraint> kept, const Assignment& from,
                                const Freedom& is_free, size_t count = 1);
  std::optional<Assignment> repair(std::span<const Constraint> kept, const Assignment& from, const Freedom& is_free);
  // How many terms it has looked at.
  uint64_t work() const { return work_; }

 private:
  struct Cone {
    std::vector<TermId> terms;
    std::vector<InputId> inputs;  // in the order in which to change them
    bool is_opaque = false;
  };

  const Cone& cone_of(TermId term);
  bool meets(Constraint constraint, const Assignment& assignment);
  std::span<const Constraint>::iterator first_broken(std::span<const Constraint> kept, const Assignment& assignment);
  std::vector<uint64_t> values_for(std::span<const Constraint> goals, InputId input, const Assignment& from);
  void invert(TermId id, uint64_t wanted, InputId input, std::vector<uint64_t>& found, unsigned depth);
  std::optional<Assignment> change(InputId input, Constraint goal, std::span<const Constraint> kept, Assignment from,
                                   const Freedom& is_free);

  const Terms& terms_;
  const Inputs& inputs_;
  std::unordered_map<TermId, Cone> cones_;
  std::vector<uint64_t> values_;  // by term, as meets() has left them
  unsigned changes_left_ = 0;
  uint64_t work_ = 0;
  std::optional<Assignment> mend(std::span<const Constraint> kept, const Assignment& from, const Freedom& is_free);
};

}  // namespace gpubmc::scan
