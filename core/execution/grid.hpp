// The threads that a launch starts, and the place of each among the scopes.
#pragma once

#include <span>

#include "core/ir/code.hpp"

namespace gpubmc {

// Of a launch whose threads all run.
inline constexpr uint64_t kMaxThreads = uint64_t{1} << 24;
inline constexpr std::string_view kTooManyThreads = "the launch has more than 16777216 threads";

// The part of a launch that a replay runs. Only these blocks have thread ids.
struct Selection {
  uint8_t count = 0;
  std::array<uint64_t, 2> blocks{};
  // If not 0, only two runs of so many threads run: those with one of these ranks, each in its block. The others count
  // as having reached every barrier.
  uint32_t unit = 0;
  std::array<uint32_t, 2> ranks{};
};

// Where an agent comes from. It has its issuer's place.
struct AgentOrigin {
  AgentKind kind = AgentKind::None;
  ThreadId issuer{};
  ThreadId launch{};  // the first thread of the issuer's grid
  Place place;
};

// The threads that one Spawn, Launch or Issue starts. Their ids are consecutive, block by block, and the first is the
// handle.
struct Grid {
  ThreadId first{};
  FunctionId function{};
  bool on_device = false;  // false: one host thread
  Dim3 blocks;
  Dim3 threads;  // in each block
  uint32_t shared_bytes = 0;
  uint32_t device = kHostDevice;
  bool is_cooperative = false;
  Dim3 cluster;              // in blocks
  uint32_t predecessor = 0;  // see Position
  AgentOrigin origin;
  std::optional<Selection> selection;

  bool is_agent() const { return origin.kind != AgentKind::None; }
  // The first thread of the launch that it is part of.
  ThreadId launch() const { return is_agent() ? origin.launch : first; }
  uint64_t size() const { return (selection ? selection->count : blocks.volume()) * threads.volume(); }
  bool runs(ThreadId thread) const;
  bool contains(ThreadId thread) const { return thread >= first && index(thread) - index(first) < size(); }
  uint32_t rank_in_block(ThreadId thread) const { return (index(thread) - index(first)) % threads.volume(); }
  uint64_t block_number(ThreadId thread) const {
    const uint64_t position = (index(thread) - index(first)) / threads.volume();
    return selection ? selection->blocks[position] : position;
  }
  ThreadId first_in_block(ThreadId thread) const { return make_id<ThreadId>(index(thread) - rank_in_block(thread)); }
  uint32_t rank_in_cluster(ThreadId thread) const;  // of its block
  // The first thread of the block with that rank in the thread's cluster.
  ThreadId block_in_cluster(ThreadId thread, uint32_t rank) const;
  uint32_t position(ThreadId thread, Position which, unsigned axis) const;
  Place place(ThreadId thread, uint32_t warp_size) const;
};

Grid host_thread(const Code& code, FunctionId function);
// Less `first`. `place` is the issuer's.
Grid agent_grid(FunctionId function, AgentKind kind, const Grid& launch, ThreadId issuer, const Place& place);
// The grid that a Spawn or Launch asks for, less `first`, given the concrete values of its leading operands. Throws
// InputError if there is no such function or the shape is empty or, without a selection, beyond kMaxThreads.
Grid requested_grid(const Code& code, const Instruction& start, std::span<const uint64_t> operands,
                    const std::optional<Selection>& selection = std::nullopt);

}  // namespace gpubmc
