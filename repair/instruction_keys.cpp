#include "repair/instruction_keys.hpp"

#include "repair/asynchronous_uses.hpp"

namespace gpubmc::repair {
namespace {

bool synchronises(const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::Fence) return instruction.access.order != Order::Relaxed;
  if (op == Op::Await) return is_waited(instruction.queue);
  if (is_access(op)) return is_atomic(instruction.access.order);
  return op == Op::Barrier || op == Op::SetScope || op == Op::ProxyFence;
}

}  // namespace

std::map<InstructionKey, const Instruction*> keyed_instructions(const Code& code) {
  const std::vector<bool> is_agents = agent_functions(code);
  std::map<InstructionKey, const Instruction*> keyed;
  std::map<std::string, unsigned> seen;
  for (size_t function = 0; function < code.functions.size(); ++function) {
    for (const CodeBlock& block : code.functions[function].blocks) {
      for (const Instruction& instruction : block.body) {
        if (is_agents[function] || !synchronises(instruction)) continue;
        std::string text = std::to_string(static_cast<int>(instruction.op));
        for (SiteId site = instruction.site; site != kNone<SiteId>; site = code.source[site].inlined_at) {
          if (code.source[site].is_user) text += " " + code.source.where(site);
        }
        keyed[{text, seen[text]++}] = &instruction;
      }
    }
  }
  return keyed;
}

}  // namespace gpubmc::repair
