#include "core/execution/objects.hpp"

namespace gpubmc {
namespace {

Home home_of(const Grid& grid) {
  return grid.on_device ? Home{Home::Kind::Device, static_cast<uint8_t>(grid.device)} : Home{Home::Kind::Host};
}

bool is_at_home(Home home, const Grid& grid) {
  const Home own = home_of(grid);
  return home.kind == Home::Kind::Anywhere || (home.kind == own.kind && home.device == own.device);
}

// The runtime does not know of what a kernel has allocated, and so can neither copy it nor grant access to it.
bool can_reach(const ObjectInfo& object, const AccessMode& mode, const Grid& grid) {
  if (is_at_home(object.home, grid)) return true;
  const bool is_of_kernel = object.home.kind == Home::Kind::Device && object.storage == Storage::Heap &&
                            object.allocator != Allocator::Runtime;
  return mode.is_unrestricted && object.home.kind != Home::Kind::Nowhere && !is_of_kernel;
}

}  // namespace

ObjectInfo static_object_info(const StaticObject& object) {
  return {.storage = object.storage,
          .size = object.size,
          .unknown_contents = object.unknown_contents,
          .variable = object.variable,
          .is_constant_memory = object.is_constant_memory,
          .home = object.home};
}

ObjectInfo shared_object_info(const Code& code, uint32_t slot, const Grid& grid, ThreadId thread) {
  const SharedVariable& variable = code.shared[slot];
  return {.storage = Storage::Shared,
          .size = variable.is_unbounded ? std::nullopt : std::optional(variable.size.value_or(grid.shared_bytes)),
          .unknown_contents = !variable.zeroed,
          .variable = variable.variable,
          .owner = grid.first_in_block(thread),
          .cluster = grid.place(thread, 1).cluster,
          .slot = slot};
}

ObjectInfo allocation_info(const Instruction& allocate, uint64_t size, const Grid& grid, ThreadId thread) {
  const bool is_private = grid.on_device && allocate.storage == Storage::Stack;
  return {.storage = allocate.storage,
          .size = size,
          .unknown_contents = !allocate.zeroed,
          .variable = allocate.variable,
          .allocated_at = allocate.site,
          .owner = is_private ? thread : kNone<ThreadId>,
          .home = allocate.home.kind == Home::Kind::Caller ? home_of(grid) : allocate.home,
          .allocator = allocate.allocator};
}

StateSpaces state_spaces_of(const ObjectInfo& object) {
  if (object.is_constant_memory) return StateSpaces::Constant;
  if (object.storage == Storage::Constant) return StateSpaces::GlobalOrConstant;
  if (object.storage == Storage::Shared) return StateSpaces::Shared;
  return object.owner != kNone<ThreadId> ? StateSpaces::Local : StateSpaces::Global;
}

Fault object_fault(ObjectId id, const ObjectInfo* object, const Instruction& access, const Grid& grid,
                   ThreadId thread) {
  if (index(id) == 0) return Fault::Null;
  if (object == nullptr || object->storage == Storage::Function) return Fault::Wild;
  if (object->owner == kNone<ThreadId> && !can_reach(*object, access.access, grid)) return Fault::Unreachable;
  const bool is_read_only = object->storage == Storage::Constant || (object->is_constant_memory && grid.on_device);
  if (!only_reads(access.op) && is_read_only) return Fault::ReadOnly;
  if (const StateSpaces allowed = access.access.state_spaces;
      allowed != StateSpaces::All && grid.on_device && !overlap(allowed, state_spaces_of(*object))) {
    return Fault::WrongStateSpace;
  }
  if (object->owner == kNone<ThreadId>) return Fault::None;
  if (object->storage != Storage::Shared) return thread == object->owner ? Fault::None : Fault::Foreign;
  if ((grid.is_agent() ? grid.origin.place.block : index(grid.first_in_block(thread))) == index(object->owner))
    return Fault::None;
  const bool is_in_cluster = object->cluster != 0 && object->cluster == grid.place(thread, 1).cluster;
  return is_in_cluster && !access.access.needs_own_block ? Fault::None : Fault::Foreign;
}

uint32_t rank_of(const ObjectInfo* object, const Grid& grid, ThreadId thread) {
  const bool is_in_cluster = object != nullptr && object->storage == Storage::Shared && grid.contains(object->owner) &&
                             grid.block_in_cluster(object->owner, 0) == grid.block_in_cluster(thread, 0);
  return is_in_cluster ? grid.rank_in_cluster(object->owner) + 1 : 0;
}

// The frontend's own variables, which alone are zeroed, last as long as the cluster.
bool needs_running_block(const ObjectInfo& object, const Grid& grid, const Place& place) {
  return object.storage == Storage::Shared && object.unknown_contents &&
         (index(object.owner) != place.block || traits(grid.origin.kind).path == Path::AsyncProxy);
}

Place place_of_access(const ObjectInfo& object, const AccessMode& mode, const Grid& grid, const Place& place) {
  if (!grid.is_agent() || mode.barrier_use != BarrierUse::Step || object.storage != Storage::Shared) return place;
  return {place.device, index(object.owner), index(object.owner), object.cluster};
}

Fault offset_fault(const ObjectInfo& object, int64_t offset, unsigned size, unsigned alignment) {
  const auto start = static_cast<uint64_t>(offset);
  if (object.size && (size > *object.size || start > *object.size - size)) return Fault::OutOfBounds;
  return (start & (alignment - 1)) == 0 ? Fault::None : Fault::Misaligned;
}

Fault free_fault(const ObjectInfo* object, const Instruction& free, const Grid& grid) {
  if (object == nullptr || object->storage != Storage::Heap) return Fault::BadFree;
  const bool is_on_right_side = free.allocator == Allocator::Runtime || is_at_home(object->home, grid);
  return object->allocator == free.allocator && is_on_right_side ? Fault::None : Fault::WrongFree;
}

}  // namespace gpubmc
