// Puts the threads, memory, values and events of one execution into words.
#pragma once

#include "core/execution/execution.hpp"
#include "report/explain/element_names.hpp"
#include "report/report.hpp"

namespace gpubmc::report {

class Narrator {
 public:
  Narrator(const Code& code, const Execution& execution) : code_(code), execution_(execution) {}

  const Code& code() const { return code_; }
  const Execution& execution() const { return execution_; }
  bool is_harness() const { return code_.host_device != kHostDevice; }

  // The call stack, without the frames in gpubmc's own headers and runtime.
  CallStack stack(SiteId site, StackId calls = kNone<StackId>) const;
  CallStack stack(const Event& event) const { return stack(event.site, event.stack); }

  ThreadName thread(ThreadId id, const Place& place) const;
  ThreadName thread(ThreadId id) const { return thread(id, execution_.threads.at(id).place); }
  ThreadName thread(const Event& event) const { return thread(event.thread, event.place); }
  // How far one thread is from another, as in "it is in another block".
  std::string_view elsewhere(Scope distance) const;

  // Null when the id is no object's.
  const ObjectInfo* info(ObjectId id) const;
  // These come with the names of the source in backquotes.
  std::string object(ObjectId id) const;
  std::string element(ObjectId id, int64_t offset, unsigned size) const;
  std::string element(const Event& access) const { return element(access.object, access.offset, access.size); }

  std::string value(uint64_t bits, unsigned width, TypeId type) const;
  std::string value(ObjectId id, int64_t offset, unsigned size, uint64_t bits) const;
  std::string value(const Event& access) const {
    return value(access.object, access.offset, access.size, access.value);
  }

  // The Write of the read-modify-write that `id` is half of; any other event stands for itself.
  EventId whole(EventId id) const;
  // "fence", "store to `flag`", "load of `flag`", "update of `flag`".
  std::string noun(EventId id) const;
  Step step(EventId id) const;
  // A step for the place at which the thread stopped or waits.
  Step stopped(ThreadId id, std::string action) const;

 private:
  const Variable* variable(ObjectId id) const;
  Element locate(ObjectId id, int64_t offset, unsigned size) const;
  std::string pointer(uint64_t address) const;
  Order order(EventId id) const;
  std::string action(EventId id) const;

  const Code& code_;
  const Execution& execution_;
};

// "1 byte", "4 bytes".
std::string counted(uint64_t count, std::string_view noun);
// "global memory only" and the like.
std::string_view describe(Spaces spaces);

}  // namespace gpubmc::report
