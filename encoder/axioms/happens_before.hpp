// hb = (po ∪ (sw ∩ incl) ∪ barrier ∪ launch ∪ join)⁺, for one address space.
//
// No use of `hb` gains from its being larger, so it is enough to speak of sets of vertices that are closed under its
// steps: the solver may add to such a set, but cannot leave anything out.
#pragma once

#include "encoder/axioms/synchronises_with.hpp"

namespace gpubmc::encoder {

struct Seed {
  NodeId node{};
  Term guard = kTrue;
};

class HappensBefore {
 public:
  // Holds what some seeds happen before, and the seeds themselves.
  class Future {
   public:
    Term operator[](NodeId node) const;
    // The same, less what seeds in the node's own run say.
    Term entering(NodeId node) const;

   private:
    friend HappensBefore;
    const HappensBefore* relation_ = nullptr;
    std::vector<Term> holds_;                          // by vertex
    std::unordered_multimap<uint32_t, Seed> in_runs_;  // the seeds, by run
  };

  HappensBefore(const Program& program, const Options& options, const Synchronisation& synchronisation, Space space,
                Formula& formula);

  const Segments& segments() const { return segments_; }
  Future future(std::span<const Seed> seeds) const;
  Future future(NodeId node) const { return future(std::array{Seed{node}}); }
  // Can hold exactly when `a` does not happen before `b`, which is in another run: some closed set has the one and not
  // the other. All questions share two such sets, so that the races of a program cost two copies of its graph.
  Term separable(NodeId a, NodeId b, size_t which_set);

 private:
  void close(const std::vector<Term>& holds) const;

  Formula& formula_;
  Segments segments_;  // its graph goes on with the relays
  std::array<std::vector<Term>, 2> cuts_;
};

}  // namespace gpubmc::encoder
