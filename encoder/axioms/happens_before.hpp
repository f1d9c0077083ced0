// hb = (po ∪ (sw ∩ incl) ∪ barrier ∪ launch ∪ join)⁺, for one address space.
//
// The closure is not encoded exactly. Every use of `hb` is negative: a larger `hb` only removes races and executions.
// So it is enough to speak of sets of vertices that are closed under its steps. The solver cannot leave anything out of
// such a set, and gains nothing by adding to it.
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

  HappensBefore(EncodingContext& encoding, const Synchronisation& synchronisation, Space space);

  const Segments& segments() const { return segments_; }
  Future future(std::span<const Seed> seeds) const;
  Future future(NodeId node) const { return future(std::array{Seed{node}}); }
  // Can hold exactly when `a` does not happen before `b`, which is not later in its run: some closed set has the one
  // and not the other. All questions share two such sets, so that the races of a program cost two copies of its graph.
  Term separable(NodeId a, NodeId b, size_t which_set);
  // The same for `hb` by way of a proxy fence. Only in a program with asynchronous nodes, where each node is a vertex.
  Term unfenced(NodeId a, NodeId b, size_t which_set);

 private:
  void close(const std::vector<Term>& holds) const;
  const std::vector<Term>& closed_set(std::vector<Term>& holds);

  Formula& formula_;
  const Program& program_;
  Space space_;
  Segments segments_;  // the relays are added to its graph
  std::array<std::vector<Term>, 2> cuts_;
  std::array<std::vector<Term>, 2> fenced_;
};

}  // namespace gpubmc::encoder
