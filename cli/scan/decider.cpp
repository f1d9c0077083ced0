#include "cli/scan/decider.hpp"

#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "cli/commands/commands.hpp"
#include "cli/process/fork.hpp"
#include "cli/process/subprocess.hpp"
#include "cli/process/wire.hpp"
#include "core/support/invariant.hpp"
#include "report/explain/build.hpp"

namespace gpubmc::cli {
namespace {

using Words = std::vector<std::string>;

// Beyond the time in which a check's own Watchdog ends it.
constexpr double kSpareSeconds = 3;

bool tells_of_cut(const std::string& text) {
  return names_limit(text) || text.find("--timeout") != std::string::npos ||
         text.find("internal error") != std::string::npos;
}

class Decider {
 public:
  Decider(const ScanEnvironment& environment, const CompiledFile& compiled, std::optional<uint64_t> megabytes)
      : environment_(environment), compiled_(compiled), megabytes_(megabytes) {}

  Decision run(size_t kernel) {
    const ResultCache& cache = environment_.cache;
    const std::string key =
        cache.is_on() ? cache.key_of(compiled_.file.fingerprint(kernel), compiled_.kernels[kernel], compiled_.arguments)
                      : "";
    if (std::optional<report::KernelResult> known = cache.is_on() ? cache.find(key) : std::nullopt)
      return {.kernel = kernel, .result = std::move(*known), .is_cached = true};
    const Budget time(environment_.scan.effort.seconds, megabytes_, environment_.interrupt);
    report::KernelResult result =
        compiled_.file.decide(kernel, std::bind_front(&Decider::check, this), environment_.scan.effort);
    for (auto* runs : {&result.runs, &result.counterexamples}) {
      for (report::CheckRun& one : *runs) {
        invariant(!one.arguments.empty(), "the arguments of a run begin with its file");
        one.arguments = completed({one.arguments.begin() + 1, one.arguments.end()});
      }
    }
    if (cache.is_on() && !time.spent() && is_lasting(result)) cache.put(key, result, files_of_findings_);
    return {kernel, std::move(result)};
  }

 private:
  // An attempt at more, such as a proof for all sizes, may run out of its time and leave a proof or a finding as it is.
  bool is_lasting(const report::KernelResult& result) const {
    const bool is_final =
        result.verdict == report::ScanVerdict::Verified || result.verdict == report::ScanVerdict::Violation;
    return (is_final || !was_cut_short_) && !tells_of_cut(result.reason) &&
           std::ranges::none_of(result.notes, tells_of_cut);
  }

  Words completed(const Words& options) const {
    Words arguments = compiled_.arguments;
    arguments.insert(arguments.end(), options.begin(), options.end());
    return arguments;
  }

  void check_here(const Words& arguments, double seconds, const Channel& channel) const {
    const auto answer = [&](const report::Report& report) -> ExitStatus {
      channel.send(wire::encode(report));
      _exit(0);
    };
    try {
      const Command command = check_command(std::bind_front(&scan::File::load, &compiled_.file), answer);
      Settings settings = parse_arguments(command, arguments);
      settings.request.skips_cache = environment_.settings.request.skips_cache;
      settings.options.jobs = 1;
      settings.timeout_seconds = seconds;
      settings.memory_megabytes = megabytes_;
      std::ostringstream unused;
      command.run(settings, {.out = unused, .err = unused, .interrupt = environment_.interrupt, .owns_process = true});
    } catch (...) {
      answer(report::from_failure(std::current_exception()));
    }
  }

  report::Report check(const Words& options, double seconds) {
    if (environment_.interrupt != nullptr) environment_.interrupt->check();
    Fork checker([&](const Channel& channel) { check_here(completed(options), seconds, channel); },
                 environment_.interrupt);
    checker.limit(seconds + kSpareSeconds, std::nullopt);
    std::optional<std::string> message;
    while (!(message = checker.next()) && !checker.has_ended()) await_any({&checker.channel()});
    report::Report report = message ? wire::decode<report::Report>(*message) : checker.failure();
    was_cut_short_ |= report.internal || names_limit(report.reason);
    for (const auto* findings : {&report.findings, &report.suppressed}) {
      for (const report::Explanation& finding : *findings) note_files(finding);
    }
    return report;
  }

  void note_files(const report::Explanation& finding) {
    for (const report::Step& site : finding.sites) {
      for (const report::Location& frame : site.stack) files_of_findings_.insert(frame.file);
    }
  }

  const ScanEnvironment& environment_;
  const CompiledFile& compiled_;
  std::optional<uint64_t> megabytes_;
  bool was_cut_short_ = false;
  std::set<std::string> files_of_findings_;
};

}  // namespace

Decision decide(const ScanEnvironment& environment, const CompiledFile& compiled, size_t kernel,
                std::optional<uint64_t> megabytes) {
  try {
    return Decider(environment, compiled, megabytes).run(kernel);
  } catch (...) {
    return {kernel, undecided(compiled.kernels[kernel], report::from_failure(std::current_exception()))};
  }
}

report::KernelResult undecided(const report::KernelName& kernel, const report::Report& failure) {
  const bool is_error = failure.verdict == Verdict::Error;
  return {kernel, is_error ? report::ScanVerdict::Error : report::ScanVerdict::Inconclusive, failure.reason};
}

}  // namespace gpubmc::cli
