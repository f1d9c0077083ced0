#include "scan/unfollowed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace gpubmc::scan {

void Unfollowed::examine(const std::vector<Sample>& found, const std::map<LaunchId, Trial>& proofs,
                         std::set<std::string> sites) {
  std::map<LaunchId, std::set<std::string>> open;
  bool has_unknown = false;
  for (const Sample& sample : found) {
    sites.erase(sample.launch().where);
    has_unknown |= sample.trace->has_unknown_launches;
    const auto later = sample.trace->later_launches.find(sample.launch().id);
    if (later != sample.trace->later_launches.end())
      open[later->first].insert(later->second.begin(), later->second.end());
  }
  for (const auto& [id, scalars] : open) {
    const auto proof = proofs.find(id);
    has_unknown |= proof == proofs.end();
    if (proof != proofs.end() && !lacking_barrier && !needs_condition_) try_any_values(proof->second, scalars);
  }
  if (has_unknown) require_likeness();
  if (std::ranges::any_of(found, [](const Sample& sample) { return sample.trace->has_unknown_entries; }))
    trials_.add({"the launches that rest on a long table of the host are like those that are named"});
  if (!found.empty() && !sites.empty())
    trials_.add({fmt::format("its launches at {}, which were not reached, are like those that are named",
                             fmt::join(sites, ", "))});
}

void Unfollowed::try_any_values(const Trial& proof, const std::set<std::string>& scalars) {
  std::vector<std::string> options(proof.run.arguments.begin() + 1, proof.run.arguments.end());
  for (const std::string& name : scalars) {
    const auto gives_it = [&](const std::string& option) { return option.starts_with(name + "="); };
    std::ranges::replace_if(options, gives_it, name + "=any");
  }
  Trial trial{proof.sample, trials_.run(std::move(options), share_)};
  trial.run.launch = fmt::format("{}, for any {}", proof.run.launch, fmt::join(scalars, ", "));
  trial.run.origin = proof.run.origin;
  if (trial.passes()) {
    passed.push_back(std::move(trial));
  } else if (lacks_barrier(trial)) {
    lacking_barrier = std::move(trial);
  } else {
    require_likeness(trial.fails() ? std::optional(trial.run) : std::nullopt);
  }
}

void Unfollowed::require_likeness(std::optional<report::CheckRun> failed) {
  if (std::exchange(needs_condition_, true)) return;
  trials_.add({"the launches that rest on a long loop of the host are like those that are named", std::move(failed)});
}

}  // namespace gpubmc::scan
