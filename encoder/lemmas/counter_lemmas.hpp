// Part of the reduction `counters`: ties the position that reduce/counters.hpp gave each update to `rf` and `co`, and
// adds the pigeonhole facts about those positions, which a SAT solver takes exponential time to find.
#pragma once

#include "encoder/axioms/reads_from.hpp"

namespace gpubmc::encoder {

class CounterLemmas {
 public:
  CounterLemmas(EncodingContext& encoding, CoherenceOrder& order);

  bool counts(NodeId update) const { return tickets_.contains(update); }
  // An update that reads from another of its counter has the next position, and one that reads any other write has
  // position 0. No term unless the read is an update of a counter.
  Term source_condition(NodeId write, NodeId read);
  // If all updates of a counter are inclusive, its release sequence is `co` itself: an update synchronises with all
  // that come before it, whichever is its source.
  bool is_summarised(NodeId read) const;
  std::vector<Source> summarised_sources(NodeId read);

 private:
  struct Ticket {
    const Counter* counter = nullptr;
    Term position;
    bool all_inclusive = false;
  };

  void note_tickets();
  void follow_previous_phase(const Counter& counter);
  void add_pigeonhole_facts();

  EncodingContext& encoding_;
  CoherenceOrder& order_;
  const Program& program_ = encoding_.program;
  Terms& terms_ = encoding_.terms;
  Formula& formula_ = encoding_.formula;
  std::unordered_map<NodeId, Ticket> tickets_;
};

}  // namespace gpubmc::encoder
