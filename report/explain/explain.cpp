// Puts together the explanation of each finding: the part for its kind, then the inputs, the trace and its edges.
#include "report/explain/explain.hpp"

#include <utility>

namespace gpubmc::report {
namespace {

Explanation explain_kind(const Narrator& narrator, const Options& options, const Axioms& axioms, const Finding& finding,
                         const CausalPath& path) {
  switch (finding.kind) {
    case FindingKind::DataRace:
    case FindingKind::ScopeRace: return explain_race(narrator, options, axioms, finding, path);
    case FindingKind::BarrierDivergence: return explain_divergence(narrator, finding);
    case FindingKind::Assertion: return explain_assertion(narrator, finding);
    case FindingKind::Hang: return explain_hang(narrator, finding);
    case FindingKind::InvalidAccess: break;
  }
  return finding.lapse == Lapse::None ? explain_invalid_access(narrator, finding) : explain_lapse(narrator, finding);
}

}  // namespace

std::vector<Explanation> explain(const Code& code, const Options& options, const std::vector<Finding>& findings) {
  std::vector<Explanation> explanations;
  // Findings often share an execution, and its relations are costly to build.
  const Execution* related = nullptr;
  std::optional<Axioms> axioms;
  for (const Finding& finding : findings) {
    const Execution& execution = *finding.execution;
    if (std::exchange(related, &execution) != &execution) axioms.emplace(execution);
    CausalPath path;
    if (finding.kind == FindingKind::DataRace)
      path = causal_path(code, execution, *axioms, finding.events[0], finding.events[1]);
    Narrator narrator(code, execution);
    if (is_race(finding.kind)) narrator.tell_apart(finding.events[0], finding.events[1]);
    Explanation& explanation = explanations.emplace_back(explain_kind(narrator, options, *axioms, finding, path));
    explanation.kind = finding.kind;
    if (code.is_strict && code.variants > 1)
      explanation.hints.emplace_back(
          "under --strict-async `elect.sync` may pick any lane; by default it picks the lowest");
    add_inputs(explanation, narrator, finding);
    std::vector<EventId> stale;
    if (finding.events.empty()) stale = add_stale_read(explanation, narrator, *axioms, finding.threads[0]);
    const std::vector<EventId> traced = add_trace(explanation, narrator, finding, path, stale);
    explanation.links = links_between(finding, *axioms, traced, narrator);
  }
  return explanations;
}

}  // namespace gpubmc::report
