// The order that a counter gives to the accesses of different threads. Its value only grows, so the draw that returns
// less is the earlier in `co`, and the later one reads from its release sequence. What comes before the release of the
// one then happens before what follows the acquisition of the other. A draw that has not been made yet can be taken to
// return more than all that have, and so orders nothing before them.
//
// All atomic writes to the counter's object must reach the whole device. The draws, and the fences of their threads,
// must lie outside summarised loops. Within a block the order goes by program order or by one barrier.
#pragma once

#include "core/execution/options.hpp"
#include "solver/summary/prove/thread_pair.hpp"

namespace gpubmc::summary {

class TicketOrder {
 public:
  TicketOrder(const Options& options, Algebra& algebra, const Launch& launch, ThreadPair& in_block);

  // That the first thread's access happens before the second's, or the other way round.
  Condition orders(ThreadPair& pair, const Access& of_first, const Access& of_second, bool forwards);
  // Those that release or acquire for a draw.
  std::vector<const Step*> synchronising_steps() const;

 private:
  // A draw with the steps at which its thread releases, up to the draw, and acquires, from the draw on.
  struct Ticket {
    const Draw* draw = nullptr;
    std::optional<Int> drawer;  // its rank, if only one thread of a block can draw
    std::vector<const Step*> releases;
    std::vector<const Step*> acquires;
  };
  // If the condition holds, an access comes before, or after, the draw that returns `first`.
  struct Link {
    Counter counter;
    Condition holds;
    Form first;
  };

  std::optional<Int> only_drawer(const Draw& draw);
  Substitution in_thread(Int rank, bool is_second);
  Link link(const Access& access, const Ticket& ticket, bool releases);
  const std::vector<Link>& links(const Access& access, bool releases);

  Algebra& algebra_;
  const Launch& launch_;
  ThreadPair& in_block_;
  std::vector<Ticket> tickets_;
  std::map<std::pair<const Access*, bool>, std::vector<Link>> links_;
};

}  // namespace gpubmc::summary
