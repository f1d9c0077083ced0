// The branches of the host code that a search has yet to reverse, and the inputs of its next run.
#pragma once

#include <array>
#include <deque>

#include "scan/exact_solver.hpp"

namespace gpubmc::scan {

class Frontier {
 public:
  struct Next {
    Assignment assignment;
    uint64_t site = 0;        // of the branch that it reverses
    bool is_further = false;  // that is none of the user's code that has gone only one way
  };

  // What further runs have cost so far, in all searches for one kernel.
  struct Costs {
    uint64_t steps = 0;
    uint64_t work = 0;  // of Constraints
  };

  Frontier(const Inputs& inputs, ExactSolver& solver, Costs& further)
      : inputs_(inputs), solver_(solver), further_(further) {}

  // The first run, or the one that next() has asked for.
  void add(const Assignment& assignment, const std::shared_ptr<const Trace>& trace, bool has_new_launch);
  std::optional<Next> next();
  // Whether a branch has gone only one way, though inputs may exist for the other, or the paths were too many.
  bool has_missed_path() const;

 private:
  using Way = std::pair<uint64_t, bool>;  // a site, and whether its condition holds
  // In the order in which they are tried. A combination reverses a branch that has led to a new launch before.
  enum Kind : uint8_t { kCode, kEntry, kLibrary, kCombination, kIteration, kAnyPath, kKinds };
  struct Reversal {
    Assignment assignment;
    std::shared_ptr<const Trace> trace;
    size_t branch = 0;
  };

  bool can_go_further(Kind kind);
  std::optional<Next> next_of_sweep();
  std::optional<Assignment> solve(const Reversal& reversal, Kind kind);
  void sweep(const Reversal& reversal, InputId input);
  bool is_callers(InputId input) const { return !inputs_[input].is_fact && !inputs_[input].is_lost; }

  const Inputs& inputs_;
  ExactSolver& solver_;
  Costs& further_;
  std::shared_ptr<const Trace> solved_;  // the trace that `constraints_` is of
  std::optional<Constraints> constraints_;
  std::array<std::deque<Reversal>, kKinds> open_;
  std::deque<Next> sweeps_;
  std::set<InputId> swept_;
  std::set<Assignment> tried_;
  std::set<Way> taken_;
  std::set<Way> queued_;
  std::set<Way> wanted_;                           // asked for, and not shown to be impossible
  std::set<std::pair<Way, unsigned>> iterations_;  // taken or queued, by how often the run had met the site before
  std::set<uint64_t> fruitful_sites_;
  std::optional<uint64_t> last_site_;
  unsigned other_paths_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace gpubmc::scan
