// Finds races and uses after free while an execution grows, with vector clocks. What it finds are only suspects:
// replay confirms each with the plain axioms.
#pragma once

#include <set>

#include "core/execution/context.hpp"
#include "core/ir/scope_summary.hpp"
#include "core/model/release_sequences.hpp"

namespace gpubmc {

class RaceDetector {
 public:
  struct Suspect {
    FindingKind kind{};
    EventId first{};
    EventId second{};
  };

  RaceDetector(const Code& code, const Execution& execution, const Options& options)
      : execution_(execution),
        options_(options),
        sequences_(execution),
        has_non_coherent_load_(code.has_non_coherent_load()) {}

  // Takes each event of the execution, in order.
  void add(EventId id);
  // Of the checked kinds, one for each pair of sites, in the order found.
  const std::vector<Suspect>& suspects() const { return suspects_; }
  bool saw_race() const { return saw_race_; }

 private:
  // For each thread, its last event that happens before; sorted, and shared by all who know the same.
  using Clock = std::shared_ptr<const std::vector<std::pair<ThreadId, EventId>>>;
  using Clocks = std::array<Clock, 2>;  // by Space

  struct Thread {
    Clocks clocks;
    std::vector<EventId> unacquired;  // atomic reads that a later fence may make synchronise
  };
  // The accesses to eight aligned bytes that a later one could race with.
  struct Word {
    std::vector<EventId> plain_reads;
    std::vector<EventId> plain_writes;
    std::vector<EventId> atomics;
    ScopeSummary atomic_scopes;
    bool atomics_have_one_extent = true;
  };

  bool knows(const Clock& clock, EventId event) const;
  bool ordered(EventId earlier, const Event& now, Space space);
  Clock joined(const Clock& own, const std::vector<EventId>& events, Space space) const;
  void acquire(Thread& thread, EventId read, const Event& tail);
  void pass(Thread& thread, SyncPointId sync_point);
  void touch(Word& word, EventId id);
  void compare(std::vector<EventId>& earlier, EventId id);
  void watch_lifetime(EventId id);
  void suspect(FindingKind kind, EventId first, EventId second);

  const Execution& execution_;
  const Options& options_;
  ReleaseSequences sequences_;
  bool has_non_coherent_load_;
  std::unordered_map<ThreadId, Thread> threads_;
  std::unordered_map<EventId, Clocks> published_;  // at releases, and at events before a SyncPoint
  std::unordered_map<SyncPointId, Clocks> passed_;
  std::unordered_map<ObjectId, std::unordered_map<int64_t, Word>> words_;
  std::unordered_map<ObjectId, std::vector<EventId>> heap_uses_;
  std::unordered_map<ObjectId, EventId> freed_;
  std::set<std::tuple<FindingKind, SiteId, SiteId>> seen_;
  std::vector<Suspect> suspects_;
  bool saw_race_ = false;
};

}  // namespace gpubmc
