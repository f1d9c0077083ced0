// Scoped RC11 (Lustig, Sahasrabuddhe and Giroux, ASPLOS 2019, with RC11's no-thin-air) on one execution, written to be
// compared with the formulas in docs/memory-model.md. Every engine's witness is held against this code.
#pragma once

#include <optional>

#include "core/execution/execution.hpp"
#include "core/execution/finding.hpp"
#include "core/execution/memory_model.hpp"
#include "core/model/proxies.hpp"
#include "core/support/relation.hpp"

namespace gpubmc {

enum class Axiom : uint8_t { NoThinAir, Atomicity, Coherence, SeqCst, Interleaving, Agents, ReadsFrom };

constexpr std::string_view name(Axiom axiom) {
  return std::array{
      "no-thin-air", "atomicity", "coherence", "seq_cst", "interleaving", "agents", "reads-from"}[static_cast<size_t>(
      axiom)];
}

// The race that two events would be if `hb` ordered neither way.
std::optional<FindingKind> conflict(const Event& a, const Event& b);

// A non-coherent load may see its location as it was at any time since the launch. So it races with a write of that
// launch, even one of its own thread, unless the load happens before the write.
bool must_precede(const Execution& execution, const Event& load, const Event& write);

// Of an agent's event: the Issue, then for a warp's agent the Arrive of each lane.
const SyncPoint& issue_of(const Execution& execution, const Event& event);
Accessor accessor_of(const Event& access);
// Whether the write of an Update::Phase from that word to this one counts any arrival.
bool is_arrival(uint64_t before, uint64_t after);

class Axioms {
 public:
  explicit Axioms(const Execution& execution);

  // Of a model that has no load buffering; PtxAxioms has the others.
  std::optional<Axiom> first_violated(Model model) const;
  bool happens_before(EventId a, EventId b, Space space) const;
  std::optional<FindingKind> race(EventId a, EventId b) const;
  // Whether `access` touches the object of the event `free` and does not happen before it.
  bool use_after_free(EventId access, EventId free) const;

  // `xb`; and whether a proxy fence lies between two accesses in `hb`.
  bool executes_before(EventId a, EventId b) const;
  bool is_fenced(EventId a, EventId b) const;
  // Whether two conflicting accesses have, from `a` to `b`, what proxies.hpp asks.
  bool is_ordered(EventId a, EventId b) const;
  Lapse lapse(EventId access) const;

  // The steps whose closures are `hb` and no-thin-air's relation. Nodes past the last event are the SyncPoints. In
  // `hb` none leads into an agent: what happens before the SyncPoint of its Start happens before its accesses.
  const Relation& happens_before(Space space) const { return hb_[static_cast<size_t>(space)]; }
  const Relation& causality() const { return causality_; }
  const Relation& eco(Space space) const { return communication_[static_cast<size_t>(space)].eco; }
  bool updates_are_adjacent() const { return updates_are_adjacent_; }
  // Adds a step to `hb`, for a model that has more of them.
  void synchronise(EventId head, EventId tail, Space space) { hb_[static_cast<size_t>(space)].add(head, tail); }

 private:
  // Per space, the steps of `co` and `rb` between neighbours, and `rf`.
  struct Communication {
    Relation co, rb, eco;
  };

  void add_program_order();
  void add_agent_order();
  void add_communication();
  void add_synchronises_with();
  bool coherence(Space space) const;
  // The node that what happens before the event reaches.
  size_t entry(EventId event) const;
  EventSet past_fences(const EventSet& from, Space space) const;
  bool is_overwritten_between(EventId a, EventId b) const;
  Lapse lapse_of_block(EventId access) const;
  Lapse lapse_of_barrier(EventId access) const;
  bool seq_cst() const;
  bool is_interleaving() const;
  void add_psc(Relation& psc, const std::vector<EventId>& sc_events, Space space) const;
  EventSet scb(EventId access, Space space, Direction direction) const;

  const Execution& execution_;
  size_t nodes_;
  Relation po_;
  Relation causality_;
  Relation xb_;            // only in an asynchronous execution
  Relation agents_order_;  // the steps of `co` and `rb` that must agree with it
  std::array<Relation, 2> hb_;
  std::array<Communication, 2> communication_;
  bool updates_are_adjacent_ = true;
};

}  // namespace gpubmc
