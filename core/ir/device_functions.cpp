#include "core/ir/device_functions.hpp"

#include <algorithm>

namespace gpubmc {
namespace {

std::vector<FunctionId> callees(const Code& code, const Instruction& invocation, IndirectCalls indirect) {
  std::vector<FunctionId> found;
  if (!invocation.operands[0].is_register) {
    found.push_back(code.function_at(invocation.operands[0].bits));
  } else if (indirect == IndirectCalls::ReachAll) {
    for (const StaticObject& object : code.objects) found.push_back(object.function);
  }
  std::erase(found, kNone<FunctionId>);
  return found;
}

}  // namespace

std::set<FunctionId> reachable_functions(const Code& code, std::set<FunctionId> found, IndirectCalls indirect) {
  for (std::vector open(found.begin(), found.end()); !open.empty();) {
    const FunctionId next = open.back();
    open.pop_back();
    for_each_instruction(code[next], [&](const Instruction& instruction) {
      if (!is_invocation(instruction.op)) return;
      for (const FunctionId callee : callees(code, instruction, indirect)) {
        if (found.insert(callee).second) open.push_back(callee);
      }
    });
  }
  return found;
}

std::set<FunctionId> device_functions(const Code& code, IndirectCalls indirect) {
  std::set<FunctionId> kernels;
  for_each_instruction(code, [&](const Instruction& instruction) {
    if (instruction.op == Op::Launch)
      std::ranges::copy(callees(code, instruction, indirect), std::inserter(kernels, kernels.end()));
  });
  return reachable_functions(code, std::move(kernels), indirect);
}

}  // namespace gpubmc
