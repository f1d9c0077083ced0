// How far a scan has come: on a terminal one line that changes, and elsewhere a line for each result.
#pragma once

#include <chrono>

#include "cli/process/console.hpp"
#include "cli/scan/decider.hpp"

namespace gpubmc::cli {

class ScanProgress {
 public:
  ScanProgress(const Console& console, bool is_quiet) : console_(console), is_quiet_(is_quiet) {}
  ScanProgress(const ScanProgress&) = delete;
  ScanProgress& operator=(const ScanProgress&) = delete;
  ~ScanProgress();

  void expect_file() { ++files_; }
  void finish_file() { ++finished_files_; }
  void tell(const report::KernelResult& result, double seconds, bool is_cached);
  // Call it often.
  void redraw(const std::string& doing);

 private:
  using Clock = std::chrono::steady_clock;

  const Console& console_;
  bool is_quiet_;
  size_t files_ = 0;
  size_t finished_files_ = 0;
  size_t results_ = 0;
  size_t violations_ = 0;
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> drawn_at_;
};

}  // namespace gpubmc::cli
