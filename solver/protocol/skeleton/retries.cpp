#include "solver/protocol/skeleton/retries.hpp"

#include <algorithm>
#include <utility>

#include "core/ir/builder.hpp"
#include "core/ir/control_flow.hpp"
#include "core/ir/liveness.hpp"

namespace gpubmc::protocol {
namespace {

constexpr unsigned kMaxCopies = 6;

struct Retry {
  Loop loop;
  Instruction exchange;
  std::vector<Operand> keepers;  // the loop's state that may hold what it found
};

bool may_copy(Reg reg, const Operand& source, const Definitions& defined, unsigned depth = 0) {
  return reg == source.reg() ||
         (depth < kMaxCopies &&
          std::ranges::any_of(
              defined[index(reg)],
              [&](const Definition& definition) {
                const Instruction* by = definition.instruction;
                const std::span<const Operand> from = by == nullptr          ? std::span(&definition.moved, 1)
                                                      : by->op == Op::Move   ? std::span(by->operands)
                                                      : by->op == Op::Select ? std::span(by->operands).subspan(1)
                                                                             : std::span<const Operand>();
                return (by == nullptr || by->results[0].width == source.width) &&
                       std::ranges::any_of(from, [&](const Operand& operand) {
                         return operand.is_register && may_copy(operand.reg(), source, defined, depth + 1);
                       });
              }));
}

std::optional<Retry> retry_of(const Code& code, const Function& function, LoopId id) {
  Retry retry{code[id]};
  std::optional<CodeBlockId> home;
  std::vector<CodeBlockId> latches;
  for (auto at = retry.loop.header; at < retry.loop.end; at = make_id<CodeBlockId>(index(at) + 1)) {
    if (function[at].loop != id) return std::nullopt;
    if (std::ranges::count(function[at].end.edges, retry.loop.header, &Edge::target) != 0) latches.push_back(at);
    for (const Instruction& instruction : function[at].body) {
      if (only_yields_value(instruction.op)) continue;
      if (instruction.op != Op::CompareExchange || std::exchange(home, at)) return std::nullopt;
      retry.exchange = instruction;
    }
  }
  if (!home) return std::nullopt;
  const Dominators dominators(function);
  const Definitions defined = definitions(function);
  const Operand found = retry.exchange.results[0];
  for (const Reg reg : retry.loop.state) {
    if (may_copy(reg, found, defined)) retry.keepers.push_back(Operand::of(reg, found.width));
  }
  const auto is_fixed_afterwards = [&](const Operand& operand) {
    return !operand.is_register ||
           (defined[operand.bits].size() <= 1 && std::ranges::count(retry.loop.state, operand.reg()) == 0);
  };
  const bool fits = !retry.keepers.empty() && std::ranges::all_of(retry.exchange.results, is_fixed_afterwards) &&
                    is_fixed_afterwards(retry.exchange.object()) && is_fixed_afterwards(retry.exchange.offset()) &&
                    std::ranges::all_of(latches, [&](CodeBlockId latch) { return dominators.dominates(*home, latch); });
  return fits ? std::optional(std::move(retry)) : std::nullopt;
}

// New blocks go to the end of the function, so the extents of its loops stay valid until finish().
class RetryWriter {
 public:
  RetryWriter(Function& function, const Retry& retry) : function_(function), retry_(retry) {}

  void write() {
    const size_t blocks = function_.blocks.size();
    const CodeBlockId latch = add_latch();
    for (uint32_t at = 0; at < blocks; ++at) {
      for (Edge& edge : function_.blocks[at].end.edges) {
        if (edge.target != header_) continue;
        if (retry_.loop.contains(make_id<CodeBlockId>(at))) {
          edge.target = latch;
        } else {
          edge.moves.insert(edge.moves.end(), {{is_forgotten_, i1(false)}, {object_, i32(0)}, {offset_, i64(0)}});
        }
      }
    }
    const CodeBlockId body = add(std::move(function_.blocks[index(header_)]));
    const CodeBlockId reload = add_reload(body);
    function_.blocks[index(header_)] = {.end = branch(is_forgotten_, {reload}, {body})};
  }

 private:
  CodeBlockId add(CodeBlock block) {
    function_.blocks.push_back(std::move(block));
    return make_id<CodeBlockId>(function_.blocks.size() - 1);
  }
  Terminator branch(Operand condition, Edge taken, Edge otherwise) const {
    return {Terminator::Kind::Branch, {condition}, {std::move(taken), std::move(otherwise)}, retry_.loop.site};
  }

  CodeBlockId add_latch() {
    const Instruction& exchange = retry_.exchange;
    CodeBlock block;
    const auto compute = [&](Op op, Operand a, Operand b) {
      block.body.push_back(
          {.op = op, .operands = {a, b}, .results = {function_.new_register(1)}, .site = exchange.site});
      return block.body.back().results[0];
    };
    Operand keeps_found = compute(Op::Xor, exchange.results[1], i1(true));
    Edge forgets{header_, {{is_forgotten_, i1(true)}, {object_, exchange.object()}, {offset_, exchange.offset()}}};
    for (const Operand& keeper : retry_.keepers) {
      keeps_found = compute(Op::And, keeps_found, compute(Op::Eq, keeper, exchange.results[0]));
      forgets.moves.push_back({keeper, Operand::constant(0, keeper.width)});
    }
    block.end = branch(keeps_found, std::move(forgets), {header_, {{is_forgotten_, i1(false)}}});
    return add(std::move(block));
  }

  CodeBlockId add_reload(CodeBlockId body) {
    const Instruction& exchange = retry_.exchange;
    const Operand again = function_.new_register(exchange.results[0].width);
    Instruction load{.op = Op::Load, .operands = {object_, offset_}, .results = {again}, .site = exchange.site};
    load.access = exchange.access;
    load.access.order = load.access.failure_order = Order::Relaxed;
    load.access.weak = false;
    Edge onwards{body};
    for (const Operand& keeper : retry_.keepers) onwards.moves.push_back({keeper, again});
    return add({.body = {load}, .end = {Terminator::Kind::Jump, {}, {onwards}, exchange.site}});
  }

  Function& function_;
  const Retry& retry_;
  CodeBlockId header_ = retry_.loop.header;
  Operand is_forgotten_ = function_.new_register(1);
  Operand object_ = function_.new_register(kObjectWidth);
  Operand offset_ = function_.new_register(64);
};

}  // namespace

std::optional<Code> with_reloading_retries(const Code& code) {
  std::optional<Code> changed;
  for (size_t number = 0; number < code.functions.size(); ++number) {
    const Function& function = code.functions[number];
    for (size_t at = 0; at < function.blocks.size(); ++at) {
      const LoopId loop = function.blocks[at].loop;
      if (loop == kNone<LoopId> || index(code[loop].header) != at) continue;
      const std::optional<Retry> retry = retry_of(code, function, loop);
      if (!retry) continue;
      if (!changed) changed = code;
      RetryWriter(changed->functions[number], *retry).write();
    }
  }
  if (changed) finish(*changed);
  return changed;
}

}  // namespace gpubmc::protocol
