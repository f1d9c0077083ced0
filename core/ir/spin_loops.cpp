// Both answers are conservative, and each has one safe direction. A loop wrongly thought unable to idle runs into its
// bound, which is inconclusive. One wrongly thought to need two idle iterations only costs an iteration. But a wrong
// `needs_two_idle_iterations == false` can hide a race, and in both engines, since they share this analysis.
#include "core/ir/spin_loops.hpp"

#include <algorithm>

namespace gpubmc {
namespace {

constexpr int kMaxTraceDepth = 8;

bool always_has_effect(const Instruction& instruction) { return traits(instruction.op).effect == Effect::Always; }
bool may_have_effect(const Instruction& instruction) { return traits(instruction.op).effect != Effect::Never; }

// The operations by which a counter advances. A remainder or a bitwise operation soon reaches a fixed point.
bool advances_counter(Op op) {
  return is_arithmetic(op) && op != Op::URem && op != Op::SRem && op != Op::And && op != Op::Or && op != Op::Xor;
}

class LoopShape {
 public:
  LoopShape(const Loop& loop, const Function& function, const Dominators& dominators, const Definitions& defined)
      : loop_(loop), function_(function), dominators_(dominators), defined_(defined) {
    for (uint32_t at = index(loop.header); at < index(loop.end); ++at) {
      const auto here = make_id<CodeBlockId>(at);
      blocks_.push_back(here);
      for (const Edge& edge : function[here].end.edges) {
        if (edge.target == loop.header) latches_.push_back(here);
        if (!loop.contains(edge.target) && !function[edge.target].only_stops()) exits_.push_back(here);
      }
      if (std::ranges::any_of(function[here].body, always_has_effect)) with_effect_.push_back(here);
      if (std::ranges::any_of(function[here].body, may_have_effect)) may_have_effect_.push_back(here);
    }
  }

  bool has_exit() const { return !exits_.empty(); }

  SiteId site() const {
    for (const auto* blocks : {&exits_, &latches_, &blocks_}) {
      for (const CodeBlockId block : *blocks) {
        if (function_[block].end.site != kNone<SiteId>) return function_[block].end.site;
      }
    }
    return kNone<SiteId>;
  }

  bool can_idle() const {
    return std::ranges::none_of(with_effect_, [&](CodeBlockId block) { return dominates_all(block, latches_); }) &&
           !has_counter();
  }

  bool has_counter() const {
    return std::ranges::any_of(loop_.state, [&](Reg reg) { return is_induction(reg); });
  }

  bool needs_two_idle_iterations() const {
    for (const CodeBlockId block : blocks_) {
      const auto covers = [&](CodeBlockId effect) { return dominators_.dominates(effect, block); };
      if (std::ranges::any_of(with_effect_, covers)) continue;
      for (const Instruction& instruction : function_[block].body) {
        if (instruction.op == Op::Call) return true;
        if (is_access(instruction.op) && !is_repeated(instruction, block)) return true;
      }
    }
    return false;
  }

 private:
  bool dominates_all(CodeBlockId above, const std::vector<CodeBlockId>& blocks) const {
    return std::ranges::all_of(blocks, [&](CodeBlockId below) { return dominators_.dominates(above, below); });
  }

  std::vector<Definition> assignments(const Operand& operand) const {
    std::vector<Definition> found;
    if (!operand.is_register) return found;
    for (const Definition& definition : defined_[operand.bits]) {
      if (definition.inside(loop_)) found.push_back(definition);
    }
    return found;
  }

  bool is_back_edge_move(const Definition& definition) const {
    return definition.edge != nullptr && definition.edge->target == loop_.header;
  }

  // Whether the operand has one value throughout the loop or, with `or_state`, is fixed by the state at the header.
  bool is_invariant(const Operand& operand, bool or_state, int depth = 0) const {
    const std::vector<Definition> inside = assignments(operand);
    if (std::ranges::all_of(inside, [&](const Definition& d) { return or_state && is_back_edge_move(d); })) return true;
    const Instruction* only = inside[0].instruction;
    if (depth > kMaxTraceDepth || defined_[operand.bits].size() > 1 || only == nullptr) return false;
    if (!only_yields_value(only->op)) return false;
    return std::ranges::all_of(only->operands, [&](const Operand& o) { return is_invariant(o, or_state, depth + 1); });
  }

  // Whether the instruction computes `reg` combined with an invariant, perhaps between casts.
  bool steps(const Instruction& instruction, Reg reg, bool stepped, int depth) const {
    const std::vector<Operand>& from = instruction.operands;
    if (is_cast(instruction.op)) return steps(from[0], reg, stepped, depth);
    if (!advances_counter(instruction.op)) return false;
    return (is_invariant(from[1], false) && steps(from[0], reg, true, depth)) ||
           (instruction.op == Op::Add && is_invariant(from[0], false) && steps(from[1], reg, true, depth));
  }

  bool steps(const Operand& operand, Reg reg, bool stepped, int depth) const {
    if (!operand.is_register || depth > kMaxTraceDepth) return false;
    if (operand.reg() == reg) return stepped;
    const std::vector<Definition>& all = defined_[operand.bits];
    return all.size() == 1 && all[0].instruction != nullptr && steps(*all[0].instruction, reg, stepped, depth + 1);
  }

  bool is_induction(Reg reg) const {
    const std::vector<Definition> inside = assignments(Operand::of(reg, 0));
    if (inside.size() == 1 && inside[0].instruction != nullptr) {
      return dominates_all(inside[0].block, latches_) && steps(*inside[0].instruction, reg, false, 0);
    }
    return inside.size() == latches_.size() && std::ranges::all_of(inside, [&](const Definition& definition) {
             return is_back_edge_move(definition) && steps(definition.moved, reg, false, 0);
           });
  }

  // Whether the iteration after an idle one makes this access again, to the same address and writing if the idle one
  // did, before it can change anything or leave.
  bool is_repeated(const Instruction& access, CodeBlockId block) const {
    const std::vector<Operand>& from = access.operands;
    if (access.op == Op::CompareExchange && (from[2].is_register || from[3].is_register || from[2] == from[3])) {
      if (!differ_on_entry(from[2], from[3])) return false;
    }
    if (!is_invariant(from[0], true) || !is_invariant(from[1], true) || !dominates_all(block, exits_)) return false;
    return dominates_all(block, latches_) || (loop_.state.empty() && dominates_all(block, may_have_effect_));
  }

  // A compare-exchange's `expected` is often a variable that every edge to the header resets to one constant.
  bool differ_on_entry(const Operand& expected, const Operand& desired) const {
    if (!expected.is_register || desired.is_register || defined_[expected.bits].empty()) return false;
    return std::ranges::all_of(defined_[expected.bits], [&](const Definition& definition) {
      return definition.edge != nullptr && !definition.moved.is_register && definition.moved != desired;
    });
  }

  const Loop& loop_;
  const Function& function_;
  const Dominators& dominators_;
  const Definitions& defined_;
  std::vector<CodeBlockId> blocks_;
  std::vector<CodeBlockId> latches_;
  std::vector<CodeBlockId> exits_;
  std::vector<CodeBlockId> with_effect_;
  std::vector<CodeBlockId> may_have_effect_;
};

}  // namespace

bool has_counter(const Loop& loop, const Function& function, const Dominators& dominators, const Definitions& defined) {
  return LoopShape(loop, function, dominators, defined).has_counter();
}

void classify_loop(Loop& loop, const Function& function, const Dominators& dominators, const Definitions& defined) {
  const LoopShape shape(loop, function, dominators, defined);
  loop.site = shape.site();
  loop.has_exit = shape.has_exit();
  loop.can_idle = shape.can_idle();
  loop.needs_two_idle_iterations = loop.can_idle && shape.needs_two_idle_iterations();
}

}  // namespace gpubmc
