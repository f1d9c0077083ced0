// What --stats prints. No verdict depends on it.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpubmc {

// What one reduction did to the last program that was unrolled. It can apply in one place and decline in another.
struct ReductionStats {
  bool is_on = true;
  std::map<std::string, uint64_t> effects;  // how many of what
  std::vector<std::string> obstacles;       // the first few reasons for which it declined

  // "not reached": the check ended before the reduction had been tried on the whole program.
  std::string_view status() const {
    if (!is_on) return "off";
    if (!effects.empty()) return "applied";
    return obstacles.empty() ? "not reached" : "declined";
  }
};

struct Stats {
  std::map<std::string, uint64_t> counts;
  std::map<std::string, double> seconds;             // by phase
  std::map<std::string, ReductionStats> reductions;  // by name; empty unless the SMT engine ran
};

// Times add up, and the rest is replaced.
inline void merge(Stats& into, const Stats& from) {
  for (const auto& [name, count] : from.counts) into.counts[name] = count;
  for (const auto& [phase, seconds] : from.seconds) into.seconds[phase] += seconds;
  if (!from.reductions.empty()) into.reductions = from.reductions;
}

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
