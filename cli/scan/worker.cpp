#include "cli/scan/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "cli/options/host_limits.hpp"
#include "cli/process/wire.hpp"
#include "cli/scan/project.hpp"
#include "frontend/missing_headers.hpp"
#include "frontend/units.hpp"
#include "report/explain/build.hpp"

namespace gpubmc::cli {
namespace {

using Clock = std::chrono::steady_clock;

// The oldest that has asynchronous copies and bfloat16, which much code uses without a test.
constexpr const char* kUsualArchitecture = "sm_80";
// A kernel keeps to its time by itself. It is stopped at twice that, and this much more.
constexpr double kSpareSeconds = 20;

// Those that bear on a verdict. How the machine is shared out is the scan's own matter.
std::vector<std::string> given_for_checks(const Settings& settings, const frontend::Request& request) {
  std::vector<std::string> options = settings.given;
  std::erase_if(options, [&](const std::string& option) {
    return option.starts_with("--jobs=") || option.starts_with("--memory-limit=") ||
           option.starts_with("--no-cache=") ||
           (option.starts_with("--timeout=") && settings.timeout_seconds <= Settings().timeout_seconds) ||
           (option.starts_with("-p") && !request.compile_commands);
  });
  for (const Option& known : option_table()) {
    if (known.value_name.empty())
      std::ranges::replace(options, fmt::format("{}={}", known.names, kBareFlag), known.names);
  }
  return options;
}

bool lacks_architecture(const frontend::Request& request) {
  const frontend::Unit unit = std::move(frontend::units_of(request).at(0));
  return !unit.architecture && (unit.language == frontend::Language::Cuda || unit.language == frontend::Language::Cpp);
}

class Worker {
 public:
  Worker(const ScanEnvironment& environment, const Assignment& assignment, const Channel& channel)
      : environment_(environment),
        assignment_(assignment),
        channel_(channel),
        budget_(std::nullopt, assignment.megabytes, environment.interrupt),
        context_{environment.settings.options, budget_, {}},
        request_(environment.settings.request) {
    context_.options.jobs = 1;
    request_.files = {assignment.source->file};
    if (assignment.source->kind == Source::Kind::Header) request_.compile_commands.reset();
    arguments_ = given_for_checks(environment.settings, request_);
    arguments_.insert(arguments_.begin(), assignment.source->file);
  }

  void run() {
    Compilation compilation;
    try {
      choose_options(compilation);
      file_.emplace(request_, context_);
      compilation.kernels = file_->kernels();
      compilation.megabytes = resident_megabytes().value_or(0);
    } catch (...) {
      compilation.failure = report::from_failure(std::current_exception());
    }
    channel_.send(wire::encode(WorkerMessage(compilation)));
    if (!compilation.failure) serve({*file_, compilation.kernels, arguments_});
  }

 private:
  struct Job {
    size_t kernel = 0;
    Clock::time_point start = Clock::now();
    std::optional<Fork> process;
  };

  void choose_options(Compilation& compilation) {
    const auto ask = [&](const std::string& header) {
      channel_.send(wire::encode(WorkerMessage(HeaderWanted{header})));
      const std::optional<std::string> answer = channel_.receive();
      return answer ? wire::decode<std::optional<std::string>>(*answer) : std::nullopt;
    };
    frontend::HeaderFolders found = frontend::find_header_folders(request_, assignment_.likely_folders, ask, budget_);
    if (!found.includes_hip && lacks_architecture(request_)) {
      compilation.architecture = request_.architecture = assignment_.architecture.value_or(kUsualArchitecture);
      arguments_.insert(arguments_.end(), {"--arch", *request_.architecture});
    }
    for (const std::string& folder : found.folders) {
      request_.include_paths.push_back(shown_path(folder, request_.files[0]));
      arguments_.push_back("-I" + request_.include_paths.back());
    }
    compilation.folders = std::move(found.folders);
    compilation.warnings = std::move(found.refusals);
  }

  void serve(const CompiledFile& compiled) {
    bool takes_orders = true;
    while (takes_orders || !jobs_.empty()) {
      std::vector<const Channel*> channels;
      if (takes_orders) channels.push_back(&channel_);
      for (const Job& job : jobs_) channels.push_back(&job.process->channel());
      await_any(channels);
      if (takes_orders && channel_.is_ready()) {
        const std::optional<std::string> order = channel_.receive();
        takes_orders = order.has_value();
        if (order) start(compiled, wire::decode<Order>(*order));
      }
      jobs_.remove_if([&](Job& job) { return pass_on(compiled, job); });
    }
  }

  void start(const CompiledFile& compiled, const Order& order) {
    const auto decide_there = [&](const Channel& channel) {
      channel.send(wire::encode(decide(environment_, compiled, order.kernel, order.megabytes)));
    };
    Job& job = jobs_.emplace_back();
    job.kernel = order.kernel;
    try {
      job.process.emplace(decide_there, environment_.interrupt);
      job.process->limit(2 * environment_.scan.effort.seconds + kSpareSeconds, order.megabytes);
    } catch (...) {
      jobs_.pop_back();
      const report::Report failure = report::from_failure(std::current_exception());
      channel_.send(
          wire::encode(WorkerMessage(Decision{order.kernel, undecided(compiled.kernels[order.kernel], failure)})));
    }
  }

  // False while there is nothing to pass on.
  bool pass_on(const CompiledFile& compiled, Job& job) {
    const std::optional<std::string> message = job.process->next();
    if (!message && !job.process->has_ended()) return false;
    Decision decision = message ? wire::decode<Decision>(*message)
                                : Decision{job.kernel, undecided(compiled.kernels[job.kernel], job.process->failure())};
    decision.seconds = std::chrono::duration<double>(Clock::now() - job.start).count();
    channel_.send(wire::encode(WorkerMessage(std::move(decision))));
    return true;
  }

  const ScanEnvironment& environment_;
  const Assignment& assignment_;
  const Channel& channel_;
  // It has no limit of time, since the file may keep it. The scan's first process stops a slow compilation.
  Budget budget_;
  Context context_;
  frontend::Request request_;
  std::vector<std::string> arguments_;
  std::optional<scan::File> file_;
  std::list<Job> jobs_;
};

}  // namespace

void work(const ScanEnvironment& environment, const Assignment& assignment, const Channel& channel) {
  Worker(environment, assignment, channel).run();
}

}  // namespace gpubmc::cli
