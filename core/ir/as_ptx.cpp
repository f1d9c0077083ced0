#include "core/ir/as_ptx.hpp"

namespace gpubmc {
namespace {

bool is_seq_cst_access(const Instruction& instruction) {
  const AccessMode& mode = instruction.access;
  return is_access(instruction.op) && (mode.order == Order::SeqCst ||
                                       (instruction.op == Op::CompareExchange && mode.failure_order == Order::SeqCst));
}

void weaken(Instruction& access) {
  AccessMode& mode = access.access;
  if (mode.order == Order::SeqCst)
    mode.order = only_reads(access.op) ? Order::Acquire : access.op == Op::Store ? Order::Release : Order::AcqRel;
  if (mode.failure_order == Order::SeqCst) mode.failure_order = Order::Acquire;
}

}  // namespace

Code as_ptx(Code code) {
  for (Function& function : code.functions) {
    for (CodeBlock& block : function.blocks) {
      std::vector<Instruction> body;
      for (Instruction& instruction : block.body) {
        AccessMode& mode = instruction.access;
        if (is_seq_cst_access(instruction)) {
          body.push_back({.op = Op::Fence,
                          .site = instruction.site,
                          .access = {.order = Order::SeqCst, .scope = mode.scope},
                          .id = make_id<InstructionId>(code.instruction_count++)});
        }
        if (is_access(instruction.op)) weaken(instruction);
        if (mode.is_volatile && !is_atomic(mode.order)) mode.order = Order::Relaxed;
        body.push_back(std::move(instruction));
      }
      block.body = std::move(body);
    }
  }
  return code;
}

}  // namespace gpubmc
