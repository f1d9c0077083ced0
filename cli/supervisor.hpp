// Holds a command to its limits, even while it is in code that does not look at the budget, and shows its progress.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "cli/cli.hpp"
#include "cli/options.hpp"

namespace gpubmc::cli {

// If the work goes on well after its budget is spent, this writes an inconclusive report and ends the process. Let it
// go out of scope before writing the real report.
class Supervisor {
 public:
  Supervisor(const Settings& settings, const Console& console);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  const Budget& budget() const { return budget_; }

 private:
  void watch(const Settings& settings, const Console& console);

  Budget budget_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_done_ = false;
  std::thread watcher_;
};

}  // namespace gpubmc::cli
