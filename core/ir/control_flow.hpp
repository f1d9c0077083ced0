// The shape of a function's graph: dominators, natural loops, and the block order that the unroller relies on.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc {

class Dominators {
 public:
  // Blocks must be in an order in which only back edges go backwards.
  explicit Dominators(const Function& function);

  bool dominates(CodeBlockId above, CodeBlockId below) const;
  CodeBlockId immediate(CodeBlockId block) const { return immediate_[index(block)]; }

 private:
  std::vector<CodeBlockId> immediate_;
};

std::vector<std::vector<CodeBlockId>> predecessors(const Function& function);

// Drops unreachable blocks and orders the rest so that each loop is one run of blocks. Appends the loops, outer ones
// first, with their extent and nesting, and sets CodeBlock::loop.
void order_blocks(Function& function, std::vector<Loop>& loops);

}  // namespace gpubmc
