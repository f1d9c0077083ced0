// The ids of the threads and objects that come into being as a program runs.
#pragma once

#include <mutex>
#include <unordered_map>

#include "core/ir/code.hpp"

namespace gpubmc {

// Hands out ids by who asks and when, so that asking again, in another execution or another engine, gives the same
// id, and with it the same pointer values. Safe to use from several threads.
class Registry {
 public:
  explicit Registry(const Code& code) : next_object_(code.objects.size()) {}

  ObjectId allocation(Moment moment);
  ObjectId shared_object(ThreadId first_in_block, uint32_t slot);
  ThreadId first_thread(Moment moment, uint64_t count);

 private:
  std::mutex mutex_;
  std::unordered_map<Moment, ObjectId, MomentHash> objects_;
  std::unordered_map<Moment, ThreadId, MomentHash> threads_;
  uint64_t next_object_;
  uint64_t next_thread_ = 1;
};

}  // namespace gpubmc
