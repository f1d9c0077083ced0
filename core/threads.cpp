#include "core/threads.hpp"

#include "core/arithmetic.hpp"
#include "core/context.hpp"

namespace gpubmc {

uint32_t Grid::position(ThreadId thread, Position which, unsigned axis) const {
  switch (which) {
    case Position::ThreadIndex: return threads.coordinate(rank_in_block(thread), axis);
    case Position::BlockIndex: return blocks.coordinate(block_number(thread), axis);
    case Position::BlockSize: return threads.extent[axis];
    case Position::GridNumber: return index(first);
    case Position::GridSize: break;
  }
  return blocks.extent[axis];
}

Place Grid::place(ThreadId thread, uint32_t warp_size) const {
  if (!on_device) return {device, 0, index(thread)};
  return {device, index(first_in_block(thread)), index(thread) - rank_in_block(thread) % warp_size};
}

Grid host_thread(const Code& code, FunctionId function) { return {.function = function, .device = code.host_device}; }

Grid requested_grid(const Code& code, const Instruction& start, std::span<const uint64_t> operands) {
  const auto refuse = [&](const std::string& why) { return InputError(code.source.where(start.site) + ": " + why); };
  Grid grid = host_thread(code, code.function_at(operands[0]));
  if (grid.function == kNone<FunctionId>) throw refuse("a thread is started on something that is not a function");
  if (start.op == Op::Spawn) return grid;
  grid.on_device = true;
  uint64_t size = 1;
  for (unsigned i = 0; i < 6; ++i) {
    (i < 3 ? grid.blocks : grid.threads).extent[i % 3] = static_cast<uint32_t>(operands[1 + i]);
    size *= operands[1 + i];
    if (size == 0) throw refuse("the launch has no threads");
    if (size > kMaxThreads) throw refuse("the launch has more than " + std::to_string(kMaxThreads) + " threads");
  }
  grid.shared_bytes = static_cast<uint32_t>(operands[7]);
  grid.device = static_cast<uint32_t>(operands[8]);
  return grid;
}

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

ObjectInfo static_object_info(const StaticObject& object) {
  return {object.storage, object.size, object.unknown_contents, object.variable};
}

ObjectInfo shared_object_info(const SharedVariable& variable, const Grid& grid, ThreadId thread) {
  return {.storage = Storage::Shared,
          .size = variable.size.value_or(grid.shared_bytes),
          .unknown_contents = !variable.zeroed,
          .variable = variable.variable,
          .owner = grid.first_in_block(thread)};
}

ObjectInfo allocation_info(const Instruction& allocate, uint64_t size, const Grid& grid, ThreadId thread) {
  const bool is_private = grid.on_device && allocate.storage == Storage::Stack;
  return {allocate.storage,  size,          !allocate.zeroed,
          allocate.variable, allocate.site, is_private ? thread : kNone<ThreadId>};
}

Fault object_fault(ObjectId id, const ObjectInfo* object, bool writes, const Grid& grid, ThreadId thread) {
  if (index(id) == 0) return Fault::Null;
  if (object == nullptr || object->storage == Storage::Function) return Fault::Wild;
  if (writes && object->storage == Storage::Constant) return Fault::ReadOnly;
  if (object->owner == kNone<ThreadId>) return Fault::None;
  const ThreadId asker = object->storage == Storage::Shared ? grid.first_in_block(thread) : thread;
  return asker == object->owner ? Fault::None : Fault::Foreign;
}

Fault offset_fault(const ObjectInfo& object, int64_t offset, unsigned size, unsigned alignment) {
  const auto start = static_cast<uint64_t>(offset);
  if (object.size && (size > *object.size || start > *object.size - size)) return Fault::OutOfBounds;
  return (start & (alignment - 1)) == 0 ? Fault::None : Fault::Misaligned;
}

}  // namespace gpubmc
