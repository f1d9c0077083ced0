#include "report/explain/signals.hpp"

#include <algorithm>

#include "core/ir/device_functions.hpp"

namespace gpubmc::report {
namespace {

// The atomic reads whose results nothing uses, as in `atomicAdd(&sum, x);`.
void add_unheeded_reads(const Function& function, std::set<SiteId>& sites) {
  std::vector<bool> is_used(function.register_count);
  const auto use = [&](const Operand& operand) {
    if (operand.is_register) is_used[operand.bits] = true;
  };
  for (const CodeBlock& block : function.blocks) {
    for (const Instruction& instruction : block.body) std::ranges::for_each(instruction.operands, use);
    std::ranges::for_each(block.end.operands, use);
    for (const Edge& edge : block.end.edges) std::ranges::for_each(edge.moves, use, &Edge::Move::from);
  }
  for_each_instruction(function, [&](const Instruction& update) {
    if (update.op == Op::Update && !is_used[update.results[0].bits]) sites.insert(update.site);
  });
}

}  // namespace

Signals::Signals(const Code& code, const Execution& execution) {
  std::set<SiteId> unheeded;
  for (const Function& function : code.functions) add_unheeded_reads(function, unheeded);
  for (const Event& read : execution.events) {
    if (read.kind == EventKind::Read && is_atomic(read.order) && !unheeded.contains(read.site))
      locations_.emplace(read.object, read.offset);
  }
}

}  // namespace gpubmc::report
