// Where registers are assigned and where they are live.
#pragma once

#include <span>

#include "core/ir/code.hpp"

namespace gpubmc {

// By an instruction of `block`, or by a move on one of its edges.
struct Definition {
  CodeBlockId block{};
  const Instruction* instruction = nullptr;
  const Edge* edge = nullptr;
  Operand moved;

  bool inside(const Loop& loop) const {
    return loop.contains(block) && (edge == nullptr || loop.contains(edge->target));
  }
};

using Definitions = std::vector<std::vector<Definition>>;  // by register

Definitions definitions(const Function& function);

// Sets CodeBlock::carried and Loop::state. `loops` are all those of the code.
void mark_live_registers(Function& function, const Definitions& defined, std::span<Loop> loops);

}  // namespace gpubmc
