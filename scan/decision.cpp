#include "scan/decision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <numeric>
#include <utility>

#include "scan/doubts.hpp"
#include "scan/other_sizes.hpp"
#include "scan/ranges.hpp"
#include "scan/selection.hpp"
#include "scan/unfollowed.hpp"
#include "scan/unreached.hpp"

namespace gpubmc::scan {
namespace {

using report::ScanVerdict;

// Parts of a kernel's time.
constexpr double kShareOfFirst = 0.6;
constexpr double kShareOfLarge = 0.2;
constexpr double kShareOfOther = 0.15;
constexpr double kShareOfRanges = 0.05;
constexpr double kShareOfFurther = 0.4;
constexpr size_t kFirstInstances = 8;
constexpr size_t kMostLaunches = 24;
constexpr size_t kThoroughLaunches = 3;
constexpr unsigned kMostRounds = 3;

class Decision {
 public:
  Decision(const frontend::CompiledFile& file, size_t kernel, const std::string& path, const Checker& check,
           const Effort& effort)
      : file_(file),
        number_(kernel),
        kernel_(file.kernels()[kernel]),
        effort_(effort),
        sampler_(file.launcher(kernel)),
        trials_(file, kernel, path, sampler_, check, effort.seconds),
        preconditions_(trials_, sampler_),
        result_{{kernel_.name, kernel_.file, kernel_.line}} {}

  report::KernelResult run() {
    if (kernel_.instances.empty()) {
      result_.reason =
          "it is a template that could not be instantiated, since nothing here uses it; name an instance with `check "
          "--kernel`";
      return std::move(result_);
    }
    const auto stubs = static_cast<size_t>(
        std::ranges::count_if(kernel_.instances, [](const auto& one) { return one.is_named_by_host; }));
    const std::vector<Sample> found =
        sampler_.discover(std::min({stubs, kFirstInstances, size_t{effort_.instances}}),
                          size_t{4} * effort_.instances + 16, file_.launch_sites(number_));
    has_outer_launch_ = !found.empty() && !found[0].start.has_callers;
    std::vector<size_t> launched;
    for (const Sample& sample : found) {
      if (std::ranges::count(launched, sample.launch().id.instance) == 0)
        launched.push_back(sample.launch().id.instance);
    }
    const std::vector<size_t> chosen = choose_instances(kernel_, launched, effort_.instances);
    const auto rest = chosen.begin() + static_cast<ptrdiff_t>(std::min(chosen.size(), kFirstInstances));
    examine_launches(order_launches(found, {chosen.begin(), rest}), true);
    examine_launches(order_launches(found, {rest, chosen.end()}), false);
    if (!undecided_) examine_implied_launches(launched);
    examine_launches(further_launches(found, chosen), false);
    examine_displaced();
    examine_unfollowed(found);
    try_other_variables();
    return conclude();
  }

 private:
  bool is_over() const { return violation_ || trials_.seconds_left() <= 0; }

  void note(std::string text) {
    if (std::ranges::count(result_.notes, text) == 0) result_.notes.push_back(std::move(text));
  }

  // Launches beyond the first ones get a part of the time, and no other sizes.
  bool has_time_for_more() const { return !is_over() && !undecided_ && !trials_.has_used(kShareOfFurther); }

  void examine_launches(const std::vector<Sample>& launches, bool are_first) {
    std::vector<Trial> passed;
    size_t begun = 0;
    for (; begun < launches.size() && (are_first && begun < kMostLaunches ? !is_over() : has_time_for_more());
         ++begun) {
      const std::optional<Sample> sample = sampler_.vary(launches[begun], {});
      if (!sample)
        note(fmt::format("a launch at {} could not be made again, and is not checked", launches[begun].launch().where));
      if (!sample || is_not_compiled(*sample)) continue;
      Sized sized = choose_sizes(sampler_, *sample);
      if (!index_buffers(sized.sample).empty()) sized.sample = sampler_.with_contents(sized.sample);
      if (is_displaced(*sample, sized.sample)) displaced_.push_back(*sample);
      if (only_overlaps(sized.sample)) continue;
      const std::optional<Trial> proof = examine(sized);
      if (!proof || !are_first) continue;
      if (passed.empty()) try_other_sizes(*proof, true);
      passed.push_back(*proof);
    }
    for (size_t at = 1; at < passed.size() && !is_over() && !undecided_; ++at)
      try_other_sizes(passed[at], at < kThoroughLaunches);
    unchecked_launches_ += launches.size() - begun;
  }

  // Rows that overlap have a condition of their own, which excuses no missing barrier.
  bool only_overlaps(const Sample& sample) {
    const auto is_zero = [&](InputId stride) { return sampler_.value(sample, stride) == 0; };
    return checked_.contains(sample.launch().id.instance) &&
           std::ranges::any_of(roles_in(sample, sampler_.inputs()).written_strides, is_zero) &&
           !lacks_barrier(trials_.settle(sample, kShareOfOther));
  }

  // As when the host is given nothing to do. The roles are those in `sized`, where the kernel has work.
  bool has_empty_extent(const Sample& sample, const Sample& sized) const {
    const Roles roles = roles_in(sized, sampler_.inputs());
    const auto is_empty = [&](InputId input) {
      const auto role = sized.probe().roles.find(input);
      return sampler_.value(sample, input) == 0 && role != sized.probe().roles.end() &&
             (role->second & (kDivides | kPlacesRead | kPlacesWrite)) != 0;
    };
    return std::ranges::any_of(roles.sizes, is_empty) || std::ranges::any_of(roles.written_strides, is_empty);
  }

  bool is_displaced(const Sample& found, const Sample& sized) const {
    return shape_of(sized) != shape_of(found) && !has_empty_extent(found, sized) &&
           !roles_in(found, sampler_.inputs()).rests_on_lost_values;
  }

  // The choice of sizes may take the host another way, to other constants. The launch that was found must not be lost.
  void examine_displaced() {
    std::vector<Sample> launches = std::exchange(displaced_, {});
    std::erase_if(launches, [&](const Sample& sample) { return proved_shapes_.contains(shape_of(sample)); });
    for (Sample& sample : launches) sample.keeps_shape = true;
    examine_launches(launches, false);
  }

  void examine_unfollowed(const std::vector<Sample>& found) {
    if (violation_ || undecided_) return;
    Unfollowed rest(trials_, kShareOfOther);
    rest.examine(found, proofs_, file_.launch_sites(number_));
    for (const Trial& trial : rest.passed) keep(trial);
    if (const std::optional<Trial>& trial = rest.lacking_barrier) {
      leave_undecided(*trial, report::headline(trial->run.report.findings[0]) +
                                  "; but it is not known whether a long loop of the host gives it those arguments");
    }
  }

  // A check starts each variable at its initial value, which other code may have changed.
  void try_other_variables() {
    if (violation_ || undecided_) return;
    const std::vector<std::string> variables = file_.variables_set_elsewhere(number_);
    if (variables.empty()) return;
    std::vector<report::CheckRun> runs;
    for (const report::CheckRun& proof : result_.runs) {
      std::vector<std::string> options(proof.arguments.begin() + 1, proof.arguments.end());
      for (const std::string& name : variables) options.insert(options.end(), {"--unknown", name});
      report::CheckRun& run = runs.emplace_back(trials_.run(std::move(options), kShareOfOther));
      run.launch = proof.launch;
      run.origin = proof.origin;
      if (run.report.verdict == Verdict::Verified) continue;
      return trials_.add(
          {fmt::format("`{}` {} at the launch, though other code writes {}", fmt::join(variables, "`, `"),
                       variables.size() == 1 ? "has its initial value" : "have their initial values",
                       variables.size() == 1 ? "it" : "them"),
           run.report.verdict == Verdict::Violation ? std::optional(run) : std::nullopt});
    }
    result_.runs = std::move(runs);
  }

  void examine_implied_launches(const std::vector<size_t>& launched) {
    if (!file_.host_failure().empty()) note("the host's side does not compile: " + file_.host_failure());
    std::vector<size_t> all(kernel_.instances.size());
    std::iota(all.begin(), all.end(), 0);
    if (!checked_.empty())
      std::erase_if(all, [&](size_t instance) { return std::ranges::count(launched, instance) != 0; });
    has_real_launch_ = !checked_.empty();
    for (const size_t instance : choose_instances(kernel_, all, effort_.instances - checked_.size())) {
      if (checked_.empty() ? is_over() : !has_time_for_more()) break;
      const std::vector<Sample> blocks = launches_implied(sampler_, instance, kernel_.instances[instance]);
      if (blocks.empty() || is_not_compiled(blocks[0])) continue;
      other_blocks_.assign(blocks.begin() + 1, blocks.end());
      if (const std::optional<Trial> proof = examine(choose_sizes(sampler_, blocks[0]))) {
        if (checked_.size() <= kFirstInstances && !has_real_launch_) try_other_sizes(*proof, checked_.size() == 1);
      }
    }
  }

  bool is_not_compiled(const Sample& sample) {
    if (!sample.probe().always_traps || (sample.has_host() && kernel_.instances.size() == 1)) return false;
    note("an instance that does nothing but trap on this architecture is not checked");
    traps_ = true;
    return true;
  }

  void keep(const Trial& trial) {
    const LaunchId& id = trial.sample.launch().id;
    checked_.insert(id.instance);
    proofs_.try_emplace(id, trial);
    proved_shapes_.insert(shape_of(trial.sample));
    if (std::ranges::count(result_.runs, trial.run.arguments, &report::CheckRun::arguments) == 0)
      result_.runs.push_back(trial.run);
  }

  bool is_real_race(const Sample& sample) {
    const bool can_be_small = sample.cost() < kLargeLaunch || !roles_in(sample, sampler_.inputs()).sizes.empty();
    const std::optional<Trial> found = can_be_small ? trials_.search_schedule(sample) : std::nullopt;
    if (found && !is_guess(*found) && index_buffers(sample).empty() &&
        !roles_in(sample, sampler_.inputs()).rests_on_lost_values)
      violation_ = found;
    return violation_.has_value();
  }

  // Gives the proof of the main sample, if there is one.
  std::optional<Trial> examine(const Sized& sized) {
    if (is_real_race(sized.sample)) return std::nullopt;
    const bool may_shrink = !sized.sample.launch().launcher_arguments.empty();
    const bool is_large = may_shrink && sized.sample.cost() > kLargeLaunch;
    const bool is_first = result_.runs.empty() && !undecided_;
    const Trial own = trials_.settle(sized.sample, is_large   ? kShareOfLarge
                                                   : is_first ? kShareOfFirst
                                                              : 2 * kShareOfOther);
    Trial trial = own.verdict() == Verdict::Inconclusive && may_shrink ? smaller(own).value_or(own) : own;
    if (violation_) return std::nullopt;
    if (trial.fails()) trial = rescue(trial);
    if (trial.passes() && trial.sample.start.usual != sized.sample.start.usual) trial = own;
    if (!trial.passes()) {
      give_up(trial);
      return std::nullopt;
    }
    keep(trial);
    for (const Sample& variant : sized.variants) {
      if (violation_) break;
      Trial other = trials_.settle(variant, kShareOfOther);
      if (other.fails()) other = rescue(other);
      other.passes() ? keep(other) : give_up(other);
    }
    return trial;
  }

  // A smaller launch may show a finding, but its proof is none of the launch that the program makes.
  std::optional<Trial> smaller(const Trial& large) {
    const Launch& launch = large.sample.launch();
    const std::optional<Sample> sample =
        sampler_.first_from({launch.launcher, launch.launcher_name, 0, launch.launcher_arguments}, launch.id.instance);
    if (!sample) return std::nullopt;
    const Sample shrunk = choose_sizes(sampler_, *sample, true).sample;
    if (shrunk.cost() >= large.sample.cost()) return std::nullopt;
    if (is_real_race(shrunk)) return violation_;
    const Trial trial = trials_.settle(shrunk, 2 * kShareOfOther);
    if (trial.passes()) note(trial.run.launch + ", which is smaller, is verified");
    return trial.fails() ? std::optional(trial) : std::nullopt;
  }

  // The sizes were the scan's own choice, so others are tried before a finding is believed.
  Trial rescue(const Trial& failed) {
    lacks_other_sizes_ = false;
    if (is_guess(failed)) return failed;
    const bool has_open_block = !failed.sample.has_host() && !other_blocks_.empty();
    if (lacks_barrier(failed) &&
        !(has_open_block ? trials_.is_misfit(failed, kShareOfOther) : failed.sample.probe().fault.has_value()))
      return failed;
    for (const Sample& block : failed.sample.has_host() ? std::vector<Sample>() : other_blocks_) {
      if (is_over() || block.probe().fault) continue;
      Trial other = trials_.settle(choose_sizes(sampler_, block).sample, kShareOfOther);
      if (!other.passes()) continue;
      const auto [x, y, z] = other.sample.launch().block;
      trials_.add({fmt::format("a block is {} x {} x {} threads", x.bits, y.bits, z.bits), failed.run});
      return other;
    }

    for (const Sample& sample : alternatives_to(sampler_, failed.sample)) {
      Trial other = trials_.settle(sample, kShareOfOther);
      // A race that outlasts the invalid access is the finding to show.
      if (races_with_read(other) && !sample.probe().fault && (lacks_barrier(other) || !races_with_read(failed)))
        return other;
      lacks_other_sizes_ |= other.verdict() == Verdict::Inconclusive;
      if (!other.passes()) continue;
      const std::optional<Trial> unexplained = preconditions_.separate(other, failed);
      return unexplained.value_or(other);
    }
    return failed;
  }

  void try_other_sizes(const Trial& proof, bool is_thorough) {
    preconditions_.try_overlapping_rows(proof);
    for (const Extreme extreme : {Extreme::Ragged, Extreme::Small, Extreme::Large}) {
      for (unsigned round = 0; round < kMostRounds && !is_over() && (is_thorough || extreme == Extreme::Ragged);
           ++round) {
        const std::optional<Sample> sample = extreme_of(sampler_, proof.sample, extreme, preconditions_);
        if (!sample || !goes_on_after(proof, trials_.settle(*sample, kShareOfOther))) break;
      }
    }
    for (unsigned round = 0; round < kMostRounds && is_thorough && !is_over() && tries_ranges_; ++round) {
      if (!try_ranges(proof, false)) break;
    }
    if (is_thorough && !is_over() && tries_ranges_) try_ranges(proof, true);
  }

  // True if the trial has led to a condition.
  bool goes_on_after(const Trial& proof, const Trial& trial) {
    if (trial.passes()) keep(trial);
    if (trial.verdict() == Verdict::Error && !is_huge_by_choice(trial)) {
      give_up(trial);
    } else if (!trial.passes() && !trial.fails()) {
      note(fmt::format("{} is not decided: {}", trial.run.launch, trial.run.report.reason));
    }
    if (!trial.fails()) return false;
    lacks_other_sizes_ = false;

    const std::optional<Trial> unexplained = preconditions_.separate(proof, trial);
    if (unexplained) give_up(*unexplained);
    return !unexplained;
  }

  bool try_ranges(const Trial& proof, bool is_beyond_32_bits) {
    std::optional<RangedLaunch> ranged =
        widen(proof.sample, trials_, preconditions_, sampler_.inputs(), is_beyond_32_bits);
    for (const InputId size : roles_in(proof.sample, sampler_.inputs()).sizes) {
      if (proof.sample.trace->indices.contains(size))
        note(fmt::format("`{}` has no range, since the host indexes its memory with it", sampler_.inputs()[size].name));
    }
    if (!ranged) return false;
    ranged->options.insert(ranged->options.end(), {"--engine", "summary"});
    report::CheckRun run = trials_.run(ranged->options, kShareOfRanges);
    run.launch = ranged->description;
    run.origin = proof.run.origin;
    if (run.report.verdict == Verdict::Verified &&
        std::ranges::count(result_.runs, run.arguments, &report::CheckRun::arguments) == 0)
      result_.runs.insert(result_.runs.begin(), run);
    tries_ranges_ = run.report.verdict == Verdict::Verified || run.report.verdict == Verdict::Violation;
    if (!tries_ranges_ && !is_beyond_32_bits)
      note(fmt::format("only samples are checked of {}: {}", run.launch, run.report.reason));
    if (run.report.verdict != Verdict::Violation) return false;
    Assignment changes;
    for (const auto& [name, text] : run.report.findings[0].inputs) {
      uint64_t value = 0;
      const auto input = ranged->inputs.find(name);
      if (input != ranged->inputs.end() &&
          std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc())
        changes[input->second] = value;
    }
    const std::optional<Sample> sample = sampler_.vary(proof.sample, changes);
    const size_t known = trials_.conditions().size();
    const std::optional<Trial> trial =
        sample && !is_beyond_32_bits ? std::optional(trials_.settle(*sample, kShareOfOther)) : std::nullopt;
    if (trial && (trial->fails() || trials_.conditions().size() > known))
      return goes_on_after(proof, *trial) || trial->passes();
    const Trial whole{proof.sample, run};
    if (lacks_barrier(whole) && (sample ? trial && trial->passes() : ranged->may_exceed_host)) {
      leave_undecided(whole, report::headline(run.report.findings[0]) +
                                 "; but it is not known whether the host can make that launch");
    } else if (lacks_barrier(whole)) {
      give_up(whole);
    } else if (is_beyond_32_bits) {
      trials_.add(
          {fmt::format("no index overflows, as one does for a large `{}`", ranged->inputs.begin()->first), run});
    } else {
      require_named_sizes(run);
    }
    return false;
  }

  // The outermost functions have led to other launches, and not to this one.
  bool is_guess(const Trial& trial) const {
    if (trial.sample.has_host()) return trial.sample.start.has_callers && has_outer_launch_;
    return has_real_launch_ &&
           (!lacks_barrier(trial) || kernel_.instances[trial.sample.launch().id.instance].is_named_by_host);
  }

  // At sizes that the scan has chosen, and not the program.
  bool is_huge_by_choice(const Trial& trial) const {
    return trial.sample.cost() > kLargeLaunch && !roles_in(trial.sample, sampler_.inputs()).sizes.empty();
  }

  // For a trial that did not pass. No finding ends in a mere note, unless its launch is only a guess.
  void give_up(const Trial& trial) {
    if (is_guess(trial) && (!lacks_barrier(trial) || trials_.is_misfit(trial, kShareOfOther)))
      return note(fmt::format("{} is not verified, but the program may never make it", trial.run.launch));
    if (!trial.fails()) return leave_undecided(trial, fmt::format("{}: {}", trial.run.launch, trial.run.report.reason));
    const std::optional<std::string> doubt =
        is_guess(trial) ? "no caller was seen to make that launch"
                        : doubt_about(trial, sampler_.inputs(), lacks_other_sizes_ || trials_.seconds_left() <= 0);
    if (!doubt) {
      violation_ = trial;
    } else if (!result_.runs.empty() && is_huge_by_choice(trial)) {
      require_named_sizes(trial.run);
    } else {
      leave_undecided(trial, fmt::format("{}; but {}", report::headline(trial.run.report.findings[0]), *doubt));
    }
  }

  void leave_undecided(const Trial& trial, std::string reason) {
    if (undecided_) return;
    undecided_ = trial;
    result_.reason = std::move(reason);
  }

  void require_named_sizes(const report::CheckRun& failed) {
    trials_.add({"the sizes are like those of the launches that are named", failed, "sizes"});
  }

  report::KernelResult conclude() {
    if (violation_ || undecided_) {
      const Trial& worst = violation_ ? *violation_ : *undecided_;
      result_.verdict = violation_                          ? ScanVerdict::Violation
                        : worst.verdict() == Verdict::Error ? ScanVerdict::Error
                                                            : ScanVerdict::Inconclusive;
      if (violation_) result_.reason.clear();
      result_.runs = {worst.run};
    } else if (result_.runs.empty()) {
      result_.reason =
          traps_ ? "it only traps on this architecture; try --arch sm_90a" : "no launch of it could be made";
    } else {
      result_.verdict = trials_.conditions().empty() ? ScanVerdict::Verified : ScanVerdict::Conditional;
      for (const auto& [text, counterexample, subject] : trials_.conditions()) {
        result_.conditions.push_back(text);
        if (counterexample) result_.counterexamples.push_back(*counterexample);
      }
      if (unchecked_launches_ > 0)
        note(fmt::format("{} more of its launches are not checked, for lack of time (--timeout)", unchecked_launches_));
      if (sampler_.is_cut_short()) note("the host code has more paths than were searched for launches");
      if (checked_.size() < kernel_.instances.size())
        note(fmt::format("{} of its {} instances are checked{}", checked_.size(), kernel_.instances.size(),
                         checked_.size() == effort_.instances ? " (--instances)" : ""));
      if (const std::optional<std::string> lines = describe_unreached(result_)) note(*lines);
    }
    return std::move(result_);
  }

  const frontend::CompiledFile& file_;
  size_t number_;  // of the kernel
  const frontend::SourceKernel& kernel_;
  const Effort& effort_;
  Sampler sampler_;
  Trials trials_;
  Preconditions preconditions_;
  report::KernelResult result_;
  std::set<size_t> checked_;  // instances
  std::map<LaunchId, Trial> proofs_;
  std::set<std::vector<uint64_t>> proved_shapes_;
  std::vector<Sample> displaced_;
  std::vector<Sample> other_blocks_;
  std::optional<Trial> violation_;
  std::optional<Trial> undecided_;
  bool has_outer_launch_ = false;
  bool lacks_other_sizes_ = false;  // for the finding that was last tried at them
  bool has_real_launch_ = false;
  size_t unchecked_launches_ = 0;
  bool traps_ = false;
  bool tries_ranges_ = true;
};

}  // namespace

report::KernelResult decide(const frontend::CompiledFile& file, size_t kernel, const std::string& path,
                            const Checker& check, const Effort& effort) {
  return Decision(file, kernel, path, check, effort).run();
}

}  // namespace gpubmc::scan
