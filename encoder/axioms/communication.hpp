// `rf` and `co` together, and when each part of them joins the formula.
//
// That the order of a location is transitive, and that no write lies between a read and its source, takes a cubic
// number of clauses. Small locations get them all at once, as all do under Encoding::Eager. Large ones get those that a
// model breaks. Holding a clause back only admits more models, so it can never make a proof wrong.
#pragma once

#include "encoder/axioms/reads_from.hpp"

namespace gpubmc::encoder {

// The executed accesses of a model that are connected by overlapping there, in the order of their location.
using History = std::vector<NodeId>;

class Communication {
 public:
  explicit Communication(EncodingContext& encoding);

  // Sources are held back too, in a large location none of whose reads can synchronise. False if none were left.
  bool choose_all_sources();
  // If the model breaks clauses that were held back, those are added instead and there is no answer.
  std::optional<std::vector<History>> histories(Valuation& model);

  const Locations locations;
  CoherenceOrder order;
  ReadsFrom reads_from;

 private:
  struct Progress {
    bool has_sources = false;
    bool is_complete = false;  // it has all its cubic clauses
    uint64_t clauses_needed = 0;
  };

  bool is_small(const Location& location) const;
  void choose_sources(size_t location);
  void complete(size_t location);

  EncodingContext& encoding_;
  std::vector<Progress> progress_;  // by location
};

}  // namespace gpubmc::encoder
