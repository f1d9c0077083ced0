#include "scan/preconditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace gpubmc::scan {
namespace {

constexpr double kShare = 0.15;
constexpr size_t kMostPartners = 3;
constexpr unsigned kMostBisections = 6;

uint64_t lowest_bit(uint64_t value) { return value & -value; }

}  // namespace

Domain Preconditions::domain_of(InputId input) const {
  const auto known = domains_.find(input);
  return known != domains_.end() ? known->second : Domain{};
}

std::optional<Trial> Preconditions::with(const Trial& passed, const Assignment& changes) {
  const std::optional<Sample> sample = sampler_.vary(passed.sample, changes);
  if (!sample) return std::nullopt;
  const bool changes_stride = std::ranges::any_of(roles_in(*sample, sampler_.inputs()).written_strides,
                                                  [&](InputId stride) { return changes.contains(stride); });
  Trial trial = trials_.settle(changes_stride ? *sample : separate_rows(sampler_, *sample), kShare);
  if (!inexcusable_ && lacks_barrier(trial) && !trials_.is_misfit(trial, kShare)) inexcusable_ = trial;
  return trial;
}

bool Preconditions::passes(const Trial& passed, const Assignment& changes) {
  const std::optional<Trial> trial = with(passed, changes);
  return trial && trial->passes();
}

// Whether the condition would make whole blocks of a size that the kernel tests. That test is there for the last
// block, so an access beyond the end shows that the test is wrong.
bool Preconditions::is_guarded(const Trial& failed, InputId input, uint64_t multiple) const {
  const Launch& launch = failed.sample.launch();
  const auto role = failed.sample.probe().roles.find(input);
  const report::Explanation& finding = failed.run.report.findings[0];
  if (role == failed.sample.probe().roles.end() || role->second != kSteers ||
      finding.kind != FindingKind::InvalidAccess)
    return false;
  return std::ranges::any_of(std::array{0, 1, 2}, [&](size_t axis) {
    return launch.block[axis].bits == multiple &&
           failed.sample.trace->terms.inputs_of(launch.grid[axis]).contains(input);
  });
}

bool Preconditions::find_multiple(const Trial& passed, InputId input, const Trial& failed) {
  const uint64_t good = sampler_.value(passed.sample, input);
  const uint64_t bad = sampler_.value(failed.sample, input);
  Domain& domain = domains_[input];
  if (good == 0 || bad == 0 || (bad > good && std::has_single_bit(bad))) return false;
  const auto require_power_of_two = [&] {
    domain.is_power_of_two = true;
    trials_.add({fmt::format("`{}` is a power of two", name(passed, input)), failed.run});
    return true;
  };
  // The step that is known to fail, and the least that may pass.
  uint64_t low = std::min(lowest_bit(bad), lowest_bit(good));
  uint64_t high = lowest_bit(good);
  if (low < high && passes(passed, {{input, good + low}})) return false;
  if (low == high || !passes(passed, {{input, good + high}})) {
    if (std::has_single_bit(bad) || !std::has_single_bit(good) || !passes(passed, {{input, std::bit_ceil(bad)}}))
      return false;
    return require_power_of_two();
  }
  while (high > 2 * low) {
    const uint64_t middle = uint64_t{1} << (std::countr_zero(low) + std::countr_zero(high)) / 2;
    (passes(passed, {{input, good + middle}}) ? high : low) = middle;
  }
  // Twice a power of two says nothing of its other multiples.
  if (high == good && !passes(passed, {{input, 3 * good}})) return require_power_of_two();
  if (is_guarded(failed, input, high)) inexcusable_ = failed;
  domain.multiple = std::max(domain.multiple, high);
  trials_.add(
      {fmt::format("`{} % {} == 0`", name(passed, input), domain.multiple), failed.run, name(passed, input) + " %"});
  return true;
}

bool Preconditions::find_relation(const Trial& passed, InputId input, const Trial& failed) {
  const uint64_t good = sampler_.value(passed.sample, input);
  const uint64_t bad = sampler_.value(failed.sample, input);
  std::vector<InputId> partners = roles_in(passed.sample, sampler_.inputs()).sizes;
  std::erase_if(partners, [&](InputId other) {
    const uint64_t value = sampler_.value(passed.sample, other);
    return other == input || (bad > good ? value < good || value >= bad : value > good || value <= bad);
  });
  partners.resize(std::min(partners.size(), kMostPartners));
  for (const InputId other : partners) {
    if (!passes(passed, {{input, bad}, {other, bad}})) continue;
    (bad > good ? domains_[input].ceiling : domains_[input].floor) = other;
    const auto [larger, smaller] = bad > good ? std::pair(other, input) : std::pair(input, other);
    const bool is_equal = domains_[smaller].floor == larger || domains_[larger].ceiling == smaller;
    const auto [first, second] = std::minmax(input, other);
    trials_.add({fmt::format("`{} {} {}`", name(passed, larger), is_equal ? "==" : ">=", name(passed, smaller)),
                 failed.run, name(passed, first) + " and " + name(passed, second)});
    return true;
  }
  return false;
}

// Whether a test of the host's own keeps larger values from this launch. Its author has then said which are meant.
bool Preconditions::host_bounds(const Sample& sample, InputId input) {
  const Launch& launch = sample.launch();
  Constraints constraints(sample.trace->terms, sampler_.inputs());
  Assignment huge = sample.assignment;
  huge[input] = uint64_t{1} << 20;
  const bool is_diverted = !sampler_.vary(sample, huge, Probing::None);
  return std::ranges::any_of(std::span(sample.trace->branches).first(launch.branches), [&](const Branch& branch) {
    const std::array kept{Constraint{branch.condition, branch.holds}};
    return !branch.is_limit && (branch.other_fails || !branch.other_launches || is_diverted) &&
           sample.trace->terms.inputs_of({0, branch.condition}) == std::set{input} &&
           !constraints.repair(kept, huge, [](InputId) { return false; });
  });
}

bool Preconditions::find_bound(const Trial& passed, InputId input, const Trial& failed) {
  uint64_t good = sampler_.value(passed.sample, input);
  uint64_t bad = sampler_.value(failed.sample, input);
  if (bad > good && host_bounds(failed.sample, input)) return false;
  report::CheckRun nearest = failed.run;
  for (unsigned round = 0; round < kMostBisections; ++round) {
    const auto [low, high] = std::minmax(good, bad);
    const uint64_t middle = uint64_t{1} << (std::bit_width(low) + std::bit_width(high - 1) - 1) / 2;
    if (middle <= low || middle >= high) break;
    const std::optional<Trial> trial = with(passed, {{input, middle}});
    if (trial && !trial->passes() && !trial->fails()) break;
    if (trial && trial->fails()) nearest = trial->run;
    (trial && trial->passes() ? good : bad) = middle;
  }
  (bad > good ? domains_[input].most : domains_[input].least) = good;
  const bool overflows = bad > good && good * passed.sample.launch().block_threads() >= uint64_t{1} << 24;
  trials_.add({fmt::format("`{} {} {}`{}", name(passed, input), bad > good ? "<=" : ">=", good,
                           overflows ? ", so that no index overflows" : ""),
               nearest, name(passed, input) + (bad > good ? " <=" : " >=")});
  return true;
}

std::optional<Trial> Preconditions::separate(const Trial& passed, const Trial& failed) {
  if (lacks_barrier(failed) && !trials_.is_misfit(failed, kShare)) return failed;
  inexcusable_.reset();
  std::vector<InputId> changed = roles_in(failed.sample, sampler_.inputs()).sizes;
  std::erase_if(changed, [&](InputId input) {
    return sampler_.value(passed.sample, input) == sampler_.value(failed.sample, input);
  });
  bool is_explained = false;
  for (const InputId input : changed) {
    const std::optional<Trial> alone =
        changed.size() == 1 ? failed : with(passed, {{input, sampler_.value(failed.sample, input)}});
    if (!alone || !alone->fails()) continue;
    const bool is_found = !inexcusable_ && (find_multiple(passed, input, *alone) ||
                                            find_relation(passed, input, *alone) || find_bound(passed, input, *alone));
    if (inexcusable_) return inexcusable_;
    if (!is_found) return alone;
    is_explained = true;
  }
  if (inexcusable_ || (!is_explained && changed.empty())) return inexcusable_.value_or(failed);
  if (!is_explained) trials_.add({"the sizes fit each other, as in " + passed.run.launch, failed.run, "sizes"});
  return std::nullopt;
}

void Preconditions::try_overlapping_rows(const Trial& passed) {
  const Roles roles = roles_in(passed.sample, sampler_.inputs());
  const auto is_new = [&](InputId stride) {
    return tried_strides_.insert(argument_with(stride, passed.sample)).second;
  };
  if (std::ranges::count_if(roles.written_strides, is_new) == 0) return;
  const auto check_with = [&](const Assignment& changes) -> std::optional<Trial> {
    const std::optional<Sample> sample =
        sampler_.vary(passed.sample, changes, Probing::Few, [](InputId) { return false; });
    return sample ? std::optional(trials_.check(*sample, kShare)) : std::nullopt;
  };
  Assignment zeros;
  std::vector<std::string> names;
  for (const InputId stride : roles.written_strides) {
    if (!sampler_.vary(passed.sample, {{stride, 0}}, Probing::None, [](InputId) { return false; })) continue;
    zeros[stride] = 0;
    names.push_back(argument_with(stride, passed.sample));
  }
  const std::optional<Trial> overlapping = zeros.empty() ? std::nullopt : check_with(zeros);
  if (!overlapping || !overlapping->fails()) return;
  std::vector<InputId> widths =
      zeros.size() == 1 && names[0] == name(passed, zeros.begin()->first) ? roles.sizes : std::vector<InputId>();
  std::ranges::stable_sort(widths, {}, [&](InputId size) { return ~sampler_.value(passed.sample, size); });
  widths.resize(std::min<size_t>(widths.size(), 2));
  for (const InputId width : widths) {
    const InputId stride = zeros.begin()->first;
    const uint64_t value = sampler_.value(passed.sample, width);
    const std::optional<Trial> narrow = check_with({{stride, value / 2}});
    const std::optional<Trial> tight = narrow && narrow->fails() ? check_with({{stride, value}}) : std::nullopt;
    if (!tight || !tight->passes()) continue;
    domains_[stride].floor = width;
    return trials_.add({fmt::format("`{} >= {}`", names[0], name(passed, width)), narrow->run});
  }
  for (const std::string& name : names) {
    if (std::ranges::count(needed_strides_, name) == 0) needed_strides_.push_back(name);
  }
  trials_.add({fmt::format("`{}` {} large enough that rows do not overlap", fmt::join(needed_strides_, "`, `"),
                           needed_strides_.size() == 1 ? "is" : "are"),
               overlapping->run, "strides"});
}

}  // namespace gpubmc::scan
