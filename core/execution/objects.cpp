#include "core/execution/objects.hpp"

namespace gpubmc {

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
