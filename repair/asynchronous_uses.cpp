#include "repair/asynchronous_uses.hpp"

#include <algorithm>

#include "core/interpreter/replay.hpp"
#include "repair/sources.hpp"

namespace gpubmc::repair {
namespace {

constexpr uint64_t kEvents = 500'000;
constexpr size_t kClusterOperand = 10;  // of Op::Launch, the first of three

bool may_have_clusters(const Instruction& launch) {
  return std::ranges::any_of(std::span(launch.operands).subspan(kClusterOperand, 3),
                             [](const Operand& extent) { return extent.is_register || extent.bits != 1; });
}

}  // namespace

AsynchronousUses asynchronous_uses(const Code& code, Context& context) {
  AsynchronousUses uses;
  bool needs_run = code.is_asynchronous;
  for_each_instruction(code, [&](const Instruction& instruction) {
    if (instruction.op == Op::Launch) needs_run |= may_have_clusters(instruction);
    if (instruction.op != Op::Issue) return;
    const AgentTraits& agent = traits(instruction.agent);
    if (is_waited(agent.queue)) uses.queues[static_cast<size_t>(agent.queue)] = true;
    uses.has_async_proxy |= agent.path == Path::AsyncProxy;
  });
  if (!needs_run) return uses;
  Options options = context.options;
  options.all_findings = true;
  const auto execution = replay(code, options, context.budget, {.max_events = kEvents}).execution;
  for (const Grid& grid : execution->grids) {
    uses.has_clusters |= grid.cluster.volume() > 1;
    uses.has_dependent_launch |= grid.predecessor != 0;
  }
  for (const Event& event : execution->events) {
    if (event.kind != EventKind::Await || !is_waited(event.queue)) continue;
    uint64_t& most = uses.most_commits[static_cast<size_t>(event.queue)];
    most = std::max(most, event.value);
  }
  return uses;
}

std::vector<bool> agent_functions(const Code& code) {
  std::vector<bool> is_agents(code.functions.size());
  for_each_instruction(code, [&](const Instruction& instruction) {
    if (instruction.op == Op::Issue) is_agents[index(code.function_at(instruction.steering()[0].bits))] = true;
  });
  return is_agents;
}

}  // namespace gpubmc::repair
