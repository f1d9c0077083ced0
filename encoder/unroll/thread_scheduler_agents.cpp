// The scheduler's part in agents, clusters and the clocked order.
#include <algorithm>

#include "core/support/invariant.hpp"
#include "encoder/unroll/thread_scheduler.hpp"

namespace gpubmc::encoder {

void ThreadScheduler::enter_order(ThreadBlock& block) {
  const LaunchState& launch = *block.launch;
  if (unrolling_.builds_graph) {
    block.start = builder_.bridge(block.threads[0]);
    for (Thread& thread : block.threads) thread.frontier.fill(block.start);
  }
  if (!unrolling_.resolves_pipelines) return;
  Knowledge knows = launch.knows;
  knows.raise(threads_.lifetimes[block.threads[0].id].started = unrolling_.order.add_fact(), 1, Spaces::None, true);
  for (Thread& thread : block.threads) {
    const Component own =
        unrolling_.order.add_actor(launch.joined, Path::Generic, launch.grid.place(thread.id, code_.warp_size));
    thread.standing = {.knows = knows, .now = {own, 1}, .own = own, .launch = launch.joined};
  }
}

void ThreadScheduler::leave_order(ThreadBlock& block) {
  Thread& first = block.threads[0];
  if (unrolling_.resolves_pipelines) {
    // A join follows only an exit, and a thread that has one path to that knows all this there.
    if (!block.launch->grid.on_device && first.exit_paths == 1) block.launch->knows = first.standing->knows;
    if (!threads_.lifetimes[first.id].finish(terms_)) {
      unrolling_.decline(code_[block.launch->grid.function].blocks.back().end.site,
                         "a block may exit while its shared memory is in use", first.id);
    }
    return;
  }
  BlockEnds& ends = unrolling_.program.blocks[first.id];
  ends.start = block.start;
  for (const Thread& thread : block.threads) {
    noted_exits_.erase(thread.id);
    ends.has_exited = terms_.both(ends.has_exited, thread.exited);
  }
}

void ThreadScheduler::discard_shared(ThreadBlock& block) {
  const Grid& grid = block.launch->grid;
  const ThreadId first = block.threads[0].id;
  const auto discard = [&](ObjectId object) {
    phases_.discard(object);
    memory_.discard(object);
  };
  const uint32_t cluster = grid.place(first, code_.warp_size).cluster;
  if (cluster == 0) {
    for (const ObjectId object : block.shared) {
      if (index(object) != 0) discard(object);
    }
  } else if (++threads_.clusters[cluster].blocks_finished == grid.cluster.volume()) {
    std::ranges::for_each(threads_.clusters.extract(cluster).mapped().shared, discard);
  } else {
    return;
  }
  for (uint32_t rank = 0; rank < grid.cluster.volume(); ++rank)
    threads_.lifetimes.erase(grid.block_in_cluster(first, rank));
}

void ThreadScheduler::note_exits(Thread& thread) {
  if (std::exchange(thread.exits_noted, thread.exit_paths) == thread.exit_paths) return;
  if (thread.standing)
    return threads_.lifetimes[thread.block].exit(index(thread.id) - index(thread.block), *thread.standing,
                                                 thread.exited);
  // What the thread's other paths go on to wait for does not precede this exit.
  const Term earlier = std::exchange(noted_exits_.try_emplace(thread.id, kFalse).first->second, thread.exited);
  const NodeId exit = builder_.add_node({});
  unrolling_.program.links.push_back(
      {thread.frontier.back(), exit, terms_.both(thread.exited, !earlier), Spaces::None});
  unrolling_.program.blocks[thread.block].exits.push_back(exit);
}

// The PhaseResolver needs a thread's only path. The others may well just exit, as after `if (row >= rows) return;`.
bool ThreadScheduler::must_go_alone(const SymbolicState& state) const {
  const Instruction& instruction = state.current();
  const bool signals = instruction.op == Op::Issue && traits(instruction.agent).queue == Queue::None;
  const bool steps = instruction.op == Op::Update && instruction.update == Update::Phase;
  return (signals || steps || instruction.is_wait) && !state.is_whole() &&
         !(instruction.is_wait && phases_.is_skipped_by_peek(state));
}

// The current path comes back to its instruction once the state's other paths have gone as far as they can.
void ThreadScheduler::go_alone(SymbolicState& state) {
  threads_.runnable.push_front(state.fork(kTrue));
  state.restrict(kFalse);
}

void ThreadScheduler::issue(SymbolicState& state, const Instruction& instruction) {
  const Thread& issuer = thread_of(state);
  const FunctionId function = code_.function_at(instruction.operands[0].bits);
  const Grid grid = agent_grid(function, instruction.agent, issuer.launch().grid, issuer.id, state.place);
  std::vector<Term> arguments;
  arguments.reserve(instruction.arguments().size());
  for (const Operand& operand : instruction.arguments()) arguments.push_back(state.value(operand));
  Thread agent;
  SymbolicState running(unrolling_, agent, function, arguments, agents_.begin(state, agent, grid));
  running.place = state.place;
  while (const Instruction* next = running.next()) {
    if (perform(running, *next) && running.guard() != kFalse) running.advance();
    if (unrolling_.is_abandoned) return;
    invariant(agent.live_states == 1, "an agent only computes and accesses memory");
  }
  agents_.end(state, agent);
  state.note_effect(state.guard());
  ++unrolling_.agents;
}

void ThreadScheduler::proxy_fence(SymbolicState& state, const Instruction& instruction) {
  std::optional<Standing>& standing = thread_of(state).standing;
  if (standing && is_only_path(state))
    standing->knows.fence(standing->now.component, standing->now.time++, instruction.access.spaces);
  if (unrolling_.builds_graph)
    builder_.append(state, Node::Kind::Fence, state.guard()).fences = instruction.access.spaces;
}

}  // namespace gpubmc::encoder
