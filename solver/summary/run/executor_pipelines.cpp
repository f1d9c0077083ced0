// A pipeline is a launch with split barriers, the async proxy or clusters. Its summary follows nothing in shared
// memory, and records what the proof of one block needs to know of the rest.
#include "core/ir/device_functions.hpp"
#include "solver/summary/run/executor.hpp"

namespace gpubmc::summary {
namespace {

constexpr Int kMaxKnownOffset = 1 << 16;

bool needs_pipeline(const Instruction& instruction) {
  return instruction.op == Op::Test || instruction.op == Op::InBlock ||
         instruction.access.barrier_use != BarrierUse::None ||
         (instruction.op == Op::Issue && instruction.agent != AgentKind::Copy &&
          instruction.agent != AgentKind::Matrix);
}

}  // namespace

bool Executor::is_pipeline(const Grid& grid) {
  bool is_needed = grid.cluster.volume() > 1;
  if (is_needed || !code_.is_asynchronous) return is_needed;
  for (const FunctionId function : reachable_functions(code_, {grid.function}, IndirectCalls::ReachNothing))
    for_each_instruction(code_[function], [&](const Instruction& own) { is_needed |= needs_pipeline(own); });
  return is_needed;
}

// Says whether the access is taken to be to shared memory. The block's proof fails if it is not.
bool Executor::leave_to_block(Frame& frame, const Instruction& access) {
  const StateSpaces allowed = access.access.state_spaces;
  if (allowed != StateSpaces::Shared && access.access.barrier_use == BarrierUse::None && access.op != Op::Test) {
    const auto is_shared = [&](const std::pair<Condition, Int>& target) {
      const Memory::Object* object = memory_.find(make_id<ObjectId>(target.second));
      return object != nullptr && object->info.storage == Storage::Shared;
    };
    const auto targets = words_.cases(value(frame, access.object()));
    if (!targets.empty() && std::ranges::none_of(targets, is_shared)) return false;
  }
  if (!overlap(allowed, StateSpaces::Shared))
    doubt(kAlways, std::nullopt, access.site, "the object that this pointer belongs to is not known");
  if (!words_.is_guessing) pipeline()->uses.push_back({&access});
  const uint64_t name = fresh(frame, access, {0, 1}).hash();
  for (const Operand& result : access.results) {
    frame.registers[result.bits] = words_.opaque(
        mix(name, result.bits), result.width == 1 ? Range{0, 1} : Range::of_any(result.width), kCoordinates);
  }
  return true;
}

// The launch runs again if it turns out to write an object whose version it has taken.
void Executor::hand_over(const Instruction& access, ObjectId id, Form offset) {
  if (pipeline() == nullptr || words_.is_guessing) return;
  const bool is_own = memory_.find(id)->info.owner != kNone<ThreadId>;
  Handover::Use use{&access, is_own ? Handover::Place::Stack : Handover::Place::Global};
  if (!is_own && access.op == Op::Load && offset.is_constant() && offset.constant >= 0 &&
      offset.constant < kMaxKnownOffset && !task_->written.contains(id)) {
    if (const Form loaded = memory_.read(id, offset, access.access_size(), guard_); loaded.is_constant()) {
      task_->effects.versions[id] = memory_.version(id);
      use = {&access, Handover::Place::Known, id, static_cast<uint32_t>(offset.constant),
             static_cast<uint64_t>(loaded.constant)};
    }
  }
  pipeline()->uses.push_back(use);
}

void Executor::hand_over(const Edge& edge) {
  if (pipeline() != nullptr && !words_.is_guessing) pipeline()->edges.push_back(&edge);
}

}  // namespace gpubmc::summary
