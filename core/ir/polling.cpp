#include "core/ir/polling.hpp"

namespace gpubmc {

PollingLoops::PollingLoops(const Code& code) : code_(&code) {
  if (!code.lanes_run_together) return;
  loop_of_.assign(code.instruction_count, kNone<LoopId>);
  for (const Function& function : code.functions) {
    for (const CodeBlock& block : function.blocks) {
      LoopId loop = block.loop;
      while (loop != kNone<LoopId> && !code[loop].can_idle) loop = code[loop].parent;
      for (const Instruction& instruction : block.body) {
        loop_of_[index(instruction.id)] = loop;
        any_ = any_ || polls(instruction);
      }
    }
  }
}

bool PollingLoops::polls(const Instruction& access) const {
  return !loop_of_.empty() && is_access(access.op) && access.op != Op::Store && is_atomic(access.access.order) &&
         loop_of_[index(access.id)] != kNone<LoopId>;
}

bool PollingLoops::is_outside(const Instruction& write, const Instruction& poll) const {
  LoopId loop = loop_of_[index(write.id)];
  while (loop != kNone<LoopId> && loop != loop_of_[index(poll.id)]) loop = (*code_)[loop].parent;
  return loop == kNone<LoopId>;
}

std::string PollingLoops::explain(const Instruction& write, const Instruction& poll) const {
  return code_->source.where(poll.site) + ": a lane can spin here until another lane of its warp writes at " +
         code_->source.where(write.site) +
         ", but on this architecture the lanes of a warp make no independent progress, so it may hang; let one lane "
         "of each warp do the waiting, or put the write inside the loop";
}

}  // namespace gpubmc
