// Samples: single executions with varied schedules, stale reads and guesses. A depth-first search of a large program
// never comes back to its early choices, nor gets to a deeper bound or other values for the unknowns, so a share of the
// work goes to samples. They can find bugs, and count for nothing towards `verified`.
#pragma once

#include <mutex>

#include "solver/dpor/explorer.hpp"

namespace gpubmc::dpor {

class Sampler {
 public:
  Sampler(const Setup& setup, Findings& findings) : setup_(setup), findings_(findings) {}

  // Takes its share of the `work` that a task of the search has just done, on a graph of so many events. False if a
  // finding ends the search. Safe to call from several threads.
  bool keep_up(uint64_t work, uint64_t events, const Budget& budget);
  uint64_t count() const { return count_; }

 private:
  void begin();

  Setup setup_;
  Findings& findings_;
  std::mutex mutex_;
  std::optional<Explorer> sample_;
  uint64_t searched_ = 0;
  uint64_t sampled_ = 0;
  uint64_t count_ = 0;
};

}  // namespace gpubmc::dpor
