// Threads and objects that come into being as a program runs, and the ids that all engines give them.
#pragma once

#include <mutex>
#include <unordered_map>

#include "core/code.hpp"

namespace gpubmc {

inline constexpr uint64_t kMaxThreads = uint64_t{1} << 24;

// The threads that one Spawn or Launch starts. Their ids are consecutive, block by block, and the first is the handle.
struct Grid {
  ThreadId first{};
  FunctionId function{};
  bool on_device = false;  // false: one host thread
  Dim3 blocks;
  Dim3 threads;  // in each block
  uint32_t shared_bytes = 0;
  uint32_t device = kHostDevice;

  uint64_t size() const { return blocks.volume() * threads.volume(); }
  bool contains(ThreadId thread) const { return thread >= first && index(thread) - index(first) < size(); }
  uint32_t rank_in_block(ThreadId thread) const { return (index(thread) - index(first)) % threads.volume(); }
  uint32_t block_number(ThreadId thread) const { return (index(thread) - index(first)) / threads.volume(); }
  ThreadId first_in_block(ThreadId thread) const { return make_id<ThreadId>(index(thread) - rank_in_block(thread)); }
  uint32_t position(ThreadId thread, Position which, unsigned axis) const;
  Place place(ThreadId thread, uint32_t warp_size) const;
};

Grid host_thread(const Code& code, FunctionId function);
// The grid that a Spawn or Launch asks for, less `first`, given the concrete values of its leading operands. Throws
// InputError if there is no such function or the shape is empty or beyond kMaxThreads.
Grid requested_grid(const Code& code, const Instruction& start, std::span<const uint64_t> operands);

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

// What is known of an object while a program runs.
struct ObjectInfo {
  Storage storage = Storage::Global;
  std::optional<uint64_t> size;
  bool unknown_contents = false;
  VariableId variable = kNone<VariableId>;
  SiteId allocated_at = kNone<SiteId>;
  // Shared: the first thread of its block. Stack on a device: its thread. Nobody else may touch those.
  ThreadId owner = kNone<ThreadId>;
};

ObjectInfo static_object_info(const StaticObject& object);
ObjectInfo shared_object_info(const SharedVariable& variable, const Grid& grid, ThreadId thread);
ObjectInfo allocation_info(const Instruction& allocate, uint64_t size, const Grid& grid, ThreadId thread);

enum class Fault : uint8_t { None, Null, Wild, OutOfBounds, Misaligned, Foreign, ReadOnly, BadFree, BadCall };

// The faults that do not depend on the offset. `object` is null when no object has the id.
Fault object_fault(ObjectId id, const ObjectInfo* object, bool writes, const Grid& grid, ThreadId thread);
Fault offset_fault(const ObjectInfo& object, int64_t offset, unsigned size, unsigned alignment);

}  // namespace gpubmc
