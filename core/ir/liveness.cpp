#include "core/ir/liveness.hpp"

#include <algorithm>

namespace gpubmc {
namespace {

// By register, the blocks that read it before they assign it.
std::vector<std::vector<CodeBlockId>> exposed_uses(const Function& function) {
  std::vector<std::vector<CodeBlockId>> uses(function.register_count);
  std::vector<CodeBlockId> settled_in(function.register_count, kNone<CodeBlockId>);
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    const auto here = make_id<CodeBlockId>(at);
    const auto use = [&](const Operand& operand) {
      if (!operand.is_register || settled_in[operand.bits] == here) return;
      settled_in[operand.bits] = here;
      uses[operand.bits].push_back(here);
    };
    const CodeBlock& block = function.blocks[at];
    for (const Instruction& instruction : block.body) {
      std::ranges::for_each(instruction.operands, use);
      for (const Operand& result : instruction.results) settled_in[result.bits] = here;
    }
    std::ranges::for_each(block.end.operands, use);
    for (const Edge& edge : block.end.edges) {
      for (const Edge::Move& move : edge.moves) use(move.from);
    }
  }
  return uses;
}

class LiveRanges {
 public:
  explicit LiveRanges(const Function& function)
      : uses_(exposed_uses(function)), entering_(function.blocks.size()), seen_(function.blocks.size(), kNone<Reg>) {
    for (size_t at = 0; at < function.blocks.size(); ++at) {
      for (const Edge& edge : function.blocks[at].end.edges) {
        entering_[index(edge.target)].emplace_back(make_id<CodeBlockId>(at), &edge);
      }
    }
  }

  // The blocks at whose start `reg` is live.
  std::vector<CodeBlockId> of(Reg reg, const std::vector<Definition>& defined) {
    std::vector<CodeBlockId> live = std::move(uses_[index(reg)]);
    for (const CodeBlockId block : live) seen_[index(block)] = reg;
    for (const Definition& definition : defined) {
      if (definition.instruction != nullptr) seen_[index(definition.block)] = reg;
    }
    for (size_t next = 0; next < live.size(); ++next) {
      for (const auto& [source, edge] : entering_[index(live[next])]) {
        const auto assigns = [&](const Edge::Move& move) { return move.to.reg() == reg; };
        if (seen_[index(source)] == reg || std::ranges::any_of(edge->moves, assigns)) continue;
        seen_[index(source)] = reg;
        live.push_back(source);
      }
    }
    return live;
  }

 private:
  std::vector<std::vector<CodeBlockId>> uses_;
  std::vector<std::vector<std::pair<CodeBlockId, const Edge*>>> entering_;
  std::vector<Reg> seen_;
};

// Whether every path to a block where the register is live gives it the same value: it is never assigned, or is
// assigned by one instruction that comes before all those blocks and is not left behind by a loop exit.
bool is_stable(const Function& function, const std::vector<Definition>& defined, const std::vector<CodeBlockId>& live,
               std::span<const Loop> loops) {
  if (defined.empty()) return true;
  if (defined.size() > 1 || defined[0].instruction == nullptr) return false;
  const LoopId loop = function[defined[0].block].loop;
  return std::ranges::all_of(live, [&](CodeBlockId block) {
    return block > defined[0].block && (loop == kNone<LoopId> || loops[index(loop)].contains(block));
  });
}

}  // namespace

Definitions definitions(const Function& function) {
  Definitions defined(function.register_count);
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    const auto here = make_id<CodeBlockId>(at);
    for (const Instruction& instruction : function[here].body) {
      for (const Operand& result : instruction.results) defined[result.bits].push_back({here, &instruction});
    }
    for (const Edge& edge : function[here].end.edges) {
      for (const Edge::Move& move : edge.moves) defined[move.to.bits].push_back({here, nullptr, &edge, move.from});
    }
  }
  return defined;
}

void mark_live_registers(Function& function, const Definitions& defined, std::span<Loop> loops) {
  for (CodeBlock& block : function.blocks) block.carried.clear();
  LiveRanges ranges(function);
  for (uint32_t number = 0; number < function.register_count; ++number) {
    const auto reg = make_id<Reg>(number);
    const std::vector<CodeBlockId> live = ranges.of(reg, defined[number]);
    if (is_stable(function, defined[number], live, loops)) continue;
    for (const CodeBlockId at : live) {
      CodeBlock& block = function.blocks[index(at)];
      block.carried.push_back(reg);
      if (block.loop == kNone<LoopId>) continue;
      Loop& loop = loops[index(block.loop)];
      const auto inside = [&](const Definition& definition) { return definition.inside(loop); };
      if (loop.header == at && std::ranges::any_of(defined[number], inside)) loop.state.push_back(reg);
    }
  }
}

}  // namespace gpubmc
