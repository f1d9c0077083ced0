#include "scan/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "scan/sizes.hpp"

namespace gpubmc::scan {
namespace {

constexpr unsigned kMostPremisesAtOnce = 4;
constexpr unsigned kMostCures = 14;
constexpr size_t kMostLimits = 3;
constexpr uint64_t kWiderMargin = 4;
constexpr double kCostlyProtocol = 2e6;
constexpr double kShareOfSchedule = 0.4;
constexpr double kLeastSeconds = 0.5;
constexpr double kShareWithUnknownIndices = 0.1;

bool hints_at(const report::Explanation& finding, std::string_view option) {
  const auto names = [&](const std::string& text) { return text.find(option) != std::string::npos; };
  return std::ranges::any_of(finding.hints, names) || std::ranges::any_of(finding.causes, names, &report::Cause::text);
}

bool is_same_line(const report::Location& a, const report::Location& b) { return a.line == b.line && a.file == b.file; }

bool has_same_finding(const Trial& a, const Trial& b) {
  if (!a.fails() || !b.fails()) return a.verdict() == b.verdict();
  const report::Explanation& x = a.run.report.findings[0];
  const report::Explanation& y = b.run.report.findings[0];
  return x.kind == y.kind &&
         std::ranges::is_permutation(x.sites, y.sites, {}, &report::Step::stack, &report::Step::stack);
}

// A premise under which the accesses in question are never made explains nothing. Zeros most often skip some, so
// without a finding all are in question.
bool reaches_finding(const Trial& proof, const Trial& failed, const Premises& premises) {
  const auto is_zero = [](const auto& entry) { return entry.second.kind == Contents::Kind::Zeros; };
  if (!failed.fails()) return proof.run.report.unreached.empty() || std::ranges::none_of(premises.contents, is_zero);
  return std::ranges::none_of(failed.run.report.findings[0].sites, [&](const report::Step& site) {
    return !site.stack.empty() && std::ranges::any_of(proof.run.report.unreached, [&](const report::Location& line) {
      return is_same_line(line, site.stack[0]);
    });
  });
}

std::string describe(const std::string& names, const Contents& contents, const Launch& launch) {
  switch (contents.kind) {
    case Contents::Kind::Range: break;
    case Contents::Kind::Distinct: return names + " distinct";
    case Contents::Kind::Ascending: return names + " valid: tried with 0, 1, 2 and so on";
    case Contents::Kind::Zeros: return names + " zero at the start";
  }
  const auto limit = std::ranges::find(launch.arguments, contents.limit, &Argument::name);
  if (limit == launch.arguments.end()) return names + " valid: tried with any of 0 and 1";
  return fmt::format("{} at least 0 and below {}`{}`", names,
                     limit->kind == Argument::Kind::Pointer ? "the length of " : "", limit->name);
}

// The largest first, since that is the weakest.
std::vector<std::string> limits_in(const Launch& launch) {
  std::map<uint64_t, std::string, std::greater<>> limits;
  for (const Argument& argument : launch.arguments) {
    const bool is_integer = argument.kind == Argument::Kind::Signed || argument.kind == Argument::Kind::Unsigned;
    if (is_integer && argument.value.bits > 2 && argument.value.bits <= INT32_MAX)
      limits.emplace(argument.value.bits, argument.name);
  }
  for (const Argument* buffer : buffers_of(launch)) {
    if (const std::optional<uint64_t> count = elements_of(*buffer); count > uint64_t{2})
      limits.emplace(*count, buffer->name);
  }
  std::vector<std::string> names;
  for (const auto& [value, name] : limits) names.push_back(name);
  if (names.size() > kMostLimits) names.erase(names.begin() + kMostLimits - 1, names.end() - 1);
  return names;
}

// From the weakest.
std::vector<Contents> contents_to_try(const Trial& trial) {
  using enum Contents::Kind;
  std::vector<Contents> all;
  const bool is_racy = trial.fails() && is_race(trial.run.report.findings[0].kind);
  if (trial.fails() && !is_racy) {
    for (const std::string& limit : limits_in(trial.sample.launch())) all.push_back({Range, limit});
  }
  if (trial.fails()) all.push_back({Distinct});
  all.push_back({Ascending});
  if (trial.fails() && !is_racy) all.push_back({Range});
  all.push_back({Zeros});
  return all;
}

}  // namespace

bool races_with_read(const Trial& trial) {
  if (!trial.fails() || trial.run.report.findings[0].kind != FindingKind::DataRace) return false;
  return std::ranges::any_of(trial.run.report.findings[0].sites,
                             [](const report::Step& site) { return site.access && site.access->kind == "read"; });
}

bool lacks_barrier(const Trial& trial) {
  const auto is_shared = [](const report::Step& site) { return site.access && site.access->space == Space::Shared; };
  return races_with_read(trial) && std::ranges::all_of(trial.run.report.findings[0].sites, is_shared);
}

std::vector<const Argument*> index_buffers(const Sample& sample) {
  std::vector<const Argument*> buffers = buffers_of(sample.launch());
  std::erase_if(buffers, [&](const Argument* buffer) {
    return !buffer->has_integers || buffer->is_zeroed || buffer->elements.size() > 1 ||
           !sample.probe().roles.contains(buffer->contents);
  });
  return buffers;
}

Trials::Trials(const frontend::CompiledFile& file, size_t kernel, std::string path, Sampler& sampler,
               const Checker& check, double seconds)
    : file_(file), kernel_(kernel), path_(std::move(path)), sampler_(sampler), check_(check), seconds_(seconds) {}

double Trials::seconds_left() const {
  return seconds_ - std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
}

const std::string& Trials::instance_of(const Sample& sample) const {
  return file_.kernels()[kernel_].instances[sample.launch().id.instance].name;
}

report::CheckRun Trials::run(std::vector<std::string> options, double share) {
  auto known = known_.find(options);
  if (known == known_.end() && seconds_left() <= 0) {
    const report::Report late{
        .verdict = Verdict::Inconclusive,
        .reason = fmt::format("the time limit of {} s for a kernel was reached (--timeout)", seconds_)};
    known = known_.emplace(options, late).first;
  }
  if (known == known_.end())
    known =
        known_.emplace(options, check_(options, std::max(kLeastSeconds, std::min(share * seconds_, seconds_left()))))
            .first;
  options.insert(options.begin(), path_);
  return {.arguments = std::move(options), .report = known->second};
}

Trial Trials::check(const Sample& sample, const Premises& premises, double share, const std::string& engine) {
  std::vector<std::string> options = options_for(instance_of(sample), sample, premises);
  if (!engine.empty()) options.insert(options.end(), {"--engine", engine});
  Trial trial{sample, run(std::move(options), share)};
  trial.run.launch = describe_launch(instance_of(sample), sample, sampler_.inputs());
  trial.run.origin = describe_origin(sample);
  return trial;
}

bool Trials::is_misfit(const Trial& trial, double share) {
  if (trial.sample.probe().fault) return true;
  std::vector<std::string> options(trial.run.arguments.begin() + 1, trial.run.arguments.end());
  options.emplace_back("--all");
  const report::Report all = run(std::move(options), share).report;
  return std::ranges::any_of(all.findings, [](const report::Explanation& finding) {
    const auto writes = [](const report::Step& site) {
      return site.access && site.access->space == Space::Shared && site.access->kind == "write";
    };
    return finding.kind == FindingKind::InvalidAccess ||
           (finding.kind == FindingKind::DataRace && std::ranges::all_of(finding.sites, writes));
  });
}

void Trials::add(Condition condition) {
  if (!condition.subject.empty())
    std::erase_if(conditions_, [&](const Condition& old) { return old.subject == condition.subject; });
  if (std::ranges::count(conditions_, condition.text, &Condition::text) == 0)
    conditions_.push_back(std::move(condition));
}

std::vector<Trials::Remedy> Trials::policies_for(const Trial& trial, const Premises& premises) const {
  std::vector<Remedy> remedies;
  const auto offer = [&](const std::string& option, const std::string& text) {
    Remedy remedy{premises, text + " (" + option + ")", true};
    std::ranges::replace(remedy.text, '=', ' ');
    if (remedy.premises.policies.insert(option).second) remedies.push_back(std::move(remedy));
  };
  const bool knows_warps =
      premises.policies.contains("--warps=converged") || premises.policies.contains("--warps=lock-step");
  const report::Explanation none;
  const report::Explanation& finding = trial.fails() ? trial.run.report.findings[0] : none;
  if (hints_at(finding, "--allow-early-exit"))
    offer("--allow-early-exit", "a barrier completes without the threads that have exited");
  if (hints_at(finding, "--allow-equal-writes"))
    offer("--allow-equal-writes", "two stores of one value to one place are no race");
  if (hints_at(finding, "--volatile") && file_.only_waits_on_volatile(kernel_, trial.sample.launch().id.instance))
    offer("--volatile=relaxed", "the volatile flags that are waited on are relaxed atomics");
  // It makes every volatile access relaxed, which would hide the races of those that carry data.
  if (hints_at(finding, "--model ptx") && !hints_at(finding, "--volatile") &&
      !file_.reads_volatile_data(kernel_, trial.sample.launch().id.instance))
    offer("--model=ptx", "the memory model is PTX's own");
  if (!knows_warps && trial.sample.probe().asks_for_active_lanes)
    offer("--warps=converged", "the lanes of a warp are converged");
  if (!knows_warps && trial.fails() && file_.has_lock_step())
    offer("--warps=lock-step", "a warp runs in lock-step, as on this architecture");
  return remedies;
}

// `last` becomes the trial that is left when all policies are granted: what they excuse is not what to show.
std::optional<Trials::Cure> Trials::cure(const Trial& trial, const Premises& premises, double share, Trial& last,
                                         unsigned depth) {
  std::vector<Remedy> remedies = policies_for(trial, premises);
  std::vector<std::string> open;
  for (const Argument* buffer : index_buffers(trial.sample)) {
    if (!premises.contents.contains(buffer->name)) open.push_back(buffer->name);
  }
  for (const Contents& contents : open.empty() ? std::vector<Contents>() : contents_to_try(trial)) {
    const auto offer = [&](const std::vector<std::string>& names) {
      Remedy& remedy = remedies.emplace_back(
          Remedy{premises, describe(fmt::format("`{}`", fmt::join(names, "`, `")), contents, trial.sample.launch())});
      for (const std::string& name : names) remedy.premises.contents[name] = contents;
    };
    if (trial.fails() && open.size() == 2) std::ranges::for_each(open, [&](const std::string& name) { offer({name}); });
    offer(open);
  }
  for (const Remedy& remedy : remedies) {
    if (depth == 0 || cures_left_ == 0 || seconds_left() <= 0) break;
    if (!remedy.is_policy && lacks_barrier(trial)) break;
    --cures_left_;
    const Trial next =
        check(trial.sample, remedy.premises, remedy.is_policy ? share : std::min(share, 2 * kShareWithUnknownIndices));
    const auto ascends = [](const auto& entry) { return entry.second.kind == Contents::Kind::Ascending; };
    if (std::ranges::count_if(remedy.premises.contents, ascends) == std::ssize(index_buffers(trial.sample)) &&
        !remedy.is_policy)
      last.outlasts_data |= next.fails() && has_same_finding(next, last);
    std::optional<Cure> found;
    if (next.passes() && reaches_finding(next, trial, remedy.premises)) found = Cure{next, remedy.premises};
    const bool has_moved_on = next.verdict() != Verdict::Error && !next.passes() && !has_same_finding(next, trial);
    if (has_moved_on && (remedy.is_policy || next.fails())) {
      Trial ignored = next;
      if (remedy.is_policy || lacks_barrier(next) || !last.fails()) last = next;
      found = cure(next, remedy.premises, share, remedy.is_policy ? last : ignored, depth - 1);
    }
    if (!found && lacks_barrier(last) && !lacks_barrier(trial)) return std::nullopt;
    if (!found) continue;
    found->conditions.insert(found->conditions.begin(),
                             {remedy.text, trial.fails() ? std::optional(trial.run) : std::nullopt});
    return found;
  }
  return std::nullopt;
}

// A proof that atomics order a large launch is slow, and one schedule of a smaller one often shows that they do not.
std::optional<Trial> Trials::search_schedule(const Sample& sample) {
  if (!sample.probe().branches_on_atomic || sample.cost() < kCostlyProtocol || std::exchange(has_searched_, true))
    return std::nullopt;
  const Trial trial = check(least_sizes(sampler_, sample), premises_, kShareOfSchedule, "dpor");
  return races_with_read(trial) && policies_for(trial, premises_).empty() ? std::optional(trial) : std::nullopt;
}

Trial Trials::settle(const Sample& sample, double share) {
  const auto is_open = [&](const Argument* buffer) { return !premises_.contents.contains(buffer->name); };
  const bool has_unknown_indices = std::ranges::any_of(index_buffers(sample), is_open);
  const double first_share = has_unknown_indices ? std::min(share, kShareWithUnknownIndices) : share;
  Trial first = check(sample, first_share);
  // A few threads have measured the rows, so those may still overlap.
  if (first.fails() && is_race(first.run.report.findings[0].kind) && !lacks_barrier(first) &&
      !roles_in(sample, sampler_.inputs()).written_strides.empty()) {
    const Trial wider = check(separate_rows(sampler_, sample, kWiderMargin), first_share);
    if (wider.passes() || (wider.fails() && !has_same_finding(wider, first))) first = wider;
  }
  if (first.passes() || first.verdict() == Verdict::Error) return first;
  Trial last = first;
  cures_left_ = kMostCures;
  std::optional<Cure> found = cure(first, premises_, share, last, kMostPremisesAtOnce);
  if (!found && first.verdict() == Verdict::Inconclusive && !last.fails() && first_share < share) {
    known_.erase({first.run.arguments.begin() + 1, first.run.arguments.end()});
    return check(first.sample, share);
  }
  if (!found) return last;
  premises_ = std::move(found->premises);
  for (Condition& condition : found->conditions) add(std::move(condition));
  return found->trial;
}

}  // namespace gpubmc::scan
