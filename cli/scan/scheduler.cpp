// A kernel's entry says that it was not decided until its answer replaces that, so no failure can lose a kernel.
#include "cli/scan/scheduler.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <utility>

#include "cli/process/wire.hpp"
#include "cli/scan/scan_progress.hpp"
#include "cli/scan/worker.hpp"
#include "frontend/units.hpp"
#include "report/explain/build.hpp"

namespace gpubmc::cli {
namespace {

constexpr double kLeastSecondsToCompile = 300;
constexpr double kSecondsToLeave = 10;
// Fewer jobs run than -j allows if each would have less.
constexpr uint64_t kLeastMegabytesOfJob = 1024;

report::Report interruption() { return {.verdict = Verdict::Inconclusive, .reason = "the scan was interrupted"}; }

// The one that the reason asks for, if that is newer than the one that scan chose.
std::optional<std::string> newer_architecture(std::string_view reason, const std::optional<std::string>& chosen) {
  constexpr std::string_view kOption = "--arch ";
  const size_t at = reason.find(std::string(kOption) + "sm_");
  if (!chosen || at == std::string_view::npos) return std::nullopt;
  reason.remove_prefix(at + kOption.size());
  const std::string_view name = reason.substr(0, reason.find_first_not_of("sm_0123456789af"));
  const std::optional<frontend::Architecture> wanted = frontend::parse_architecture(name);
  return wanted > frontend::parse_architecture(*chosen) ? std::optional(wanted->name()) : std::nullopt;
}

struct Task {
  size_t outcome = 0;
  std::optional<std::string> architecture;
  std::vector<size_t> entries;  // that are to be decided again; none if the file has not compiled yet
};

// A worker, as the scan's first process sees it.
struct Shift {
  Task task;
  std::optional<Fork> process;
  bool is_compiling = true;
  bool is_dismissed = false;
  uint64_t megabytes = 0;
  std::optional<std::string> architecture;
  std::map<size_t, size_t> open;                     // the entry of each kernel that has no answer yet
  std::deque<size_t> waiting;                        // those of them that have not been ordered
  std::map<std::string, std::vector<size_t>> again;  // entries, by the architecture that they need

  size_t jobs() const { return is_compiling ? 1 : open.size() - waiting.size(); }
};

class Scheduler {
 public:
  Scheduler(const ScanEnvironment& environment, const Share& share, Project& project, const Console& console)
      : environment_(environment),
        share_(share),
        project_(project),
        console_(console),
        progress_(console, environment.scan.is_quiet),
        megabytes_(environment.settings.memory_megabytes),
        slots_(std::clamp<uint64_t>(megabytes_.value_or(UINT64_MAX) / kLeastMegabytesOfJob, 1,
                                    environment.settings.options.jobs)) {}

  std::vector<FileOutcome> run(const std::vector<Source>& sources) {
    for (const Source::Kind kind : {Source::Kind::Unit, Source::Kind::Header}) {
      std::vector<const Source*> chosen;
      for (const Source& source : sources) {
        if (source.kind == kind && share_.compiles(source) && is_needed(source)) chosen.push_back(&source);
      }
      for (const Source* source : chosen) add(*source);
      while (!shifts_.empty() || (!tasks_.empty() && !console_.is_interrupted())) step();
    }
    return std::move(outcomes_);
  }

 private:
  bool is_needed(const Source& source) const {
    if (source.kind == Source::Kind::Unit || source.fault) return true;
    if (source.text.kernels.empty() && source.is_named) return true;
    const auto lacks_instance = [&](const KernelText& kernel) {
      return share_.decides(source, {kernel.name, source.file}) &&
             weight_for(outcomes_, source, kernel) < Weight::NoLaunch;
    };
    const auto has_entry = [&](const FileOutcome& outcome) {
      return std::ranges::count(outcome.entries, source.path, &Entry::file) != 0;
    };
    return std::ranges::any_of(source.text.kernels, lacks_instance) ||
           (source.text.uses_kernel_macro && std::ranges::none_of(outcomes_, has_entry));
  }

  void add(const Source& source) {
    if (source.fault) {
      outcomes_.push_back({&source, report::Report{.reason = *source.fault}});
      return;
    }
    tasks_.push_back({outcomes_.size()});
    outcomes_.push_back({.source = &source, .failure = interruption(), .is_cut_short = true});
    progress_.expect_file();
  }

  void step() {
    if (!console_.is_interrupted()) fill_slots();
    std::vector<const Channel*> channels;
    for (const Shift& shift : shifts_) channels.push_back(&shift.process->channel());
    if (!shifts_.empty()) progress_.redraw(outcomes_[shifts_.back().task.outcome].source->file);
    await_any(channels);
    shifts_.remove_if([&](Shift& shift) { return attend_to(shift); });
  }

  // Kernels go first, so that no more compiled files are held than there are slots.
  void fill_slots() {
    size_t jobs = 0;
    for (const Shift& shift : shifts_) jobs += shift.jobs();
    for (Shift& shift : shifts_) {
      for (; jobs < slots_ && !shift.waiting.empty(); ++jobs, shift.waiting.pop_front())
        shift.process->channel().send(wire::encode(Order{shift.waiting.front(), megabytes_of_job(shift.megabytes)}));
    }
    for (; jobs < slots_ && !tasks_.empty(); ++jobs, tasks_.pop_front()) start(tasks_.front());
  }

  // An equal part of what the compiled files leave. A job's size includes the file that it has inherited.
  std::optional<uint64_t> megabytes_of_job(uint64_t inherited) const {
    if (!megabytes_) return std::nullopt;
    uint64_t held = 0;
    for (const Shift& shift : shifts_) held += shift.is_dismissed ? 0 : shift.megabytes;
    return std::max<uint64_t>(1, inherited + (*megabytes_ - std::min(held, *megabytes_)) / slots_);
  }

  void start(const Task& task) {
    const Source& source = *outcomes_[task.outcome].source;
    const Assignment assignment{&source, task.architecture, learnt_folders_, megabytes_of_job(0)};
    Shift& shift = shifts_.emplace_back();
    shift.task = task;
    try {
      shift.process.emplace([&](const Channel& channel) { work(environment_, assignment, channel); },
                            environment_.interrupt, Fork::Role::Leader);
      shift.process->limit(std::max(kLeastSecondsToCompile, environment_.scan.effort.seconds), assignment.megabytes);
    } catch (...) {
      close(shift, report::from_failure(std::current_exception()));
      shifts_.pop_back();
    }
  }

  // True once it has ended.
  bool attend_to(Shift& shift) {
    while (const std::optional<std::string> message = shift.process->next())
      std::visit([&](auto&& said) { take(shift, std::forward<decltype(said)>(said)); },
                 wire::decode<WorkerMessage>(*message));
    if (!shift.is_compiling && shift.open.empty() && !std::exchange(shift.is_dismissed, true)) {
      shift.process->channel().finish();
      shift.process->limit(kSecondsToLeave, std::nullopt);
    }
    if (shift.process->has_ended()) close(shift, shift.process->failure());
    return shift.process->has_ended();
  }

  void close(Shift& shift, const report::Report& failure) {
    if (console_.is_interrupted()) return;
    if (shift.is_compiling) take(shift, Compilation{failure});
    while (!shift.open.empty()) {
      const auto [kernel, entry] = *shift.open.begin();
      const report::KernelName name = outcomes_[shift.task.outcome].entries[entry].decision.result.kernel;
      take(shift, Decision{kernel, undecided(name, failure)});
    }
    for (const auto& [architecture, entries] : shift.again)
      tasks_.push_front({shift.task.outcome, architecture, entries});
    if (shift.again.empty()) progress_.finish_file();
  }

  void take(Shift& shift, const HeaderWanted& wanted) {
    const std::string& file = outcomes_[shift.task.outcome].source->file;
    shift.process->channel().send(wire::encode(project_.folder_with(wanted.header, file)));
  }

  void take(Shift& shift, Compilation compilation) {
    shift.is_compiling = false;
    shift.megabytes = compilation.megabytes;
    shift.architecture = compilation.architecture;
    if (shift.process) shift.process->limit(std::nullopt, std::nullopt);
    if (!compilation.folders.empty()) learnt_folders_ = compilation.folders;
    if (shift.task.entries.empty()) {
      take_first(shift, std::move(compilation));
    } else {
      find_again(shift, compilation.kernels);
    }
    for (const auto& [kernel, entry] : shift.open) shift.waiting.push_back(kernel);
  }

  void take_first(Shift& shift, Compilation compilation) {
    FileOutcome& outcome = outcomes_[shift.task.outcome];
    const Source& source = *outcome.source;
    outcome = {
        &source, std::move(compilation.failure), std::move(compilation.kernels), {}, std::move(compilation.warnings)};
    if (outcome.failure) {
      const std::optional<std::string> newer = newer_architecture(outcome.failure->reason, shift.architecture);
      return newer ? void(shift.again[*newer])
                   : progress_.tell(undecided({"", source.file}, *outcome.failure), 0, false);
    }
    for (size_t at = 0; at < outcome.kernels.size(); ++at) {
      const report::KernelName& kernel = outcome.kernels[at];
      if (!share_.decides(source, kernel) || (source.kind == Source::Kind::Header && is_launched_by_unit(kernel)))
        continue;
      shift.open[at] = outcome.entries.size();
      outcome.entries.push_back(entry_of({at, undecided(kernel, interruption())}));
    }
  }

  bool is_launched_by_unit(const report::KernelName& kernel) const {
    const auto is_unit = [](const FileOutcome& outcome) { return outcome.source->kind == Source::Kind::Unit; };
    return weight_for({outcomes_.begin(), std::ranges::find_if_not(outcomes_, is_unit)}, kernel) == Weight::Launched;
  }

  // One that the newer architecture does not have keeps its error.
  void find_again(Shift& shift, const std::vector<report::KernelName>& kernels) {
    for (const size_t entry : shift.task.entries) {
      const report::KernelName& wanted = outcomes_[shift.task.outcome].entries[entry].decision.result.kernel;
      for (size_t at = 0; at < kernels.size(); ++at) {
        if (is_same_kernel(kernels[at], wanted) && shift.open.emplace(at, entry).second) break;
      }
    }
  }

  void take(Shift& shift, Decision decision) {
    const size_t entry = shift.open.extract(decision.kernel).mapped();
    const report::KernelResult& result = decision.result;
    const std::optional<std::string> newer =
        is_undecided(result.verdict) ? newer_architecture(result.reason, shift.architecture) : std::nullopt;
    if (newer) {
      shift.again[*newer].push_back(entry);
    } else {
      progress_.tell(result, decision.seconds, decision.is_cached);
    }
    outcomes_[shift.task.outcome].entries[entry] = entry_of(std::move(decision));
  }

  const ScanEnvironment& environment_;
  const Share& share_;
  Project& project_;
  const Console& console_;
  ScanProgress progress_;
  std::optional<uint64_t> megabytes_;
  size_t slots_;
  std::vector<FileOutcome> outcomes_;  // those of units first
  std::deque<Task> tasks_;
  std::list<Shift> shifts_;
  std::vector<std::string> learnt_folders_;  // of the last file that needed any
};

}  // namespace

std::vector<FileOutcome> scan_files(const ScanEnvironment& environment, const std::vector<Source>& sources,
                                    const Share& share, Project& project, const Console& console) {
  return Scheduler(environment, share, project, console).run(sources);
}

}  // namespace gpubmc::cli
