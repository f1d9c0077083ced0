#include "scan/sizes.hpp"

#include <algorithm>
#include <bit>
#include <deque>

namespace gpubmc::scan {
namespace {

// In instructions of unoptimised IR, of which the unroller does about 100 million a second.
constexpr double kCheapLaunch = 4e6;
constexpr double kAffordableLaunch = 2e8;
constexpr uint64_t kMostSteps = 10'000'000;
constexpr uint64_t kTwoWarps = 64;
constexpr unsigned kMostDoublings = 18;
constexpr size_t kMostVariants = 5;
constexpr uint64_t kAlignedStride = 256;
constexpr uint64_t kSparedIterations = 100;
constexpr uint64_t kCoverageOfAxis = 1000;

bool is_chosen(const Input& input) {
  return input.kind == Input::Kind::Integer && !input.describes_machine && !input.is_lost;
}

std::set<InputId> inputs_of_arguments(const Sample& sample) {
  std::set<InputId> found;
  for (const Argument& argument : sample.launch().arguments) {
    if (argument.kind != Argument::Kind::Float) found.merge(sample.trace->terms.inputs_of(argument.value));
  }
  return found;
}

uint64_t coverage_of(const Sample& sample) {
  const Launch& launch = sample.launch();
  const auto axes = std::ranges::count_if(launch.grid, [](Scalar blocks) { return blocks.bits > 1; });
  return sample.probe().coverage + kCoverageOfAxis * (axes + (launch.block_threads() >= kTwoWarps ? 1 : 0));
}

// Its coverage may be the greater only because its probe got further, past the code that the other was cut short in.
bool skips_long_code(const Sample& sample, const Sample& other) {
  return other.probe().is_cut_short && !std::ranges::includes(sample.probe().reached, other.probe().reached);
}

class Sizer {
 public:
  Sizer(Sampler& sampler, Sample sample)
      : sampler_(sampler),
        inputs_(sampler.inputs()),
        sample_(std::move(sample)),
        last_step_(sampler.steps() + kMostSteps) {}

  void fill_launch() {
    if (sample_.has_host()) flatten_unused_axes();
    const std::set<InputId> of_block = inputs_of(sample_, sample_.launch().block);
    const auto has_two_warps = [](const Launch& launch) { return launch.block_threads() >= kTwoWarps; };
    if (sample_.has_host() && !grow({of_block.begin(), of_block.end()}, has_two_warps))
      grow_one(of_block, {}, has_two_warps);
    for (unsigned axis = 0; axis < 3 && sample_.has_host(); ++axis) {
      grow_one(sample_.trace->terms.inputs_of(sample_.launch().grid[axis]), of_block,
               [&](const Launch& launch) { return launch.grid[axis].bits > 1; });
    }
  }

  // Reverses each branch of the kernel that ends a loop early, or that keeps a thread from some code.
  void cover_kernel() {
    std::set<std::pair<uint64_t, uint64_t>> tried;
    while (has_steps()) {
      const Sample current = sample_;
      // Code comes before iterations, which may use up what a launch may cost.
      std::vector<Branch> branches = current.probe().branches;
      std::ranges::stable_partition(branches,
                                    [&](const Branch& branch) { return !branch.leaves_loop || branch.is_first_test; });
      const auto next = std::ranges::find_if(branches, [&](const Branch& branch) {
        return !branch.other_fails &&
               tried.emplace(branch.site, branch.leaves_loop ? coverage_of(current) : branch.holds).second;
      });
      if (next == branches.end()) break;
      reverse(current, *next);
    }
  }

  void avoid_faults() {
    last_step_ = sampler_.steps() + kMostSteps / 2;
    for (bool has_changed = true; has_changed && sample_.probe().fault;) {
      const std::set<InputId> blamed = *sample_.probe().fault;
      const std::set<InputId> given = inputs_of_arguments(sample_);
      has_changed = std::ranges::any_of(blamed, [&](InputId input) {
        return is_chosen(inputs_[input]) && given.contains(input) && try_round_values(input);
      });
    }
  }

  void shrink(double target) {
    last_step_ = sampler_.steps() + 2 * kMostSteps;
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (const InputId input : roles_in(sample_, inputs_).sizes) {
        const uint64_t value = sampler_.value(sample_, input);
        if (sample_.cost() <= target || !has_steps()) return;
        if (value < (sample_.cost() > kAffordableLaunch ? 2 : 3)) continue;
        const std::optional<Sample> half = sampler_.vary(sample_, {{input, std::bit_floor(value - 1)}});
        // A launch that is too dear may give up an iteration, but no code.
        const uint64_t spared = sample_.cost() > kAffordableLaunch && half &&
                                        std::ranges::includes(half->probe().reached, sample_.probe().reached)
                                    ? kSparedIterations
                                    : 0;
        if (!half || is_worse(*half) || coverage_of(*half) + spared < coverage_of(sample_) ||
            half->cost() > sample_.cost())
          continue;
        if (skips_long_code(*half, sample_)) continue;
        if (spared != 0 && half->probe().repeated_loops < sample_.probe().repeated_loops) continue;
        if (half->launch().block_threads() != sample_.launch().block_threads()) continue;
        sample_ = *half;
        has_changed = true;
      }
    }
  }

  void place_strides() { sample_ = separate_rows(sampler_, sample_); }

  Sized finish() {
    Sized sized{sample_};
    std::set<std::set<uint64_t>> paths{sample_.probe().reached};
    for (const Assignment& changes : variations_) {
      if (sized.variants.size() == kMostVariants) break;
      const std::optional<Sample> variant = sampler_.vary(sample_, changes);
      if (!variant || !paths.insert(variant->probe().reached).second) continue;
      Sizer sizer(sampler_, *variant);
      sizer.fixed_ = changes;
      sizer.last_step_ = sampler_.steps() + kMostSteps / 4;
      sizer.cover_kernel();
      sizer.place_strides();
      sizer.avoid_faults();

      if (!sizer.sample_.probe().fault) sized.variants.push_back(sizer.sample_);
    }
    return sized;
  }

 private:
  using Goal = std::function<bool(const Launch&)>;

  bool has_steps() const { return sampler_.steps() < last_step_; }
  bool is_worse(const Sample& other) const { return other.probe().fault && !sample_.probe().fault; }
  bool is_affordable(const Sample& other) const {
    return other.cost() <= std::max(kAffordableLaunch, 1.2 * sample_.cost());
  }
  // A loop that was not entered may be the kernel's work. So its cost does not count unless it needs more blocks, and
  // neither does the code after it, which a probe that is cut short misses.
  bool is_better(const Sample& other, const Sample& current, const Branch& reversed) const {
    const bool enters_loop = reversed.leaves_loop && !current.probe().reached.contains(reversed.other_block) &&
                             other.probe().reached.contains(reversed.other_block);
    return (enters_loop && other.launch().blocks() <= current.launch().blocks()) ||
           (is_affordable(other) && coverage_of(other) > coverage_of(current) && !skips_long_code(other, current));
  }

  // A caller that passes a whole dim3 leaves those open too.
  void flatten_unused_axes() {
    Assignment changes;
    for (unsigned axis = 1; axis < 3; ++axis) {
      const auto flatten = [&](Scalar size, bool is_used) {
        const InputId input = sample_.trace->terms.plain_input(size);
        if (!is_used && input != kNone<InputId> && inputs_[input].name.ends_with(std::string(".") + "xyz"[axis]))
          changes[input] = 1;
      };
      flatten(sample_.launch().grid[axis], sample_.probe().reads_block_index[axis]);
      flatten(sample_.launch().block[axis], sample_.probe().reads_thread_index[axis]);
    }
    if (!changes.empty()) sample_ = sampler_.vary(sample_, changes).value_or(sample_);
    fixed_.merge(changes);
  }

  bool grow(std::vector<InputId> together, const Goal& goal) {
    std::erase_if(together, [&](InputId input) { return !is_chosen(inputs_[input]) || fixed_.contains(input); });
    if (goal(sample_.launch()) || together.empty()) return true;
    for (unsigned doublings = 1; doublings <= kMostDoublings; ++doublings) {
      Assignment changes;
      for (const InputId input : together)
        changes[input] = std::max<uint64_t>(sampler_.value(sample_, input), 1) << doublings;
      std::optional<Sample> larger = sampler_.vary(sample_, changes, Probing::None);
      larger = larger && goal(larger->launch()) ? sampler_.vary(*larger, {}) : std::nullopt;
      if (larger) {
        sample_ = *larger;
        return true;
      }
    }
    return false;
  }

  void grow_one(const std::set<InputId>& candidates, const std::set<InputId>& last, const Goal& goal) {
    std::vector<InputId> ordered(candidates.begin(), candidates.end());
    std::erase_if(ordered, [&](InputId input) { return !is_chosen(inputs_[input]); });
    std::ranges::stable_partition(ordered, [&](InputId input) { return !last.contains(input); });
    for (const InputId input : ordered) {
      if (grow({input}, goal)) return;
    }
  }

  void reverse(const Sample& current, const Branch& branch) {
    std::set<InputId> given = inputs_of_arguments(current);
    if (current.has_host()) given.merge(inputs_of(current, current.launch().grid));
    const std::set<InputId> of_block = inputs_of(current, current.launch().block);
    const Freedom is_free = [&](InputId input) {
      const Input& described = inputs_[input];
      return given.contains(input) && described.kind != Input::Kind::Float && !fixed_.contains(input) &&
             !of_block.contains(input) && !described.describes_machine && !described.is_lost;
    };
    const bool opens_code = !current.probe().reached.contains(branch.other_block);
    Constraints constraints(current.trace->terms, inputs_);
    for (const Assignment& solved :
         constraints.solve({branch.condition, !branch.holds}, {}, current.assignment, is_free, 3)) {
      Assignment changes;
      std::ranges::copy_if(solved, std::inserter(changes, changes.end()),
                           [&](const auto& entry) { return sampler_.value(current, entry.first) != entry.second; });
      const auto is_mode = [&](const auto& entry) {
        const auto role = current.probe().roles.find(entry.first);
        return inputs_[entry.first].kind != Input::Kind::Integer ||
               (role != current.probe().roles.end() && (role->second & ~(kSteers | kIsTested)) == 0);
      };
      const auto is_flag = [&](const auto& entry) { return inputs_[entry.first].kind != Input::Kind::Integer; };
      const auto is_round = [&](const auto& entry) {
        return inputs_[entry.first].kind != Input::Kind::Integer ||
               (std::has_single_bit(entry.second) && entry.second > sampler_.value(current, entry.first));
      };
      const bool may_replace = std::ranges::all_of(changes, is_round);
      if (const std::optional<Sample> other = may_replace ? sampler_.vary(current, changes) : std::nullopt;
          other && is_better(*other, current, branch)) {
        sample_ = *other;
        if (!std::ranges::all_of(changes, is_flag)) return;
        for (auto& [input, value] : changes) value = sampler_.value(current, input);
        return variations_.push_back(changes);
      }
      // A flag may also skip code, such as a barrier.
      if (branch.leaves_loop || !std::ranges::all_of(changes, is_mode)) continue;
      if (opens_code) return variations_.push_front(changes);
      if (std::ranges::all_of(changes, is_flag)) return variations_.push_back(changes);
    }
  }

  // True if the fault is gone, or has become another.
  bool try_round_values(InputId input) {
    const uint64_t now = std::max<uint64_t>(sampler_.value(sample_, input), 1);
    for (const uint64_t value : {now * 2, now * 4, now * 8, now * 32, now * 64, now / 2, now / 4, now / 16}) {
      if (!has_steps()) break;
      const std::optional<Sample> other = value > 0 ? sampler_.vary(sample_, {{input, value}}) : std::nullopt;
      if (!other || other->cost() > 4 * std::max(kAffordableLaunch, sample_.cost()) ||
          coverage_of(*other) < coverage_of(sample_))
        continue;
      if (other->probe().fault && (other->probe().fault->contains(input) || !mended_.insert(input).second)) continue;
      sample_ = *other;
      return true;
    }
    return false;
  }

  Sampler& sampler_;
  const Inputs& inputs_;
  Sample sample_;
  uint64_t last_step_;
  Assignment fixed_;
  std::set<InputId> mended_;
  std::deque<Assignment> variations_;
};

// How large a stride must be for its steps to pass over all that is written without it. The two probes differ by
// `tried` in that stride, so the lowest bit by which a write moves is its unit.
uint64_t stride_for(const Probe& without, const Probe& with, uint64_t tried) {
  std::map<uint64_t, std::pair<uint64_t, uint64_t>> buffers;  // the highest offset, and the bits of the moves
  for (size_t at = 0; at < std::min(without.writes.size(), with.writes.size()); ++at) {
    auto& [extent, moves] = buffers[object_of(without.writes[at])];
    extent = std::max(extent, std::min<uint64_t>(std::abs(offset_of(without.writes[at])), kFarOffset));
    moves |= with.writes[at] - without.writes[at];
  }
  const bool moves_any = std::ranges::any_of(buffers, [](const auto& buffer) { return buffer.second.second != 0; });
  uint64_t stride = kAlignedStride / 4;
  for (const auto& [object, buffer] : buffers) {
    const auto [extent, moves] = buffer;
    if (moves != 0 || !moves_any)
      stride = std::max(stride, std::bit_ceil(2 * (extent + 16) * tried / (moves != 0 ? moves & -moves : tried)));
  }
  return stride;
}

}  // namespace

Roles roles_in(const Sample& sample, const Inputs& inputs) {
  const Launch& launch = sample.launch();
  const std::set<InputId> of_block = inputs_of(sample, launch.block);
  const std::set<InputId> of_launch = inputs_of_sizes(sample);
  std::set<InputId> given = inputs_of_arguments(sample);
  given.insert(of_launch.begin(), of_launch.end());
  Roles roles;
  for (const InputId input : given) {
    const auto known = sample.probe().roles.find(input);
    const unsigned role = known != sample.probe().roles.end() ? known->second : 0;
    if (role == 0 && !of_launch.contains(input)) continue;
    roles.rests_on_lost_values |= inputs[input].is_lost && inputs[input].kind != Input::Kind::Float;
    if (!is_chosen(inputs[input])) continue;
    if (of_block.contains(input)) roles.block_sizes.push_back(input);
    if (!sample.has_host() && of_launch.contains(input)) continue;
    const auto divides = [&](const Argument& argument) {
      return std::ranges::any_of(sample.trace->terms.cone(argument.value.term), [&](TermId id) {
        const Term& term = sample.trace->terms[id];
        const bool is_division = term.kind == Term::Kind::Operation && (term.op == Op::UDiv || term.op == Op::SDiv);
        return is_division && sample.trace->terms.inputs_of({0, term.operands[1]}).contains(input);
      });
    };
    if (of_launch.contains(input) || (role & (kSteers | kDivides | kPlacesInner)) != 0) {
      roles.sizes.push_back(input);
    } else if (std::ranges::any_of(launch.arguments, divides)) {
      roles.units.push_back(input);
    } else if (role != kIsTested) {
      ((role & kPlacesWrite) != 0 ? roles.written_strides : roles.read_strides).push_back(input);
    }
  }
  return roles;
}

Sample separate_rows(Sampler& sampler, Sample sample, uint64_t margin) {
  const Roles roles = roles_in(sample, sampler.inputs());
  // A stride that the host ties to a size follows that.
  const auto set = [&](const Sample& from, InputId input, uint64_t value, Probing probing) {
    return sampler.vary(from, {{input, value}}, probing, [&](InputId other) {
      return is_chosen(sampler.inputs()[other]) &&
             std::ranges::count(roles.sizes, other) + std::ranges::count(roles.units, other) == 0;
    });
  };
  Sample changed = sample;
  for (const InputId input : roles.read_strides)
    changed = set(changed, input, kAlignedStride, Probing::None).value_or(changed);
  // Those still to be placed are 1 in place of 0, since they may be factors of one product.
  for (const InputId input : roles.written_strides) {
    std::optional<Sample> least;
    for (uint64_t value = 1; !least && value <= kAlignedStride; value *= 4)
      least = set(changed, input, value, Probing::None);
    changed = least.value_or(changed);
  }
  if (roles.read_strides.empty() && roles.written_strides.empty()) return sample;
  changed = sampler.vary(changed, {}, roles.written_strides.empty() ? Probing::Few : Probing::Wide).value_or(sample);
  for (const InputId input : roles.written_strides) {
    const std::optional<Sample> tried =
        set(changed, input, sampler.value(changed, input) + kAlignedStride, Probing::Wide);
    if (!tried) continue;
    const uint64_t stride = stride_for(changed.probe(), tried->probe(), kAlignedStride) * margin;
    changed = set(changed, input, std::min(stride, kLargestStride), Probing::Wide).value_or(*tried);
  }
  return changed;
}

Sized choose_sizes(Sampler& sampler, Sample sample, bool keeps_sizes) {
  Sizer sizer(sampler, std::move(sample));
  if (!keeps_sizes) {
    sizer.fill_launch();
    sizer.cover_kernel();
  }
  sizer.shrink(kCheapLaunch);
  if (!keeps_sizes) {
    sizer.place_strides();
    sizer.avoid_faults();
  }
  return sizer.finish();
}

Sample least_sizes(Sampler& sampler, Sample sample) {
  const uint64_t first_coverage = sample.probe().coverage;
  for (const InputId input : roles_in(sample, sampler.inputs()).sizes) {
    for (uint64_t value = sampler.value(sample, input); value > 1;) {
      value = std::bit_floor(value - 1);
      const std::optional<Sample> smaller = sampler.vary(sample, {{input, value}});
      if (!smaller || smaller->probe().fault ||
          smaller->launch().blocks() < std::min<uint64_t>(sample.launch().blocks(), 2) ||
          smaller->probe().coverage + kSparedIterations / 2 < first_coverage ||
          !std::ranges::includes(smaller->probe().reached, sample.probe().reached))
        break;
      sample = *smaller;
    }
  }
  return sample;
}

std::vector<Sample> launches_implied(Sampler& sampler, size_t number,
                                     const frontend::SourceKernel::Instance& instance) {
  std::optional<Sample> least = sampler.first_from({.instance = number}, number);
  if (!least) return {};
  const auto input_of = [&](Scalar size) { return least->trace->terms.plain_input(size); };
  // A kernel that asks for no index before it looks at its sizes would show none.
  const Sample covering = choose_sizes(sampler, *least).sample;
  const Probe& probe = covering.probe();
  Assignment grid;
  for (unsigned axis = 0; axis < 3; ++axis)
    grid[input_of(least->launch().grid[axis])] = probe.reads_block_index[axis] ? 2 : 1;
  std::vector<Dim3> blocks;
  if (instance.required_block) {
    blocks = {*instance.required_block};
  } else if (probe.reads_thread_index[2]) {
    blocks = {{{4, 4, 4}}, {{8, 8, 4}}, {{32, 2, 2}}, {{8, 8, 8}}, {{32, 1, 1}}};
  } else if (probe.reads_thread_index[1]) {
    blocks = {{{8, 8, 1}},  {{16, 16, 1}}, {{32, 2, 1}},  {{32, 4, 1}},
              {{32, 8, 1}}, {{16, 8, 1}},  {{32, 32, 1}}, {{32, 1, 1}}};
  } else if (probe.reads_thread_index[0]) {
    blocks = {{{64, 1, 1}}, {{128, 1, 1}}, {{256, 1, 1}}, {{32, 1, 1}}, {{512, 1, 1}}, {{1024, 1, 1}}};
    if (instance.launch_bound) blocks.insert(blocks.begin(), {{static_cast<uint32_t>(*instance.launch_bound), 1, 1}});
  } else {
    blocks = {Dim3{}};
  }
  std::vector<Sample> samples;
  for (const Dim3& block : blocks) {
    Assignment changes = grid;
    for (unsigned axis = 0; axis < 3 && !instance.required_block; ++axis)
      changes[input_of(least->launch().block[axis])] = block.extent[axis];
    if (std::optional<Sample> sample = sampler.vary(covering, changes)) samples.push_back(std::move(*sample));
  }
  std::ranges::stable_sort(samples, {}, [&](const Sample& sample) {
    const bool meets_bound = sample.launch().block_threads() == instance.launch_bound;
    return std::tuple(sample.probe().fault.has_value(), !meets_bound, sample.probe().unused_shared_bytes);
  });
  return samples;
}

}  // namespace gpubmc::scan
