#include "core/ir/waits.hpp"

#include <algorithm>
#include <map>

#include "core/ir/arithmetic.hpp"

namespace gpubmc {
namespace {

constexpr int kMaxTraceDepth = 16;
constexpr int kMaxVisits = 256;

// Follows a failed test round its loop, with the registers that the failure makes known.
class FailedTest {
 public:
  FailedTest(const Function& function, const Definitions& defined, const Loop& loop, const Instruction& test)
      : function_(function), defined_(defined), loop_(loop), test_(test) {}

  bool only_repeats(CodeBlockId block) {
    const auto is_fixed = [&](const Operand& operand) { return is_invariant(operand); };
    const size_t next = &test_ - function_[block].body.data() + 1;
    return loop_.can_idle && std::ranges::all_of(test_.operands, is_fixed) &&
           returns(block, next, {{test_.results[0].bits, 0}, {test_.results[1].bits, 1}});
  }

 private:
  using Known = std::map<uint64_t, uint64_t>;  // by register

  static std::optional<uint64_t> value(const Operand& operand, const Known& known) {
    if (!operand.is_register) return operand.bits;
    const auto found = known.find(operand.bits);
    return found == known.end() ? std::nullopt : std::optional(found->second);
  }

  static void assign(Known& known, const Operand& reg, std::optional<uint64_t> value) {
    value ? void(known[reg.bits] = *value) : void(known.erase(reg.bits));
  }

  static std::optional<uint64_t> compute(const Instruction& instruction, const Known& known) {
    if (!is_pure(instruction.op) || instruction.op == Op::Float) return std::nullopt;
    std::array<uint64_t, 3> in{};
    for (size_t at = 0; at < instruction.operands.size(); ++at) {
      const std::optional<uint64_t> operand = value(instruction.operands[at], known);
      if (!operand) return std::nullopt;
      in[at] = *operand;
    }
    return evaluate(instruction.op, instruction.results[0].width, instruction.operands[0].width, in[0], in[1], in[2]);
  }

  bool is_invariant(const Operand& operand, int depth = 0) const {
    if (!operand.is_register) return true;
    const std::vector<Definition>& all = defined_[operand.bits];
    if (std::ranges::none_of(all, [&](const Definition& definition) { return definition.inside(loop_); })) return true;
    const Instruction* only = all[0].instruction;
    return depth < kMaxTraceDepth && all.size() == 1 && only != nullptr && only_yields_value(only->op) &&
           std::ranges::all_of(only->operands, [&](const Operand& part) { return is_invariant(part, depth + 1); });
  }

  // Whether the register has the value with which every edge enters the loop, so that no failure leaves a trace in it.
  bool is_as_on_entry(Reg reg, const Known& known) const {
    const std::optional<uint64_t> now = value(Operand::of(reg, 0), known);
    const std::vector<Definition>& all = defined_[index(reg)];
    return now && std::ranges::all_of(all, [&](const Definition& definition) {
             return definition.edge != nullptr && definition.edge->target == loop_.header &&
                    (definition.inside(loop_) || value(definition.moved, {}) == now);
           });
  }

  bool follow(const Edge& edge, const Known& before) {
    if (!loop_.contains(edge.target)) return false;
    Known known = before;
    for (const Edge::Move& move : edge.moves) assign(known, move.to, value(move.from, before));
    if (edge.target == loop_.header &&
        !std::ranges::all_of(loop_.state, [&](Reg reg) { return is_as_on_entry(reg, known); }))
      return false;
    return returns(edge.target, 0, std::move(known));
  }

  // Whether every path from here comes back to the test. Between two tests an invariant branch goes as it did before,
  // so one that stops the thread, such as the check of an address, has already been passed.
  bool returns(CodeBlockId block, size_t next, Known known) {
    if (++visits_ > kMaxVisits) return false;
    for (const Instruction& instruction : std::span(function_[block].body).subspan(next)) {
      if (&instruction == &test_) return true;
      const bool is_mark = instruction.op == Op::Fence && instruction.access.order == Order::Relaxed;
      if (is_mark) continue;
      if (!only_yields_value(instruction.op) && instruction.op != Op::Unknown) return false;
      assign(known, instruction.results[0], compute(instruction, known));
    }
    const Terminator& end = function_[block].end;
    if (end.kind == Terminator::Kind::Jump) return follow(end.edges[0], known);
    if (end.kind != Terminator::Kind::Branch) return false;
    if (const std::optional<uint64_t> condition = value(end.operands[0], known))
      return follow(end.edges[*condition != 0 ? 0 : 1], known);
    const bool was_passed = has_come_round(block) && is_invariant(end.operands[0]);
    return std::ranges::all_of(end.edges, [&](const Edge& edge) {
      return (was_passed && function_[edge.target].only_stops()) || follow(edge, known);
    });
  }

  // Blocks are in the order of their edges, so one before the test's is reached only by way of the header.
  bool has_come_round(CodeBlockId block) const {
    return block < defined_[test_.results[0].bits][0].block && is_only_invariant_before_test();
  }

  // If so, the way from the header to the test is the same in each iteration.
  bool is_only_invariant_before_test() const {
    for (uint32_t at = index(loop_.header); at < index(defined_[test_.results[0].bits][0].block); ++at) {
      const Terminator& end = function_.blocks[at].end;
      const auto is_state = [&] { return std::ranges::count(loop_.state, end.operands[0].reg()) != 0; };
      if (end.kind == Terminator::Kind::Branch && !is_invariant(end.operands[0]) && !is_state()) return false;
    }
    return true;
  }

  const Function& function_;
  const Definitions& defined_;
  const Loop& loop_;
  const Instruction& test_;
  int visits_ = 0;
};

}  // namespace

void mark_waits(Function& function, const Definitions& defined, std::span<const Loop> loops) {
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    CodeBlock& block = function.blocks[at];
    for (Instruction& test : block.body) {
      if (test.op != Op::Test) continue;
      test.is_wait =
          block.loop != kNone<LoopId> && defined[test.results[0].bits].size() == 1 &&
          FailedTest(function, defined, loops[index(block.loop)], test).only_repeats(make_id<CodeBlockId>(at));
    }
  }
}

}  // namespace gpubmc
