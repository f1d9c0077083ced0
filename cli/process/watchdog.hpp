// Holds a command to its limits, even while it is in code that does not look at the budget, and shows its progress.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "cli/options/options.hpp"
#include "cli/process/console.hpp"
#include "report/report.hpp"

namespace gpubmc::cli {

// If the work goes on or grows well beyond its budget, this writes an inconclusive report and ends the process. Let it
// go out of scope before writing the real report.
class Watchdog {
 public:
  // Writes the report in the command's own form, and gives the status that goes with it. It must not throw.
  using Delivery = std::function<ExitStatus(const report::Report&)>;

  Watchdog(const Settings& settings, const Console& console, Delivery delivery);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  const Budget& budget() const { return budget_; }

 private:
  void watch(const Console& console, const Delivery& delivery);

  Budget budget_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_done_ = false;
  std::thread watcher_;
};

}  // namespace gpubmc::cli
