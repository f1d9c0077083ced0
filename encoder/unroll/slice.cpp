#include "encoder/unroll/slice.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/ir/control_flow.hpp"
#include "core/ir/liveness.hpp"

namespace gpubmc::encoder {
namespace {

bool is_acquire_fence(const Instruction& instruction) {
  return instruction.op == Op::Fence && acquires(instruction.access.order);
}

bool writes_memory(const Instruction& instruction) { return is_access(instruction.op) && !only_reads(instruction.op); }

// Besides the steering operands, a callee may need any argument, and `expected` decides whether there is a write.
std::span<const Operand> always_needed(const Instruction& instruction) {
  if (is_invocation(instruction.op) || instruction.op == Op::Test) return instruction.operands;
  return instruction.op == Op::CompareExchange ? std::span(instruction.operands).first(3) : instruction.steering();
}

bool surely_changes(const Instruction& update) {
  const Operand& amount = update.written();
  return (update.update == Update::Add || update.update == Update::Sub) && !amount.is_register && amount.bits != 0;
}

// The backward closure from what steers a thread, within one function.
class Tracer {
 public:
  Tracer(const Function& function, std::vector<bool>& needs_result, std::vector<bool>& keeps_value)
      : defined_(definitions(function)),
        live_(function.register_count),
        needs_result_(needs_result),
        keeps_value_(keeps_value) {
    for (const CodeBlock& block : function.blocks) {
      for (const Instruction& instruction : block.body) {
        if (writes_memory(instruction)) writers_[key(instruction.operands[0])].push_back(&instruction);
      }
    }
  }

  void need(const Operand& operand) {
    if (!operand.is_register || live_[operand.bits]) return;
    live_[operand.bits] = true;
    work_.push_back(operand.reg());
  }

  void need_result(const Instruction& instruction) {
    if (needs_result_[index(instruction.id)]) return;
    needs_result_[index(instruction.id)] = true;
    if (instruction.op == Op::Barrier) keep_value(instruction);
    if (is_access(instruction.op)) {
      // The writes through the same object operand are a safe bet; the unroller finds any others.
      for (const Instruction* writer : std::exchange(writers_[key(instruction.operands[0])], {})) keep_value(*writer);
    } else {
      for (const Operand& operand : instruction.operands) need(operand);
    }
  }

  void keep_value(const Instruction& instruction) {
    keeps_value_[index(instruction.id)] = true;
    for (const Operand& operand : instruction.operands) need(operand);
  }

  // Constants cost nothing, and a pointer is stored to be followed.
  bool is_worth_keeping(const Instruction& write) const {
    const Operand& value = write.operands.back();
    if (write.op == Op::Update && write.update != Update::Exchange) return false;
    return !value.is_register || std::ranges::any_of(defined_[value.bits], [](const Definition& definition) {
      return definition.instruction != nullptr && definition.instruction->op == Op::Address;
    });
  }

  std::vector<bool> finish() {
    while (!work_.empty()) {
      const Reg reg = work_.back();
      work_.pop_back();
      for (const Definition& definition : defined_[index(reg)]) {
        definition.instruction != nullptr ? need_result(*definition.instruction) : need(definition.moved);
      }
    }
    return std::move(live_);
  }

 private:
  static uint64_t key(const Operand& object) { return 2 * object.bits + (object.is_register ? 1 : 0); }

  Definitions defined_;
  std::vector<bool> live_;
  std::vector<Reg> work_;
  std::map<uint64_t, std::vector<const Instruction*>> writers_;
  std::vector<bool>& needs_result_;
  std::vector<bool>& keeps_value_;
};

}  // namespace

Slice::Slice(const Code& code, const Options& options, const Refinements& refinements)
    : needs_result_(code.instruction_count),
      keeps_value_(code.instruction_count),
      may_synchronise_(code.instruction_count) {
  for (const InstructionId id : refinements.needed_values) keeps_value_[index(id)] = true;
  bool has_fence = false;
  bool calls_indirectly = false;
  std::set<FunctionId> called;
  for (const Function& function : code.functions) {
    for (const CodeBlock& block : function.blocks) {
      for (const Instruction& instruction : block.body) {
        has_fence = has_fence || is_acquire_fence(instruction);
        if (instruction.op != Op::Call) continue;
        calls_indirectly = calls_indirectly || instruction.operands[0].is_register;
        called.insert(code.function_at(instruction.operands[0].bits));
      }
    }
  }
  for (const Function& function : code.functions) {
    mark_synchronising(function, has_fence,
                       calls_indirectly || called.contains(make_id<FunctionId>(functions_.size())));
    functions_.push_back(slice(code, function, !options.uses(Reduction::Slice)));
  }
}

Slice::FunctionSlice Slice::slice(const Code& code, const Function& function, bool keep_all) {
  Tracer tracer(function, needs_result_, keeps_value_);
  for (const CodeBlock& block : function.blocks) {
    // To see that an iteration is idle takes the loop's state and what its updates read and write.
    bool may_idle = false;
    for (LoopId loop = block.loop; loop != kNone<LoopId>; loop = code[loop].parent) {
      if (!code[loop].can_idle) continue;
      may_idle = true;
      for (const Reg reg : code[loop].state) tracer.need(Operand::of(reg, 0));
    }
    for (const Operand& operand : block.end.operands) tracer.need(operand);
    for (const Instruction& instruction : block.body) {
      if (only_yields_value(instruction.op) && !keep_all) continue;
      for (const Operand& operand : always_needed(instruction)) tracer.need(operand);
      const bool watched = instruction.op == Op::CompareExchange || is_step(instruction.access.barrier_use) ||
                           (may_idle && instruction.op == Op::Update && !surely_changes(instruction));
      if (watched || keep_all) tracer.need_result(instruction);
      if (keeps_value(instruction) || keep_all || instruction.access.allows_equal ||
          instruction.access.barrier_use != BarrierUse::None ||
          (writes_memory(instruction) && tracer.is_worth_keeping(instruction))) {
        tracer.keep_value(instruction);
      }
    }
  }
  FunctionSlice sliced{.live = tracer.finish()};
  for (const CodeBlock& block : function.blocks) {
    auto& body = sliced.bodies.emplace_back();
    for (const Instruction& instruction : block.body) {
      if (needs_result(instruction) || (!only_yields_value(instruction.op) && !instruction.only_exchanges))
        body.push_back(&instruction);
      const bool is_needed = writes_memory(instruction) ? keeps_value(instruction) : needs_result(instruction);
      if (!is_needed && (is_access(instruction.op) || only_yields_value(instruction.op))) ++values_left_out_;
    }
  }
  return sliced;
}

void Slice::mark_synchronising(const Function& function, bool fence_elsewhere, bool is_called) {
  const auto may_fence = [&](const Instruction& instruction) {
    return is_acquire_fence(instruction) || (fence_elsewhere && instruction.op == Op::Call);
  };
  const auto sources = predecessors(function);
  std::vector<bool> fence_after(function.blocks.size());
  std::vector<CodeBlockId> work;
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    const CodeBlock& block = function.blocks[at];
    fence_after[at] = fence_elsewhere && is_called && block.end.kind == Terminator::Kind::Return;
    if (fence_after[at] || std::ranges::any_of(block.body, may_fence)) work.push_back(make_id<CodeBlockId>(at));
  }
  while (!work.empty()) {
    const CodeBlockId block = work.back();
    work.pop_back();
    for (const CodeBlockId source : sources[index(block)]) {
      if (!fence_after[index(source)]) work.push_back(source);
      fence_after[index(source)] = true;
    }
  }
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    bool fence_follows = fence_after[at];
    const std::vector<Instruction>& body = function.blocks[at].body;
    for (const auto& instruction : std::views::reverse(body)) {
      fence_follows = fence_follows || may_fence(instruction);
      const AccessMode& mode = instruction.access;
      if (!is_access(instruction.op) || !is_atomic(mode.order)) continue;
      const Order on_failure = instruction.op == Op::CompareExchange ? mode.failure_order : mode.order;
      const bool is_seq_cst = mode.order == Order::SeqCst || on_failure == Order::SeqCst;
      const bool can_acquire = instruction.op != Op::Store && !mode.is_reduction;
      has_seq_cst_access_ = has_seq_cst_access_ || is_seq_cst;
      may_synchronise_[index(instruction.id)] =
          is_seq_cst || (can_acquire && (fence_follows || acquires(mode.order) || acquires(on_failure)));
    }
  }
}

}  // namespace gpubmc::encoder
