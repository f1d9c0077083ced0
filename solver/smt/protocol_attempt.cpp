#include "solver/smt/protocol_attempt.hpp"

namespace gpubmc::smt {

void ProtocolAttempt::start(std::shared_ptr<Registry> registry, const encoder::Refinements& refinements) {
  if (proof_.valid()) return;
  const std::future<void> may_go_on = solver_may_go_on_.get_future();
  proof_ = std::async(std::launch::async, [this, registry = std::move(registry), refinements] {
    const auto let_solver_go_on = [this] { std::call_once(once_, [this] { solver_may_go_on_.set_value(); }); };
    std::optional<Evidence> proof;
    try {
      proof = protocol::prove(code_, own_, *registry, refinements, let_solver_go_on);
    } catch (...) {
      let_solver_go_on();
      throw;
    }
    if (proof) solver_budget_.cancel();
    let_solver_go_on();
    return proof;
  });
  may_go_on.wait();
  solver_budget_.check();
}

std::optional<Evidence> ProtocolAttempt::finish(bool is_settled, Stats& stats) {
  if (!proof_.valid()) return std::nullopt;
  if (is_settled) own_budget_.cancel();
  std::optional<Evidence> proof = proof_.get();
  if (proof && !is_settled) {
    merge(stats, own_.stats);
    return proof;
  }
  const std::string protocols(name(Reduction::Protocols));
  stats.seconds["protocol"] += own_.stats.seconds["protocol"];
  stats.reductions[protocols] =
      proof ? ReductionStats{.obstacles = {"the solver was quicker"}} : own_.stats.reductions[protocols];
  return std::nullopt;
}

}  // namespace gpubmc::smt
