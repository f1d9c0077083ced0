// What a pass has seen, apart from findings: its counts, and all that keeps it from being a proof. Adding is
// commutative, so the result does not depend on how the pass was divided among threads.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/execution/concessions.hpp"
#include "core/execution/finding.hpp"
#include "core/execution/verdict.hpp"

namespace gpubmc::dpor {

struct PassStats {
  uint64_t executions = 0;  // in which every thread exits
  uint64_t blocked = 0;     // the others
  uint64_t revisits = 0;
  uint64_t work = 0;
  uint64_t most_events = 0;
  bool any_uncut = false;  // an execution in which no assumption failed and no thread merely had yet to look again
  bool any_gets_through = false;  // an execution in which a thread exits, and one of each launch
  bool pruned = false;            // a read was skipped; see Explorer::only_waits
  // An acquire read conflicted with a write that did not happen before it. Whether they race then depends on the read's
  // source, so pruning sources may have hidden a race.
  bool pruning_may_hide_race = false;
  bool guessed_narrow = false;  // an unknown was guessed that Pass::enumerates would cover
  FindingKinds stopped_by;      // the unchecked kinds that stopped a thread
  Concessions concessions;      // that some execution needed
  Reached reached;
  std::optional<SiteId> guess;                       // where a guessed value decided something
  std::optional<SiteId> iterations_cut;              // a loop that reached Pass::bound
  std::optional<SiteId> length_cut;                  // where a thread reached Pass::length
  std::optional<std::string> error;                  // an unsupported construct that was reached
  std::optional<std::string> incomplete;             // why some executions were left out
  std::optional<std::string> unconfirmed;            // a failed replay: our bug, unless `error` explains it
  std::map<std::vector<uint64_t>, uint64_t> states;  // with how many executions end in each

  void add(const PassStats& other);
};

// Keeps the least, not the first, so that the message is the same in any order of exploration.
template <class T>
void keep_least(std::optional<T>& least, const std::optional<T>& other) {
  if (other && (!least || *other < *least)) least = other;
}

}  // namespace gpubmc::dpor
