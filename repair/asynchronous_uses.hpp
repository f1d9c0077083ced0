// Which asynchronous features a program uses. An edit for one of them is offered only then, so that other programs are
// neither slowed down nor given code that needs a newer GPU.
#pragma once

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::repair {

// The queues on which a program waits by instructions of its own.
inline constexpr std::array kWaitedQueues{Queue::Copies, Queue::Bulk, Queue::Products};
constexpr bool is_waited(Queue queue) { return queue <= Queue::Products; }

struct AsynchronousUses {
  std::array<bool, kWaitedQueues.size()> queues{};
  bool has_async_proxy = false;
  // These are as one run shows them.
  bool has_clusters = false;
  bool has_dependent_launch = false;
  std::array<uint64_t, kWaitedQueues.size()> most_commits{};
};

AsynchronousUses asynchronous_uses(const Code& code, Context& context);

// By FunctionId: whether agents run it. Such code is the frontend's own, though it has the site of its issue.
std::vector<bool> agent_functions(const Code& code);

}  // namespace gpubmc::repair
