#include "cli/process/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "cli/process/capture.hpp"

namespace gpubmc::cli {
namespace {

constexpr double kSecondsToStop = 5;
constexpr std::chrono::microseconds kFirstNap{500};
constexpr std::chrono::microseconds kLongestNap{8000};

// In a process group of its own, so that its clang can be killed with it.
pid_t start(std::vector<std::string>& words, const Capture& out, const Capture& err) {
  std::vector<char*> vector(words.size() + 1);
  std::ranges::transform(words, vector.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, vector[0], &actions, &attributes, vector.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
  return child;
}

// The status, or none if the child had to be killed.
std::optional<int> await(pid_t child, double seconds, const Budget* interrupt) {
  std::optional<Budget> deadline(std::in_place, seconds + kSecondsToStop, std::nullopt);
  int status = 0;
  for (auto nap = kFirstNap; waitpid(child, &status, WNOHANG) == 0; nap = std::min(nap * 2, kLongestNap)) {
    if (deadline->spent()) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      return std::nullopt;
    }
    if (interrupt != nullptr && interrupt->spent()) {
      kill(child, SIGTERM);
      deadline.emplace(kSecondsToStop, std::nullopt);
      interrupt = nullptr;
    }
    std::this_thread::sleep_for(nap);
  }
  return status;
}

}  // namespace

std::string IsolatedRun::outcome() const {
  return verdict == "violation" ? report.value("/findings/0/kind"_json_pointer, verdict) : verdict;
}

bool IsolatedRun::hit_limit() const { return verdict == "inconclusive" && names_limit(reason); }

bool names_limit(std::string_view reason) {
  const auto mentions = [&](std::string_view words) { return reason.find(words) != std::string::npos; };
  return mentions("time limit") || mentions("memory limit") || mentions("memory ran out") || mentions("interrupted");
}

IsolatedRun run_isolated(const Console& console, std::vector<std::string> arguments, const std::string& file,
                         double seconds) {
  arguments.insert(std::ranges::find(arguments, "--"), "--format=json");
  arguments.insert(arguments.begin() + 1, file.starts_with('-') ? "./" + file : file);
  arguments.insert(arguments.begin(), console.program);
  const auto began = std::chrono::steady_clock::now();
  const Capture out;
  const Capture err;
  const std::optional<int> status = await(start(arguments, out, err), seconds, console.interrupt);
  IsolatedRun run{.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count()};
  report::Json report = report::Json::parse(out.text(), nullptr, false);
  if (!status) {
    run.verdict = "inconclusive";
    run.reason = "the process went on past its time limit, and was killed";
  } else if (!WIFEXITED(*status) || !report.is_object() || !report.contains("verdict")) {
    run.verdict = "crashed";
    run.reason = describe_crash(*status, err.text());
  } else {
    const bool blames_itself = WEXITSTATUS(*status) >= static_cast<int>(ExitStatus::InternalError);
    run.verdict = blames_itself ? "crashed" : report.value("verdict", "");
    run.reason = report.value("reason", "");
    run.report = std::move(report);
  }
  return run;
}

}  // namespace gpubmc::cli
