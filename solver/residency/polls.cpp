#include "solver/residency/polls.hpp"

#include <algorithm>
#include <map>

#include "core/ir/control_flow.hpp"
#include "core/ir/device_functions.hpp"
#include "core/ir/liveness.hpp"

namespace gpubmc::residency {
namespace {

constexpr int kMaxCopies = 8;

class Polls {
 public:
  Polls(const Code& code, const Options& options, const Function& function)
      : code_(code), options_(options), function_(function), defined_(definitions(function)), dominators_(function) {}

  void add_to(std::vector<const Instruction*>& polls) {
    for (const CodeBlock& block : function_.blocks) {
      if (!is_in_wait(block.loop)) continue;
      for (const Instruction& instruction : block.body) {
        if (instruction.op == Op::Call || sees_other_blocks(instruction)) polls.push_back(&instruction);
      }
    }
  }

 private:
  bool is_in_wait(LoopId id) {
    if (id == kNone<LoopId>) return false;
    const auto [known, is_new] = waits_.try_emplace(id);
    if (is_new) known->second = (code_[id].can_idle && !always_advances(code_[id])) || is_in_wait(code_[id].parent);
    return known->second;
  }

  bool sees_other_blocks(const Instruction& read) const {
    if (!is_access(read.op) || read.op == Op::Store || read.access.barrier_use == BarrierUse::BuiltinStep) return false;
    const Instruction* object = definition_of(read.object());
    if (read.access.state_spaces == StateSpaces::Shared || (object != nullptr && object->op == Op::Shared))
      return false;
    if (!is_atomic(read.access.order)) return !options_.kinds.has(FindingKind::DataRace);
    return options_.effective(read.access.scope) > Scope::Cluster || !options_.kinds.has(FindingKind::ScopeRace) ||
           !options_.kinds.has(FindingKind::DataRace);
  }

  const Instruction* definition_of(const Operand& operand) const {
    return operand.is_register && defined_[operand.bits].size() == 1 ? defined_[operand.bits][0].instruction : nullptr;
  }

  // The operand that it is a copy of, through moves of its own basic block.
  Operand origin_of(Operand operand, CodeBlockId block) const {
    for (int copies = 0; copies < kMaxCopies; ++copies) {
      const Instruction* copy = definition_of(operand);
      if (copy == nullptr || copy->op != Op::Move || defined_[operand.bits][0].block != block) break;
      operand = copy->operands[0];
    }
    return operand;
  }

  // Whether some update keeps every iteration that is followed by another from being a wait.
  bool always_advances(const Loop& loop) const {
    std::vector<std::pair<CodeBlockId, const Edge*>> back_edges;
    for (uint32_t at = index(loop.header); at < index(loop.end); ++at) {
      for (const Edge& edge : function_.blocks[at].end.edges) {
        if (edge.target == loop.header) back_edges.emplace_back(make_id<CodeBlockId>(at), &edge);
      }
    }
    for (uint32_t at = index(loop.header); at < index(loop.end); ++at) {
      const auto block = make_id<CodeBlockId>(at);
      for (const Instruction& update : function_[block].body) {
        const auto advances = [&](const auto& back) {
          return dominators_.dominates(block, back.first) &&
                 (counts(update) || retries(update, loop, block, *back.second));
        };
        if (is_access(update.op) && std::ranges::all_of(back_edges, advances)) return true;
      }
    }
    return false;
  }

  static bool counts(const Instruction& update) {
    return update.op == Op::Update && (update.update == Update::Add || update.update == Update::Sub) &&
           !update.written().is_register && update.written().bits != 0;
  }

  // A compare-exchange that leaves the loop when it finds what it expects, and otherwise expects next what it found.
  bool retries(const Instruction& exchange, const Loop& loop, CodeBlockId block, const Edge& back) const {
    if (exchange.op != Op::CompareExchange) return false;
    const Operand expected = origin_of(exchange.expected(), block);
    const Operand& found = exchange.results[0];
    const auto is_found = [&](const Operand& operand) { return origin_of(operand, block) == found; };
    const auto is_set_in_loop = [&](const Definition& definition) {
      return definition.inside(loop) && (definition.edge == nullptr || definition.edge->target != loop.header);
    };
    const auto passes_on = [&](const Edge::Move& move) { return move.to == expected && is_found(move.from); };
    const Terminator& end = function_[block].end;
    if (end.kind != Terminator::Kind::Branch || definition_of(found) == nullptr ||
        std::ranges::none_of(back.moves, passes_on) || std::ranges::any_of(defined_[expected.bits], is_set_in_loop))
      return false;
    const Operand condition = origin_of(end.operands[0], block);
    if (condition == exchange.results[1]) return !loop.contains(end.edges[0].target);
    const Instruction* test = definition_of(condition);
    if (test == nullptr || (test->op != Op::Eq && test->op != Op::Ne)) return false;
    const auto is_expected = [&](const Operand& operand) { return origin_of(operand, block) == expected; };
    return std::ranges::any_of(test->operands, is_found) && std::ranges::any_of(test->operands, is_expected) &&
           !loop.contains(end.edges[test->op == Op::Eq ? 0 : 1].target);
  }

  const Code& code_;
  const Options& options_;
  const Function& function_;
  Definitions defined_;
  Dominators dominators_;
  std::map<LoopId, bool> waits_;
};

}  // namespace

std::vector<const Instruction*> polls_of(const Code& code, const Options& options) {
  std::vector<const Instruction*> polls;
  const auto can_idle = [&](const CodeBlock& block) {
    LoopId loop = block.loop;
    while (loop != kNone<LoopId> && !code[loop].can_idle) loop = code[loop].parent;
    return loop != kNone<LoopId>;
  };
  for (const FunctionId id : device_functions(code, IndirectCalls::ReachAll)) {
    if (std::ranges::any_of(code[id].blocks, can_idle)) Polls(code, options, code[id]).add_to(polls);
  }
  return polls;
}

std::vector<const Instruction*> among_reached(std::vector<const Instruction*> polls, const Reached& reached) {
  std::erase_if(polls, [&](const Instruction* poll) {
    return poll->op != Op::Call && index(poll->id) < reached.size() && !reached[index(poll->id)];
  });
  return polls;
}

}  // namespace gpubmc::residency
