#include "core/ir/code.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/ir/spin_loops.hpp"
#include "core/ir/waits.hpp"

namespace gpubmc {
namespace {

using Operands = std::vector<Operand>;

bool has_widths(const Operands& operands, std::initializer_list<unsigned> widths) {
  return std::ranges::equal(operands, widths, {}, &Operand::width);
}

bool is_memory_width(unsigned width) { return width == 8 || width == 16 || width == 32 || width == 64; }

bool is_well_typed(const Instruction& instruction) {
  const Operands& in = instruction.operands;
  const Operands& out = instruction.results;
  const unsigned result = out.empty() ? 0 : out[0].width;
  const unsigned first = in.empty() ? 0 : in[0].width;
  const auto is = [&](std::initializer_list<unsigned> from, std::initializer_list<unsigned> to) {
    return has_widths(in, from) && has_widths(out, to);
  };
  if (is_arithmetic(instruction.op)) return is({result, result}, {result});
  if (is_comparison(instruction.op)) return is({first, first}, {1});
  switch (instruction.op) {
    case Op::ZExt:
    case Op::SExt: return is({first}, {result}) && first <= result;
    case Op::Trunc: return is({first}, {result}) && first >= result;
    case Op::Move: return is({result}, {result});
    case Op::Select: return is({1, result, result}, {result});
    case Op::Popcount: return is({32}, {32}) || is({64}, {64});
    case Op::Address: return is({kObjectWidth, 64}, {64});
    case Op::ObjectOf: return is({64}, {kObjectWidth});
    case Op::OffsetOf: return is({64}, {64});
    case Op::Float: return !in.empty() && in.size() <= 3 && out.size() == 1;
    case Op::Position: return is({}, {32}) && instruction.axis < 3;
    case Op::Shared: return is({}, {kObjectWidth});
    case Op::InBlock: return is({kObjectWidth, 32}, {kObjectWidth});
    case Op::RankOf: return is({kObjectWidth}, {32});
    case Op::Unknown: return is({result, result}, {result});
    case Op::Unspecified: return in.size() > 2 && first == result && in[1].width == result && out.size() == 1;
    case Op::SetScope:
    case Op::ProxyFence:
    case Op::Fence: return is({}, {});
    case Op::Test: return is({kObjectWidth, 64, 32}, {1, 1}) && is_step(instruction.access.barrier_use);
    case Op::Issue: return first == kObjectWidth && out.empty() && instruction.agent != AgentKind::None;
    case Op::Commit: return is({}, {}) && instruction.queue != Queue::None;
    case Op::Await: return is({32}, {}) && instruction.queue != Queue::None;
    case Op::SetBlock:
    case Op::SetDevice: return is({32}, {});
    case Op::Load: return is({kObjectWidth, 64}, {result}) && is_memory_width(result);
    case Op::Store: return in.size() == 3 && is({kObjectWidth, 64, in[2].width}, {}) && is_memory_width(in[2].width);
    case Op::Update: return is({kObjectWidth, 64, result}, {result}) && is_memory_width(result);
    case Op::CompareExchange: return is({kObjectWidth, 64, result, result}, {result, 1}) && is_memory_width(result);
    case Op::Allocate: return is({64}, {kObjectWidth});
    case Op::Free: return is({kObjectWidth, 64}, {});
    case Op::Barrier: return in.size() == 5 && out.size() == (instruction.exchange == Exchange::None ? 0 : 1);
    case Op::Call: return first == kObjectWidth;
    case Op::Spawn: return first == kObjectWidth && has_widths(out, {64});
    case Op::Launch: return first == kObjectWidth && in.size() >= kLaunchOperands && has_widths(out, {64});
    case Op::Join: return is({64}, {});
    default: return false;
  }
}

void validate(const Function& function, const SourceMap& source) {
  const auto require = [&](bool holds, SiteId site, const std::string& what) {
    if (!holds) throw std::logic_error(source.where(site) + ": malformed " + what + " in " + function.name);
  };
  const auto is_value = [&](const Operand& operand) {
    return operand.width >= 1 && operand.width <= 64 &&
           (!operand.is_register || operand.bits < function.register_count);
  };
  const auto is_target = [&](const Operand& operand) { return operand.is_register && is_value(operand); };
  require(!function.blocks.empty() && std::ranges::all_of(function.parameters, is_target), kNone<SiteId>, "entry");
  for (const CodeBlock& block : function.blocks) {
    for (const Instruction& instruction : block.body) {
      if (is_well_typed(instruction) && std::ranges::all_of(instruction.operands, is_value) &&
          std::ranges::all_of(instruction.results, is_target)) {
        continue;
      }
      require(false, instruction.site, "operation " + std::string(name(instruction.op)));
    }
    const Terminator& end = block.end;
    const bool branches = end.kind == Terminator::Kind::Branch;
    const size_t edges = branches ? 2 : static_cast<size_t>(end.kind == Terminator::Kind::Jump);
    require(end.edges.size() == edges && (!branches || has_widths(end.operands, {1})) &&
                std::ranges::all_of(end.operands, is_value),
            end.site, "terminator");
    for (const Edge& edge : end.edges) {
      require(index(edge.target) < function.blocks.size(), end.site, "edge");
      for (const Edge::Move& move : edge.moves) {
        require(is_target(move.to) && is_value(move.from) && move.to.width == move.from.width, end.site, "move");
      }
    }
  }
}

bool is_asynchronous(const Instruction& instruction) {
  return instruction.op == Op::Issue || instruction.op == Op::InBlock ||
         instruction.access.barrier_use != BarrierUse::None ||
         (instruction.op == Op::Position && instruction.position == Position::Predecessor);
}

}  // namespace

bool Code::has_non_coherent_load() const {
  return std::ranges::any_of(functions, [](const Function& function) {
    return std::ranges::any_of(function.blocks, [](const CodeBlock& block) {
      return std::ranges::any_of(block.body, &AccessMode::is_non_coherent, &Instruction::access);
    });
  });
}

void finish(Code& code) {
  code.loops.clear();
  code.instruction_count = 0;
  code.is_asynchronous = false;
  for (Function& function : code.functions) {
    validate(function, code.source);
    const size_t first_loop = code.loops.size();
    order_blocks(function, code.loops);
    for (CodeBlock& block : function.blocks) {
      for (Instruction& instruction : block.body) instruction.id = make_id<InstructionId>(code.instruction_count++);
      code.is_asynchronous = code.is_asynchronous || std::ranges::any_of(block.body, is_asynchronous);
    }
    const Definitions defined = definitions(function);
    mark_live_registers(function, defined, code.loops);
    const Dominators dominators(function);
    for (Loop& loop : std::span(code.loops).subspan(first_loop)) classify_loop(loop, function, dominators, defined);
    mark_waits(function, defined, code.loops);
  }
}

}  // namespace gpubmc
