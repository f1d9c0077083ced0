// What --stats prints. No verdict depends on it.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace gpubmc {

struct Stats {
  std::map<std::string, uint64_t> counts;
  std::map<std::string, double> seconds;  // by phase
};

// Adds its lifetime to a phase.
class PhaseTimer {
 public:
  PhaseTimer(Stats& stats, const std::string& phase) : total_(stats.seconds[phase]) {}
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer() { total_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  double& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gpubmc
