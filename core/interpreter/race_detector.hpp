// Finds races, lapses and uses after free while an execution grows, with vector clocks. What it finds are only
// suspects: replay confirms each with the plain axioms.
#pragma once

#include <set>

#include "core/execution/context.hpp"
#include "core/interpreter/lapse_detector.hpp"
#include "core/ir/scope_summary.hpp"

namespace gpubmc {

class RaceDetector {
 public:
  struct Suspect {
    FindingKind kind{};
    EventId first{};
    EventId second{};  // of a lapse, the same
  };

  RaceDetector(const Code& code, const Execution& execution, const Options& options)
      : execution_(execution),
        options_(options),
        clocks_(execution),
        lapses_(execution, clocks_),
        has_non_coherent_load_(code.has_non_coherent_load()) {}

  // Takes each event of the execution, in order.
  void add(EventId id);
  // Of the checked kinds, one for each pair of sites, in the order found.
  const std::vector<Suspect>& suspects() const { return suspects_; }
  bool saw_race() const { return saw_race_; }

 private:
  // The accesses to eight aligned bytes that a later one could race with.
  struct Word {
    std::vector<EventId> plain_reads;
    std::vector<EventId> plain_writes;
    std::vector<EventId> atomics;
    ScopeSummary atomic_scopes;
    bool atomics_have_one_extent = true;
    bool has_only_steps = true;  // among its atomics, and those have no scope race
  };

  bool is_overwritten(EventId earlier, const Event& now);
  void touch(Word& word, EventId id);
  void compare(std::vector<EventId>& earlier, EventId id);
  void watch_lifetime(EventId id);
  void suspect(FindingKind kind, EventId first, EventId second);

  const Execution& execution_;
  const Options& options_;
  EventClocks clocks_;
  LapseDetector lapses_;
  bool has_non_coherent_load_;
  // By word, the last plain write of an agent to each byte; 0 where there is none.
  std::unordered_map<ObjectId, std::unordered_map<int64_t, std::array<EventId, 8>>> agents_writes_;
  std::unordered_map<ObjectId, std::unordered_map<int64_t, Word>> words_;
  std::unordered_map<ObjectId, std::vector<EventId>> heap_uses_;
  std::unordered_map<ObjectId, EventId> freed_;
  std::set<std::tuple<FindingKind, SiteId, SiteId>> seen_;
  std::vector<Suspect> suspects_;
  bool saw_race_ = false;
};

}  // namespace gpubmc
