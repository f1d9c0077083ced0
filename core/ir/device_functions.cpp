#include "core/ir/device_functions.hpp"

namespace gpubmc {

std::set<FunctionId> device_functions(const Code& code, IndirectCalls indirect) {
  std::set<FunctionId> found;
  std::vector<FunctionId> open;
  const auto add = [&](FunctionId function) {
    if (function != kNone<FunctionId> && found.insert(function).second) open.push_back(function);
  };
  const auto add_callee = [&](const Instruction& invocation) {
    if (!invocation.operands[0].is_register) return add(code.function_at(invocation.operands[0].bits));
    if (indirect == IndirectCalls::ReachNothing) return;
    for (const StaticObject& object : code.objects) add(object.function);
  };
  for_each_instruction(code, [&](const Instruction& instruction) {
    if (instruction.op == Op::Launch) add_callee(instruction);
  });
  while (!open.empty()) {
    const FunctionId next = open.back();
    open.pop_back();
    for_each_instruction(code[next], [&](const Instruction& instruction) {
      if (is_invocation(instruction.op)) add_callee(instruction);
    });
  }
  return found;
}

}  // namespace gpubmc
