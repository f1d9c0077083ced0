#include "core/execution/registry.hpp"

#include "core/execution/grid.hpp"
#include "core/ir/arithmetic.hpp"
#include "core/support/errors.hpp"

namespace gpubmc {

ObjectId Registry::allocation(Moment moment) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, added] = objects_.try_emplace(moment, make_id<ObjectId>(next_object_));
  if (added && ++next_object_ > kMaxObjects) {
    throw LimitReached("the program makes more than " + std::to_string(kMaxObjects) +
                       " objects; check a smaller launch");
  }
  return entry->second;
}

ObjectId Registry::shared_object(ThreadId first_in_block, uint32_t slot) {
  return allocation({first_in_block, Instance{slot}});
}

ThreadId Registry::first_thread(Moment moment, uint64_t count) {
  const std::scoped_lock lock(mutex_);
  moment.instance = Instance{mix(static_cast<uint64_t>(moment.instance), count)};
  const auto [entry, added] = threads_.try_emplace(moment, make_id<ThreadId>(next_thread_));
  if (added) next_thread_ += count;
  if (next_thread_ > 4 * kMaxThreads) throw LimitReached("the program starts too many threads; check smaller launches");
  return entry->second;
}

}  // namespace gpubmc
