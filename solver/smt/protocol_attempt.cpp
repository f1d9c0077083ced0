#include "solver/smt/protocol_attempt.hpp"

namespace gpubmc::smt {
namespace {

constexpr std::chrono::seconds kLongestHeadStart{3};

}  // namespace

void ProtocolAttempt::start(std::shared_ptr<Registry> registry, const encoder::Refinements& refinements) {
  if (proof_.valid()) return;
  const std::future<void> may_go_on = solver_may_go_on_.get_future();
  proof_ = std::async(std::launch::async, [this, registry = std::move(registry), refinements] {
    const auto let_solver_go_on = [this] { std::call_once(once_, [this] { solver_may_go_on_.set_value(); }); };
    std::optional<Evidence> proof;
    try {
      const Options& options = own_.options;
      const bool goes_past_races = options.model != Model::AcyclicPtx && options.goes_past_races();
      proof =
          protocol::prove(code_, own_, *registry, refinements, let_solver_go_on, goes_past_races ? &races_ : nullptr);
    } catch (...) {
      let_solver_go_on();
      throw;
    }
    if (proof) solver_budget_.cancel();
    let_solver_go_on();
    return proof;
  });
  may_go_on.wait_for(kLongestHeadStart);
  solver_budget_.check();
}

std::set<FindingKey> ProtocolAttempt::open_races() const {
  std::set<FindingKey> keys;
  if (!own_.options.kinds.has(FindingKind::DataRace)) return keys;
  for (const auto& [one, other] : races_) keys.insert(finding_key(code_.source, FindingKind::DataRace, one, other));
  return keys;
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
