// Which functions of Code run on a device.
#pragma once

#include <set>

#include "core/ir/code.hpp"

namespace gpubmc {

enum class IndirectCalls : uint8_t { ReachNothing, ReachAll };

// These, and what they call, start or issue.
std::set<FunctionId> reachable_functions(const Code& code, std::set<FunctionId> found, IndirectCalls indirect);

// The kernels, and what they call or issue.
std::set<FunctionId> device_functions(const Code& code, IndirectCalls indirect);

template <class Visit>
void for_each_instruction(const Function& function, Visit visit) {
  for (const CodeBlock& block : function.blocks) {
    for (const Instruction& instruction : block.body) visit(instruction);
  }
}

template <class Visit>
void for_each_instruction(const Code& code, Visit visit) {
  for (const Function& function : code.functions) for_each_instruction(function, visit);
}

}  // namespace gpubmc
