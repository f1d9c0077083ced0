#include "cli/process/watchdog.hpp"

#include <cstdlib>
#include <ostream>

#include "cli/process/progress.hpp"

namespace gpubmc::cli {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{25};
// Time for an engine to stop by itself, which gives a fuller report, and for clang to be stopped and cleaned up after.
constexpr std::chrono::milliseconds kGrace{600};

}  // namespace

Watchdog::Watchdog(const Settings& settings, const Console& console, Delivery delivery)
    : budget_(settings.timeout_seconds, settings.memory_megabytes, console.interrupt) {
  if (!console.owns_process) return;
  watcher_ = std::thread([this, &console, own = std::move(delivery)] { watch(console, own); });
}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    is_done_ = true;
  }
  changed_.notify_one();
  if (watcher_.joinable()) watcher_.join();
}

// The lock stays held while the report is written, so the command cannot begin a second one.
void Watchdog::watch(const Console& console, const Delivery& delivery) {
  std::unique_lock lock(mutex_);
  const auto is_done = [&] { return is_done_; };
  std::optional<std::string> reason;
  ProgressLine line(budget_.progress(), console.err);
  const auto start = std::chrono::steady_clock::now();
  while (!(reason = budget_.spent()) && !changed_.wait_for(lock, kWatchInterval, is_done)) {
    if (console.shows_progress)
      line.update(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  line.erase();
  if (changed_.wait_for(lock, kGrace, is_done)) return;
  const report::Report report{.verdict = Verdict::Inconclusive, .reason = *reason};
  const ExitStatus status = delivery(report);
  std::_Exit(static_cast<int>(console.out.flush() ? status : ExitStatus::BadInput));
}

}  // namespace gpubmc::cli
