#include "core/execution/verdict.hpp"

#include <algorithm>

namespace gpubmc {

void unite(Reached& reached, const Reached& more) {
  reached.resize(std::max(reached.size(), more.size()));
  for (size_t at = 0; at < more.size(); ++at) {
    if (more[at]) reached[at] = true;
  }
}

Result verdict_from(Evidence evidence, const Options& options, std::string engine) {
  Result result{.findings = std::move(evidence.findings), .engine = std::move(engine)};
  const std::optional<std::string>& gap = evidence.error ? evidence.error : evidence.gap;
  if (!result.findings.empty()) {
    result.verdict = Verdict::Violation;
    std::ranges::stable_partition(result.findings, [](const Finding& finding) { return is_race(finding.kind); });
    if (gap && options.all_findings) {
      result.reason = *gap;
      result.notes.push_back("there may be more findings: " + *gap);
    }
  } else if (gap) {
    if (evidence.error) result.verdict = Verdict::Error;
    result.reason = *gap;
  } else if (!evidence.meets_assumptions) {
    result.reason = "an assumption fails in every execution, so nothing was checked to its end";
  } else if (evidence.stopped_by.has(FindingKind::InvalidAccess)) {
    result.reason =
        "an invalid access can stop a thread, and what follows it was not checked; add invalid-access to --check to "
        "see it";
  } else if (evidence.stops_all) {
    result.reason =
        "a kind that was not checked for stops every thread of a launch, so nothing was checked to its end; leave out "
        "--check to see it";
  } else {
    result.verdict.verdict_ = Verdict::Verified;
    result.concessions = evidence.concessions;
    result.reached = std::move(evidence.reached);
  }
  for (const FindingKind kind : kFindingKinds) {
    if (!evidence.stopped_by.has(kind)) continue;
    result.notes.push_back("a thread can be stopped by " + std::string(name(kind)) +
                           ", which was not checked for; what it would do next was not explored");
  }
  return result;
}

}  // namespace gpubmc
