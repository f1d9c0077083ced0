// The races that the unroller could not rule out: two accesses are executed, conflict, and `hb` orders them neither
// way. They come in batches that grow, since a program can have a quadratic number of them and the first is often real.
#pragma once

#include <set>

#include "core/ir/scope_summary.hpp"
#include "encoder/lemmas/ordered_accesses.hpp"
#include "encoder/queries/agent_order.hpp"

namespace gpubmc::encoder {

// The races of non-coherent loads with writes of their launch that `hb` may put first; see must_precede.
std::vector<Goal> stale_loads(Relations& relations);

class Races {
 public:
  Races(Relations& relations, const OrderedAccesses& ordered, AgentOrder& agents);

  // Whether a data race between two sites is known already.
  using IsKnown = std::function<bool(SiteId, SiteId)>;

  // Empty after the last.
  std::vector<Goal> next_batch(const IsKnown& is_known);

 private:
  // Stands for the accesses of one class that have the same guards, scopes and edges of `hb`, and so race with the same
  // others. `second` is one from another run, if there is any, so that they can also be paired with each other.
  struct Representative {
    NodeId first{};
    NodeId second = kNone<NodeId>;
  };

  struct AtomicSummary {
    ScopeSummary scopes;
    uint8_t size = 0;  // of the first
  };

  bool scope_covers_all(NodeId access) const;
  const std::vector<Representative>& representatives(AddressClassId address_class);
  void pair_up(const Representative& one, const Representative& other, std::vector<Goal>& batch);
  void pair_with_all(const Representative& own, std::span<const Representative> others, const IsKnown& is_known,
                     std::vector<Goal>& batch);
  const Instruction* instruction_of(const Representative& one) const { return program_[one.first].instruction; }

  Relations& relations_;
  const OrderedAccesses& ordered_;
  AgentOrder& agents_;
  const Program& program_;
  const bool is_asynchronous_ = program_.has_asynchronous_nodes();
  std::map<ObjectId, AtomicSummary> atomic_summary_;
  std::vector<std::vector<Representative>> representatives_;  // by class; empty until asked for
  std::set<std::tuple<FindingKind, Term, SiteId, SiteId>> asked_;
  AddressClassId next_class_ = 0;
  size_t next_representative_ = 0;
  size_t batch_size_;
};

}  // namespace gpubmc::encoder
