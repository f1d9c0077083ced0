#include "cli/process/watchdog.hpp"

#include <algorithm>
#include <cstdlib>
#include <ostream>

#include "cli/options/host_limits.hpp"
#include "cli/process/progress.hpp"

namespace gpubmc::cli {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{25};
// Time for an engine to stop by itself, which gives a fuller report, and for clang to be stopped and cleaned up after.
constexpr std::chrono::milliseconds kGrace{600};
// Memory for the same purpose: this much above the limit, or this share of the limit if that is more.
constexpr uint64_t kSpareMegabytes = 12;
constexpr uint64_t kSpareShare = 20;
// More than several threads can touch in that time.
constexpr uint64_t kMegabytesPerMillisecond = 8;

// One large allocation can pass the limit many times over before its engine next looks at the budget. The ceiling is
// where the process is ended without waiting for that.
class MemoryCeiling {
 public:
  // A limit below the size of the idle process still leaves the command the room to stop by itself.
  explicit MemoryCeiling(std::optional<uint64_t> limit) {
    if (limit) ceiling_ = std::max(*limit, resident()) + std::max(kSpareMegabytes, *limit / kSpareShare);
  }

  bool is_reached() const { return resident() >= ceiling_; }

  // Too short for the process to get from its present size to the ceiling.
  std::chrono::milliseconds interval() const {
    const uint64_t room = ceiling_ - std::min(ceiling_, resident());
    return std::chrono::milliseconds(std::clamp<uint64_t>(room / kMegabytesPerMillisecond, 1, kWatchInterval.count()));
  }

 private:
  static uint64_t resident() { return resident_megabytes().value_or(0); }

  uint64_t ceiling_ = UINT64_MAX;
};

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
  const MemoryCeiling ceiling(budget_.megabytes());
  const auto start = std::chrono::steady_clock::now();
  while (!(reason = budget_.spent()) && !changed_.wait_for(lock, ceiling.interval(), is_done)) {
    if (console.shows_progress)
      line.update(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  line.erase();
  const auto deadline = std::chrono::steady_clock::now() + kGrace;
  while (!is_done_ && !ceiling.is_reached() && std::chrono::steady_clock::now() < deadline)
    changed_.wait_for(lock, ceiling.interval(), is_done);
  if (is_done_) return;
  report::Report report{.verdict = Verdict::Inconclusive, .reason = *reason};
  if (const auto peak = peak_megabytes()) report.stats.counts["peak megabytes"] = *peak;
  const ExitStatus status = delivery(report);
  std::_Exit(static_cast<int>(console.out.flush() ? status : ExitStatus::BadInput));
}

}  // namespace gpubmc::cli
