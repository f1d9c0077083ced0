// What a pass has seen, apart from findings. Tallies of subtrees add up to the same in any order.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/execution/finding.hpp"

namespace gpubmc::dpor {

struct Tally {
  uint64_t executions = 0;  // in which every thread exits
  uint64_t blocked = 0;     // the others
  uint64_t revisits = 0;
  uint64_t work = 0;
  uint64_t most_events = 0;
  bool any_uncut = false;  // an execution in which no assumption failed and no thread merely had yet to look again
  bool pruned = false;
  // A read acquired from behind a write that it conflicts with, so a pruned wait might have raced with that write.
  bool pruning_is_doubtful = false;
  bool guessed_narrow = false;
  FindingKinds stopped_by;  // the unchecked kinds that stopped a thread
  std::optional<SiteId> guess;
  std::optional<SiteId> iterations_cut;
  std::optional<SiteId> length_cut;
  std::optional<std::string> error;
  std::optional<std::string> inexact;                // why some executions were left out
  std::optional<std::string> unconfirmed;            // a fault of our own, unless `error` explains it
  std::map<std::vector<uint64_t>, uint64_t> states;  // with how many executions end in each

  void add(const Tally& other);
};

template <class T>
void keep_least(std::optional<T>& least, const std::optional<T>& other) {
  if (other && (!least || *other < *least)) least = other;
}

}  // namespace gpubmc::dpor
