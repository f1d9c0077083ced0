// Holds a command to its limits, even while it is in code that does not look at the budget, and shows its progress.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "cli/cli.hpp"
#include "cli/options.hpp"
#include "cli/report.hpp"

namespace gpubmc::cli {

// If the work goes on well after its budget is spent, this writes an inconclusive report and ends the process. Let it
// go out of scope before writing the real report.
class Supervisor {
 public:
  // Writes the report in the command's own form.
  using Delivery = std::function<ExitStatus(const Report&)>;

  Supervisor(const Settings& settings, const Console& console, Delivery delivery = {});
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  const Budget& budget() const { return budget_; }

 private:
  void watch(const Settings& settings, const Console& console, const Delivery& delivery);

  Budget budget_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_done_ = false;
  std::thread watcher_;
};

}  // namespace gpubmc::cli
