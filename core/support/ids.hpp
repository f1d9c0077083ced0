// Strong ids. Each indexes one flat vector; kNone<Id> is the absent one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpubmc {

enum class Reg : uint32_t {};
enum class CodeBlockId : uint32_t {};
enum class LoopId : uint32_t {};
enum class FunctionId : uint32_t {};
enum class InstructionId : uint32_t {};
enum class SiteId : uint32_t {};
enum class TypeId : uint32_t {};
enum class VariableId : uint32_t {};
enum class ObjectId : uint32_t {};  // 0 is the null pointer's
enum class ThreadId : uint32_t {};  // 0 is the host's first thread
enum class EventId : uint32_t {};

template <class Id>
  requires std::is_enum_v<Id>
inline constexpr Id kNone = static_cast<Id>(UINT32_MAX);

template <class Id>
  requires std::is_enum_v<Id>
constexpr uint32_t index(Id id) {
  return static_cast<uint32_t>(id);
}

template <class Id>
constexpr Id make_id(size_t position) {
  return static_cast<Id>(position);
}

constexpr uint64_t mix(uint64_t seed, uint64_t value) {
  uint64_t x = seed + 0x9e3779b97f4a7c15 * (value + 1);
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// Names one execution of an instruction within a thread: a hash of the instruction, the calls that led to it and the
// iterations of the loops round it. It does not depend on the branches taken, so the unroller, which follows all
// paths at once, and the interpreter, which follows one, agree on it.
enum class Instance : uint64_t {};

constexpr Instance instance_of(Instance context, InstructionId instruction) {
  return Instance{mix(static_cast<uint64_t>(context), index(instruction))};
}
// Of the branch that ends a block.
constexpr Instance branch_instance(Instance context, CodeBlockId block) {
  return Instance{mix(static_cast<uint64_t>(context), (uint64_t{3} << 32) + index(block))};
}
constexpr Instance first_iteration(Instance context, LoopId loop) {
  return Instance{mix(static_cast<uint64_t>(context), (uint64_t{1} << 32) + index(loop))};
}
constexpr Instance next_iteration(Instance context) {
  return Instance{mix(static_cast<uint64_t>(context), uint64_t{2} << 32)};
}

// An instance in a given thread.
struct Moment {
  ThreadId thread{};
  Instance instance{};
  bool operator==(const Moment&) const = default;
};

struct MomentHash {
  size_t operator()(const Moment& moment) const {
    return mix(static_cast<uint64_t>(moment.instance), index(moment.thread));
  }
};

}  // namespace gpubmc
