// `rf`. An executed read chooses a source, with a Boolean for each candidate. The source is executed, overlaps the
// read, comes before it in the order of their location with no other write between them, and has the value that is
// read. Where `co` is partial, partial_coherence.hpp speaks of the order.
#pragma once

#include "encoder/axioms/coherence_order.hpp"

namespace gpubmc::encoder {

struct Source {
  NodeId write = kNone<NodeId>;  // none: the initial value
  Term chosen;
};

// Bytes of a read that every write covers wholly or not at all. Each piece has a source of its own.
struct Piece {
  Extent extent;
  std::vector<Source> sources;
};

class ReadsFrom {
 public:
  ReadsFrom(EncodingContext& encoding, const Locations& locations, CoherenceOrder& order)
      : encoding_(encoding), locations_(locations), order_(order) {}

  // States all of the above, but that no write lies between the read and a write that it takes.
  void choose_sources(NodeId read);
  // States that too: for one source and one other write, or for all.
  void forbid_between(NodeId read, const Piece& piece, const Source& source, NodeId other);
  void forbid_all_between(NodeId read);

  // Empty until its sources have been chosen.
  const std::vector<Piece>& pieces(NodeId read) const;
  // The writes whose release sequences reach the read if they are inclusive with it: those that it can take whole.
  std::vector<Source> release_sources(NodeId read);

 private:
  std::vector<NodeId> candidates(NodeId read);

  EncodingContext& encoding_;
  const Locations& locations_;
  CoherenceOrder& order_;
  const Program& program_ = encoding_.program;
  Terms& terms_ = encoding_.terms;
  Formula& formula_ = encoding_.formula;
  std::unordered_map<NodeId, std::vector<Piece>> pieces_;
};

}  // namespace gpubmc::encoder
