// Tries the reduction `protocols` before the solver, and beside it if that takes long.
#pragma once

#include <future>

#include "solver/protocol/prover.hpp"

namespace gpubmc::smt {

class ProtocolAttempt {
 public:
  ProtocolAttempt(const Code& code, const Context& context)
      : code_(code),
        own_budget_(&context.budget),
        solver_budget_(&context.budget),
        own_{context.options, own_budget_} {}
  ProtocolAttempt(const ProtocolAttempt&) = delete;
  ProtocolAttempt& operator=(const ProtocolAttempt&) = delete;
  ~ProtocolAttempt() { own_budget_.cancel(); }

  // It is spent once there is a proof.
  const Budget& solver_budget() const { return solver_budget_; }
  // Returns when the solver should go on, or should see that its budget is spent. Only the first call does anything.
  void start(std::shared_ptr<Registry> registry, const encoder::Refinements& refinements);
  // The proof, if there is one and the solver has not settled the matter. Adds to the statistics in any case.
  std::optional<Evidence> finish(bool is_settled, Stats& stats);
  // After finish(): the data races that the proof leaves open. There are some only if all findings are wanted.
  std::set<FindingKey> open_races() const;

 private:
  const Code& code_;
  Budget own_budget_;
  Budget solver_budget_;
  Context own_;
  protocol::SitePairs races_;
  std::promise<void> solver_may_go_on_;
  std::once_flag once_;
  std::future<std::optional<Evidence>> proof_;  // last, since its destructor waits
};

}  // namespace gpubmc::smt
