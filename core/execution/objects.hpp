// Objects at run time, and the rules by which an access to one faults. Every engine applies these same rules.
#pragma once

#include "core/execution/grid.hpp"

namespace gpubmc {

// What is known of an object while a program runs.
struct ObjectInfo {
  Storage storage = Storage::Global;
  std::optional<uint64_t> size;
  bool unknown_contents = false;
  VariableId variable = kNone<VariableId>;
  SiteId allocated_at = kNone<SiteId>;
  // Shared: the first thread of its block. Stack on a device: its thread. Only they and the rest of the block's
  // cluster may touch those.
  ThreadId owner = kNone<ThreadId>;
  uint32_t cluster = 0;  // Shared: as in Place
  uint32_t slot = 0;     // Shared
  bool is_constant_memory = false;
  Home home;
  Allocator allocator = Allocator::Malloc;
};

ObjectInfo static_object_info(const StaticObject& object);
ObjectInfo shared_object_info(const Code& code, uint32_t slot, const Grid& grid, ThreadId thread);
ObjectInfo allocation_info(const Instruction& allocate, uint64_t size, const Grid& grid, ThreadId thread);

enum class Fault : uint8_t {
  None,
  Null,
  Wild,
  OutOfBounds,
  Misaligned,
  Foreign,
  Unreachable,  // see Home
  ReadOnly,
  WrongStateSpace,
  BadFree,
  WrongFree,  // by another Allocator, or on the other side
  BadCall,
  Misuse,  // see Terminator::Kind
};

// As a device sees it. What the compiler knows to be constant may be put in either of two.
StateSpaces state_spaces_of(const ObjectInfo& object);

// The faults that do not depend on the offset. `object` is null when no object has the id.
Fault object_fault(ObjectId id, const ObjectInfo* object, const Instruction& access, const Grid& grid, ThreadId thread);
Fault offset_fault(const ObjectInfo& object, int64_t offset, unsigned size, unsigned alignment);
// The result of Op::RankOf.
uint32_t rank_of(const ObjectInfo* object, const Grid& grid, ThreadId thread);
// Whether an access must lie, in `xb`, between the start and the exit of the block whose shared memory it touches: it
// comes from another block, or by the async proxy.
bool needs_running_block(const ObjectInfo& object, const Grid& grid, const Place& place);
// Where an access counts as made. `place` is its thread's.
Place place_of_access(const ObjectInfo& object, const AccessMode& mode, const Grid& grid, const Place& place);
// Of a Free of the start of the object.
Fault free_fault(const ObjectInfo* object, const Instruction& free, const Grid& grid);

}  // namespace gpubmc
