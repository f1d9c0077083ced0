#include "solver/dpor/findings.hpp"

#include <algorithm>

#include "solver/dpor/witness.hpp"

namespace gpubmc::dpor {

Confirmation Findings::confirm(const Graph& graph, const CandidateFinding& candidate, std::span<const Index> events) {
  const Setup& setup = graph.setup();
  const SourceMap& source = setup.code.source;
  const auto is_alike = [&](const Finding& finding) { return finding.kind == candidate.kind; };
  const std::scoped_lock lock(mutex_);
  const FindingKey claimed = finding_key(source, candidate.kind, candidate.first, candidate.second);
  Options options = setup.options;
  if (setup.observed != nullptr) {
    // A list of final states says only which kinds of finding occur, so one of each is enough.
    if (std::ranges::any_of(found_, [&](const auto& entry) { return is_alike(entry.second); }))
      return Confirmation::Found;
    options.all_findings = false;
    options.kinds = {};
    options.kinds.add(candidate.kind);
  } else if (options.all_findings) {
    if (found_.contains(claimed)) return Confirmation::Found;
  } else if (!found_.empty()) {
    return Confirmation::Found;
  }
  const Replay replayed = replay(setup.code, options, *setup.budget, witness_of(graph, events));
  for (const Finding& finding : replayed.findings) {
    const FindingKey key = finding_key(source, finding);
    if (found_.empty()) first_ = key;
    found_.try_emplace(key, finding);
  }
  if (options.all_findings ? found_.contains(claimed) : !replayed.findings.empty()) return Confirmation::Found;
  return replayed.gave_up ? Confirmation::GaveUp : Confirmation::Absent;
}

bool Findings::empty() const {
  const std::scoped_lock lock(mutex_);
  return found_.empty();
}

std::vector<Finding> Findings::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Finding> findings;
  for (const auto& [key, finding] : found_) findings.insert(key == first_ ? findings.begin() : findings.end(), finding);
  return findings;
}

}  // namespace gpubmc::dpor
