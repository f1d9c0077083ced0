#include "scan/host_path.hpp"

#include <algorithm>
#include <utility>

namespace gpubmc::scan {
namespace {

// The way not taken makes no launch.
bool is_check(const Branch& branch) { return branch.other_fails || (!branch.other_launches && !branch.is_in_library); }

}  // namespace

HostPath host_path(const Sample& sample, const Inputs& inputs, const Freedom& is_open) {
  const Terms& terms = sample.trace->terms;
  const std::span<const Branch> branches = std::span(sample.trace->branches).first(sample.launch().branches);
  std::vector<std::set<InputId>> tested;
  for (const Branch& branch : branches) {
    std::set<InputId>& own = tested.emplace_back(terms.inputs_of({0, branch.condition}));
    std::erase_if(own, [&](InputId input) {
      return branch.is_limit || inputs[input].kind != Input::Kind::Integer || inputs[input].describes_machine;
    });
  }
  // The inputs that stay at their sample's values, and with them each that shares a branch with one.
  const std::set<InputId> shown = inputs_shown(sample);
  std::set<InputId> held = sample.trace->indices;
  held.insert(shown.begin(), shown.end());
  std::erase_if(held, is_open);
  const auto is_held = [&](InputId input) { return held.contains(input) || inputs[input].is_lost; };
  const auto can_follow = [&](InputId input) { return !shown.contains(input) && !is_held(input); };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t at = 0; at < branches.size(); ++at) {
      if (is_check(branches[at]) && std::ranges::none_of(tested[at], is_held)) continue;
      for (const InputId input : tested[at]) has_grown |= can_follow(input) && held.insert(input).second;
    }
  }
  HostPath path;
  for (size_t at = 0; at < branches.size(); ++at) {
    if (branches[at].is_limit) continue;
    (std::ranges::any_of(tested[at], can_follow) ? path.left_out : path.kept)
        .push_back({branches[at].condition, branches[at].holds});
  }
  return path;
}

}  // namespace gpubmc::scan
