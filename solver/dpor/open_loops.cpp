// Which loops need a bound. The answer decides only how deep a pass goes, never whether a verdict is sound: a loop
// wrongly thought closed runs into the limit on a thread's length.
#include <algorithm>
#include <utility>

#include "solver/dpor/setup.hpp"

namespace gpubmc::dpor {
namespace {

// The registers that, within one loop, come to depend on the world outside the thread, by data or by control.
class Dependence {
 public:
  Dependence(const Function& function, const Loop& loop)
      : function_(function), loop_(loop), dependent_(function.register_count) {}

  bool has_independent_exit() {
    bool found = false;
    for (changed_ = true; std::exchange(changed_, false);) found = sweep();
    return found;
  }

 private:
  bool depends(const Operand& operand) const { return operand.is_register && dependent_[operand.bits]; }

  void mark(const Operand& reg) {
    changed_ = changed_ || !dependent_[reg.bits];
    dependent_[reg.bits] = true;
  }

  void visit(const Instruction& instruction, bool conditional) {
    const bool is_local = only_yields_value(instruction.op);
    if (conditional || !is_local || std::ranges::any_of(instruction.operands, [&](auto& o) { return depends(o); })) {
      for (const Operand& result : instruction.results) mark(result);
    }
  }

  // Blocks are in topological order, so the paths from a dependent branch have met again at the furthest block that
  // any of them jumps to.
  bool sweep() {
    bool found = false;
    CodeBlockId meet = loop_.header;
    for (auto at = loop_.header; at < loop_.end; at = make_id<CodeBlockId>(index(at) + 1)) {
      const CodeBlock& block = function_[at];
      for (const Instruction& instruction : block.body) visit(instruction, at < meet);
      const bool branches = block.end.kind == Terminator::Kind::Branch;
      const bool conditional = at < meet || (branches && depends(block.end.operands[0]));
      for (const Edge& edge : block.end.edges) {
        if (!loop_.contains(edge.target)) {
          found = found || (!conditional && function_[edge.target].end.kind < Terminator::Kind::Assertion);
          continue;
        }
        if (conditional && edge.target > at) meet = std::max(meet, edge.target);
        const bool selects = at < meet && (branches || edge.target == meet || edge.target <= at);
        for (const Edge::Move& move : edge.moves) {
          if (selects || depends(move.from)) mark(move.to);
        }
      }
    }
    return found;
  }

  const Function& function_;
  const Loop& loop_;
  std::vector<bool> dependent_;
  bool changed_ = false;
};

}  // namespace

std::vector<bool> open_loops(const Code& code) {
  std::vector<bool> open(code.loops.size());
  for (const Function& function : code.functions) {
    for (size_t at = 0; at < function.blocks.size(); ++at) {
      const LoopId loop = function.blocks[at].loop;
      if (loop == kNone<LoopId> || index(code[loop].header) != at) continue;
      open[index(loop)] = !Dependence(function, code[loop]).has_independent_exit();
    }
  }
  return open;
}

}  // namespace gpubmc::dpor
