#include "scan/other_sizes.hpp"

#include <algorithm>

namespace gpubmc::scan {
namespace {

constexpr double kAffordableLaunch = 2e8;
constexpr uint64_t kLargestSize = 1 << 16;
constexpr size_t kMostAlternatives = 8;

bool is_affordable(const Sample& sample, const Sample& round) {
  return sample.cost() <= std::max(kAffordableLaunch, 4 * round.cost());
}

bool allows(const Domain& domain, uint64_t value, const Sampler& sampler, const Sample& sample) {
  return value % domain.multiple == 0 && value >= domain.least && value <= domain.most &&
         (!domain.is_power_of_two || std::has_single_bit(value)) &&
         (domain.floor == kNone<InputId> || value >= sampler.value(sample, domain.floor)) &&
         (domain.ceiling == kNone<InputId> || value <= sampler.value(sample, domain.ceiling));
}

std::vector<uint64_t> values_near(uint64_t round, Extreme extreme) {
  std::vector<uint64_t> values;
  for (uint64_t step = 1; step <= round; step *= 2) values.push_back(extreme == Extreme::Ragged ? round + step : step);
  if (extreme == Extreme::Small && !values.empty() && values.back() == round) values.pop_back();
  return values;
}

// Only a size that places accesses in a fixed array, or that sizes the block, is worth the time.
std::optional<Sample> large(Sampler& sampler, const Sample& round, const Roles& roles,
                            const Preconditions& preconditions) {
  std::optional<Sample> widest;
  for (const InputId input : roles.sizes) {
    const bool sizes_block = std::ranges::count(roles.block_sizes, input) != 0;
    if (!sizes_block && !round.probe().has_fixed_arrays) continue;
    for (uint64_t value = 2 * sampler.value(round, input); value != 0 && value <= kLargestSize;
         value *= sizes_block ? 2 : 4) {
      if (!allows(preconditions.domain_of(input), value, sampler, round)) break;
      const std::optional<Sample> sample = sampler.vary(round, {{input, value}});
      if (!sample || !is_affordable(*sample, round)) break;
      if (sample->probe().fault && !round.probe().fault) return sample;
      if (sample->launch().block_threads() > (widest ? *widest : round).launch().block_threads()) widest = sample;
    }
  }
  return widest;
}

}  // namespace

std::optional<Sample> extreme_of(Sampler& sampler, const Sample& round, Extreme extreme,
                                 const Preconditions& preconditions) {
  const Roles roles = roles_in(round, sampler.inputs());
  std::optional<Sample> sample = extreme == Extreme::Large ? large(sampler, round, roles, preconditions) : round;
  for (const InputId input : extreme == Extreme::Large ? std::vector<InputId>() : roles.sizes) {
    if (sampler.value(*sample, input) != sampler.value(round, input)) continue;
    for (const uint64_t value : values_near(sampler.value(round, input), extreme)) {
      const bool is_allowed = allows(preconditions.domain_of(input), value, sampler, *sample);
      const std::optional<Sample> next =
          is_allowed ? sampler.vary(*sample, {{input, value}}, Probing::None) : std::nullopt;
      if (!next) continue;
      sample = next;
      break;
    }
  }
  sample = sample && sample->assignment != round.assignment ? sampler.vary(*sample, {}) : std::nullopt;
  return sample ? std::optional(separate_rows(sampler, *sample)) : std::nullopt;
}

std::vector<Sample> alternatives_to(Sampler& sampler, const Sample& failed) {
  const Roles roles = roles_in(failed, sampler.inputs());
  std::vector<Sample> samples;

  std::vector<InputId> sizes = roles.sizes;
  std::erase_if(sizes, [&](InputId input) { return std::ranges::count(roles.block_sizes, input) != 0; });
  const auto value_of = [&](InputId input) { return std::max<uint64_t>(sampler.value(failed, input), 1); };
  std::vector<Assignment> changes(3);
  uint64_t largest = 1;
  for (const InputId input : roles.sizes) largest = std::max(largest, value_of(input));
  for (const InputId input : sizes) {
    changes[0][input] = largest;
    changes[1][input] = std::max<uint64_t>(value_of(input), 32);
    changes[2][input] = 4 * value_of(input);
  }
  for (const InputId input : roles.block_sizes) {
    for (const uint64_t value : {value_of(input) / 2, value_of(input) * 2, value_of(input) * 4})
      changes.push_back({{input, value}});
  }
  std::ranges::stable_sort(sizes, {}, value_of);
  if (!sizes.empty()) changes.push_back({{sizes.back(), std::max<uint64_t>(value_of(sizes.back()) / 8, 1)}});
  for (const InputId input : sizes) changes.push_back({{input, std::max(largest, 8 * value_of(input))}});
  std::set<Assignment> tried{failed.assignment};
  for (const Assignment& change : changes) {
    const auto differs = [&](const auto& entry) { return sampler.value(failed, entry.first) != entry.second; };
    if (samples.size() == kMostAlternatives || std::ranges::none_of(change, differs)) continue;
    const std::optional<Sample> sample = sampler.vary(failed, change);
    if (!sample || sample->cost() > 8 * std::max(kAffordableLaunch, failed.cost()) ||
        !tried.insert(sample->assignment).second)
      continue;
    const bool keeps_blocks = sample->launch().blocks() > 1 || failed.launch().blocks() == 1;
    if (keeps_blocks && 10 * sample->probe().coverage >= 9 * failed.probe().coverage)
      samples.push_back(separate_rows(sampler, *sample));
  }
  return samples;
}

}  // namespace gpubmc::scan
