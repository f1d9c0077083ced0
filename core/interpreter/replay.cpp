#include "core/interpreter/replay.hpp"

#include <algorithm>
#include <set>

#include "core/interpreter/ptx_judge.hpp"
#include "core/interpreter/scheduler.hpp"
#include "core/model/final_states.hpp"

namespace gpubmc {
namespace {

// No race ends before `second`, so the prefix is minimal if the partner lies in the prefix of `second` already, and
// otherwise with the earliest partner.
Finding minimal_race(const Execution& execution, const Axioms& axioms, const Options& options, EventId second) {
  const Relation& hb = axioms.happens_before(execution[second].space);
  const EventSet ordered = hb.closure(hb.only(second), Direction::Backward);
  const EventSet prefix = axioms.causality().closure(hb.only(second), Direction::Backward);
  std::optional<Finding> best;
  for (uint32_t at = 0; at < index(second); ++at) {
    const bool is_stale = must_precede(execution, execution[second], execution.events[at]);
    const auto kind = is_stale ? FindingKind::DataRace : conflict(execution.events[at], execution[second]);
    if (!kind || (ordered[at] && !is_stale) || !options.kinds.has(*kind)) continue;
    if (!best || prefix[at]) best = Finding{*kind, {make_id<EventId>(at), second}};
  }
  if (!best) throw std::logic_error("the race detector and the axioms disagree");
  return *best;
}

std::vector<Finding> confirmed_suspects(const Recorder& recorder, const Axioms& axioms, const Options& options) {
  auto suspects = recorder.detector().suspects();
  std::ranges::stable_partition(suspects, [](const auto& suspect) { return is_race(suspect.kind); });
  std::vector<Finding> findings;
  const bool is_asynchronous = recorder.share()->is_asynchronous;
  // The detector's `xb` follows no `rf` of plain accesses, which matters only once those race.
  const bool is_exact = !is_asynchronous || (options.kinds.has(FindingKind::DataRace) && !options.all_findings);
  if (recorder.detector().saw_race() && !is_asynchronous)
    findings.push_back(minimal_race(*recorder.share(), axioms, options, suspects[0].second));
  for (const auto& [kind, first, second] : suspects) {
    if (!findings.empty() && !options.all_findings) break;
    const Lapse lapse = first == second ? axioms.lapse(first) : Lapse::None;
    const bool holds = is_race(kind) ? axioms.race(first, second) == kind
                                     : lapse != Lapse::None || axioms.use_after_free(first, second);
    if (!holds && is_exact) throw std::logic_error("the race detector and the axioms disagree");
    if (holds) findings.push_back({.kind = kind, .events = {first, second}, .lapse = lapse});
  }
  return findings;
}

}  // namespace

Replay replay(const Code& code, const Options& options, const Budget& budget, const Witness& witness) {
  Scheduler scheduler(code, options, budget, witness);
  scheduler.run();
  Replay result{.execution = scheduler.recorder().share()};
  std::vector<Finding> endings = final_state_findings(code, options, *result.execution);
  // A run without steps is an interleaving, so with nothing to show there is nothing to judge.
  if (witness.steps.empty() && endings.empty() && scheduler.recorder().detector().suspects().empty()) return result;
  std::vector<Finding> findings;
  if (options.rules().seq_cst_fences_synchronise) {
    const auto is_checked = [&](const Finding& finding) { return options.kinds.has(finding.kind); };
    findings = judge_under_ptx(scheduler, witness, options, budget, std::ranges::any_of(endings, is_checked), result);
  } else {
    const Axioms axioms(*result.execution);
    result.violated = axioms.first_violated(options.model);
    if (!result.violated) findings = confirmed_suspects(scheduler.recorder(), axioms, options);
  }
  if (result.violated) return result;
  std::ranges::move(endings, std::back_inserter(findings));
  std::set<FindingKey> seen;
  for (Finding& finding : findings) {
    finding.execution = result.execution;
    if (!options.kinds.has(finding.kind) || !seen.insert(finding_key(code.source, finding)).second) continue;
    result.findings.push_back(std::move(finding));
    if (!options.all_findings) break;
  }
  return result;
}

}  // namespace gpubmc
