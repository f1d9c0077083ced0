// `rf` and `co`. The accesses to a byte, reads included, are in one total order: its writes are `co`, and a read takes
// its value from the last write before it. A read-modify-write has one place in it, which is atomicity.
//
// The reduction `footprints`: memory that no access observes needs no order, since any will do.
//
// That the order is transitive, and that no write lies between a read and its source, takes a cubic number of clauses.
// Small locations get them all at once. Large ones get those that a model breaks.
#pragma once

#include "encoder/formula/acyclic.hpp"
#include "encoder/program/address_classes.hpp"

namespace gpubmc::encoder {

// Cohorts that are connected by overlapping.
struct Location {
  std::vector<CohortId> cohorts;
  std::vector<NodeId> accesses;
  bool is_spelt_out = false;
  bool has_sources = false;
  uint64_t lemmas = 0;
};

struct Source {
  NodeId write = kNone<NodeId>;  // none: the initial value
  Term chosen;
};

// Bytes of a read that every write covers wholly or not at all.
struct Piece {
  Extent extent;
  std::vector<Source> sources;
};

class Communication {
 public:
  Communication(const Program& program, const Options& options, const Cohorts& cohorts, StaticOrder& static_order,
                Formula& formula);

  const std::vector<Location>& locations() const { return locations_; }
  bool is_ordered(NodeId access) const { return !neighbours_[cohorts_.of(access)].empty(); }
  // The other accesses that may overlap one that is ordered.
  std::vector<NodeId> rivals(NodeId access) const;
  const std::vector<Piece>& pieces(NodeId read) const;
  // The writes whose release sequences reach a read if they are inclusive with it: those that it can take whole, or
  // for an update of a counter all that come before.
  std::vector<Source> heard_from(NodeId read);

  // The sources of plain reads and of a counter's updates are held back too. False if there were none left.
  bool choose_all_sources();

  // Meaningful when both are executed and overlap.
  Term before(NodeId a, NodeId b);
  Term overlap(NodeId a, NodeId b);
  Term same_extent(NodeId a, NodeId b);
  // When `hb` between the two must agree with their order. Two reads of different extents are free.
  Term are_bound(NodeId a, NodeId b);
  // A step of `rf`, `co` or `rb`, or of their compositions on one byte.
  std::array<Term, 5> communicates(NodeId a, NodeId b);
  // Whether it is ordered and overlaps no other.
  bool is_alone(CohortId cohort) const { return neighbours_[cohort].size() == 1; }
  // The value left when all accesses are over.
  Term final_value(const InitialContents& initial, const Extent& extent);

  // The executed accesses of a model, in chains that overlap, each in its order. If the model breaks a clause that was
  // held back, those are added instead and there is no answer.
  std::optional<std::vector<std::vector<NodeId>>> histories(Valuation& model);

 private:
  struct Turn {
    uint32_t turns = 0;
    uint32_t rank = 0;
    bool is_by_then = false;
    bool is_from_then = false;
  };
  struct Ticket {
    const Counter* counter = nullptr;
    Term position;
    bool all_inclusive = false;
  };

  // communication.cpp
  void add_location(CohortId seed);
  std::vector<Source> whole_sources(NodeId read);
  std::optional<bool> known_order(NodeId a, NodeId b);
  std::vector<NodeId> candidates(NodeId read, bool& can_be_initial);
  bool is_small(const Location& location) const;
  void choose_sources(Location& location);
  void choose_sources(NodeId read);
  void keep_updates_apart(const Location& location);
  Term covers(NodeId write, const Extent& piece);

  // communication_shortcuts.cpp
  void take_turns();
  std::optional<bool> order_by_turns(NodeId a, NodeId b) const;
  void follow_successions();
  void note_tickets();
  Term follows_in_count(NodeId write, NodeId read);
  bool is_summarised(NodeId read) const;
  void climb();
  void follow_wave(const Counter& counter);
  void count_tickets();

  // communication_order.cpp
  void spell_out(Location& location);
  void extend_known_steps(const Location& location);
  void forbid_cycle(std::span<const NodeId> cycle);
  void forbid_between(NodeId read, const Piece& piece, const Source& source, NodeId other);
  std::optional<bool> modelled_order(Valuation& model, NodeId a, NodeId b);
  bool sort_history(Valuation& model, std::vector<NodeId>& history);
  void check_sources(Valuation& model, const std::vector<NodeId>& history);

  const Program& program_;
  const Options& options_;
  const Cohorts& cohorts_;
  StaticOrder& static_order_;
  Formula& formula_;
  Terms& terms_;
  std::vector<Location> locations_;
  std::vector<std::vector<CohortId>> neighbours_;  // by cohort; empty unless it is ordered
  std::unordered_map<uint64_t, Term> inversions_;  // by pair: the later node comes first
  std::unordered_map<NodeId, std::vector<Piece>> pieces_;
  std::unordered_map<NodeId, Turn> turn_of_;
  std::unordered_map<NodeId, Ticket> tickets_;
};

}  // namespace gpubmc::encoder
