// Grows an Execution event by event, and is its memory: it knows which write a read of a given rank sees.
#pragma once

#include "core/interpreter/race_detector.hpp"
#include "core/interpreter/replay.hpp"
#include "core/ir/ordinals.hpp"

namespace gpubmc {

class Recorder {
 public:
  Recorder(const Code& code, const Options& options, const Witness& witness);

  Execution& execution() { return *execution_; }
  std::shared_ptr<const Execution> share() const { return execution_; }
  const RaceDetector& detector() const { return detector_; }

  // Null if there is none.
  const ObjectInfo* object(ObjectId id);
  StackId stack(const std::vector<SiteId>& calls);
  IterationId iteration(LoopId loop, uint32_t number, IterationId outer);
  SyncPointId add_sync_point(std::vector<EventId> before, Spaces spaces, std::vector<EventId> outlasted = {});

  EventId add(const Event& event);
  // Fills in a read's sources and value. Without a rank it sees the last writes.
  void resolve(Event& read, std::optional<uint32_t> rank) const;
  EventId add_read(const Event& read);
  // Without a rank it becomes the last write.
  EventId add_write(Event write, std::optional<uint32_t> rank);

 private:
  const Pattern* pattern_of(ObjectId id) const;
  uint8_t initial_byte(ObjectId id, int64_t offset) const;
  const std::vector<EventId>& writes_near(ObjectId id, int64_t offset) const;

  const Code& code_;
  const Witness& witness_;
  std::shared_ptr<Execution> execution_ = std::make_shared<Execution>();
  std::map<ThreadId, ThreadState>::iterator last_thread_ = execution_->threads.end();
  RaceDetector detector_;
  std::unordered_map<ObjectId, std::unordered_map<int64_t, std::vector<EventId>>> writes_;  // by word, in `co`
  std::map<std::pair<SiteId, StackId>, StackId> stacks_;
  std::map<std::tuple<IterationId, LoopId, uint32_t>, IterationId> iterations_;
  std::set<std::pair<ObjectId, int64_t>> inputs_seen_;
  mutable std::unordered_map<ObjectId, Ordinals> ordinals_;  // made at the first read
};

}  // namespace gpubmc
