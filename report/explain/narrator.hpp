// Puts the threads, memory, values and events of one execution into words.
#pragma once

#include "core/execution/execution.hpp"
#include "report/explain/element_names.hpp"
#include "report/explain/iterations.hpp"
#include "report/report.hpp"

namespace gpubmc::report {

class Narrator {
 public:
  Narrator(const Code& code, const Execution& execution)
      : code_(code), execution_(execution), iterations_(code, execution) {}

  const Code& code() const { return code_; }
  const Execution& execution() const { return execution_; }
  bool is_harness() const { return code_.host_device != kHostDevice; }

  // The call stack, without the frames in gpubmc's own headers and runtime.
  CallStack stack(SiteId site, StackId calls = kNone<StackId>) const;
  // That of an agent is that of its issue.
  CallStack stack(const Event& event) const;
  CallStack stack(ThreadId stopped) const;

  ThreadName thread(ThreadId id, const Place& place) const;
  ThreadName thread(ThreadId id) const { return thread(id, execution_.threads.at(id).place); }
  ThreadName thread(const Event& event) const { return thread(event.thread, event.place); }
  // "warp 2 of block 0", and "block 0".
  std::string warp(ThreadId id) const;
  std::string block(ThreadId first) const;
  // How far one thread is from another, as in "it is in another block".
  std::string_view elsewhere(Scope distance) const;

  // See Iterations.
  void tell_apart(EventId first, EventId second) { iterations_.tell_apart(first, second); }
  std::optional<Iteration> iteration(EventId id) const { return iterations_.of(id); }
  // " in iteration 5", or nothing.
  std::string when(EventId id) const;

  // Whether it is part of how the frontend models an instruction, and nothing that the user wrote.
  bool is_hidden(ObjectId id) const;
  bool is_hidden(const Event& event) const;

  // Null when the id is no object's.
  const ObjectInfo* info(ObjectId id) const;
  // These come with the names of the source in backquotes.
  std::string object(ObjectId id) const;
  std::string element(ObjectId id, int64_t offset, unsigned size) const;
  std::string element(const Event& access) const;
  // The split barrier that is accessed, and what it counts: an "arrival", a "thread" or a "warp".
  std::string barrier(const Event& access) const;
  std::string_view arriving_unit(const Event& access) const;

  std::string value(uint64_t bits, unsigned width, TypeId type) const;
  std::string value(ObjectId id, int64_t offset, unsigned size, uint64_t bits) const;
  std::string value(const Event& access) const;

  // The Write of the read-modify-write that `id` is half of; any other event stands for itself.
  EventId whole(EventId id) const;
  // "fence", "store to `flag`", "load of `flag`", "update of `flag`".
  std::string noun(EventId id) const;
  Step step(EventId id) const;
  // A step for the place at which the thread stopped or waits.
  Step stopped(ThreadId id, std::string action) const;

 private:
  CallStack stack_in(ThreadId thread, SiteId site, StackId calls) const;
  const Variable* variable(ObjectId id) const;
  Element locate(ObjectId id, int64_t offset, unsigned size) const;
  std::string pointer(uint64_t address) const;
  Order order(EventId id) const;
  std::string action(EventId id) const;
  std::string access_action(EventId id) const;
  ThreadName thread_in(const Grid& grid, ThreadId id, const Place& place) const;

  ThreadName agent(ThreadId id) const;
  // " in block 1", if the access is to the shared memory of another block.
  std::string whose(const Event& access) const;
  std::string hidden_barrier(const Event& access) const;
  std::string barrier_noun(const Event& access) const;
  std::string barrier_action(const Event& access) const;
  std::string issue_action(EventId id) const;
  static std::string wait_action(const Event& wait);

  const Code& code_;
  const Execution& execution_;
  Iterations iterations_;
};

// "1 byte", "4 bytes".
std::string counted(uint64_t count, std::string_view noun);
// "`wait_group 2`"
std::string spell_wait(const Event& wait);
// "global memory only" and the like.
std::string_view describe(Spaces spaces);

}  // namespace gpubmc::report
