#include "solver/summary/prove/ticket_order.hpp"

namespace gpubmc::summary {
namespace {

// Each pair of them is a case of each question.
constexpr size_t kMostTickets = 4;

const AccessMode& mode_of(const Step& step) { return step.instruction->access; }

}  // namespace

TicketOrder::TicketOrder(const Options& options, Algebra& algebra, const Launch& launch, ThreadPair& in_block)
    : algebra_(algebra), launch_(launch), in_block_(in_block) {
  const auto reaches_device = [&](const Step& step) { return options.effective(mode_of(step).scope) >= Scope::Device; };
  for (const Draw& draw : launch.draws) {
    const auto breaks_sequence = [&](const Access& access) {
      return access.object == draw.counter.object && !only_reads(access.instruction->op) &&
             is_atomic(mode_of(access).order) && !reaches_device(access);
    };
    if (launch.pipeline || tickets_.size() == kMostTickets) return;
    if (!draw.nest.empty() || std::ranges::any_of(launch.accesses, breaks_sequence)) continue;
    Ticket ticket{&draw};
    const auto add = [&](const Step& step) {
      if (step.position <= draw.position && releases(mode_of(step).order)) ticket.releases.push_back(&step);
      if (step.position >= draw.position && acquires(mode_of(step).order) && !mode_of(draw).is_reduction)
        ticket.acquires.push_back(&step);
    };
    add(draw);
    for (const Step& fence : launch.fences) {
      if (reaches_device(fence) && names(mode_of(fence).spaces, Space::Global)) add(fence);
    }
    if (ticket.releases.empty() && ticket.acquires.empty()) continue;
    ticket.drawer = only_drawer(draw);
    tickets_.push_back(std::move(ticket));
  }
}

std::vector<const Step*> TicketOrder::synchronising_steps() const {
  std::vector<const Step*> steps;
  for (const Ticket& ticket : tickets_) {
    for (const auto* some : {&ticket.releases, &ticket.acquires}) steps.insert(steps.end(), some->begin(), some->end());
  }
  return steps;
}

std::optional<Int> TicketOrder::only_drawer(const Draw& draw) {
  std::optional<Int> only;
  for (Int rank = 0; rank < launch_.grid.threads.volume(); ++rank) {
    if (in_thread(rank, false)(draw.guard) == kNever) continue;
    if (only) return std::nullopt;
    only = rank;
  }
  return only;
}

// Makes one of a block's two threads the one of that rank.
Substitution TicketOrder::in_thread(Int rank, bool is_second) {
  Substitution substitution(algebra_);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const Form own = launch_.thread_index[axis];
    substitution.set(is_second ? in_block_.second(own) : own, launch_.index_of(algebra_, {rank}, axis));
  }
  return substitution;
}

// If several threads of a block draw, an access is linked only to the draw of its own thread.
TicketOrder::Link TicketOrder::link(const Access& access, const Ticket& ticket, bool releases) {
  Condition holds = kNever;
  Substitution of_drawer = ticket.drawer ? in_thread(*ticket.drawer, false) : Substitution(algebra_);
  for (const Step* step : releases ? ticket.releases : ticket.acquires) {
    if (releases ? access.position > step->position : access.position < step->position) continue;
    Condition is_ordered = kAlways;
    if (ticket.drawer) {
      Condition no_barrier = kAlways;
      for (const Condition fails : in_block_.unordered(access, {*step, access.object, access.space}, releases))
        no_barrier = algebra_.both(no_barrier, fails);
      is_ordered = algebra_.either(algebra_.equal(launch_.rank(algebra_), {*ticket.drawer}),
                                   !in_thread(*ticket.drawer, true)(no_barrier));
    }
    holds = algebra_.either(holds, algebra_.both(is_ordered, of_drawer(step->guard)));
  }
  return {ticket.draw->counter, algebra_.both(holds, of_drawer(ticket.draw->guard)), of_drawer(ticket.draw->first)};
}

const std::vector<TicketOrder::Link>& TicketOrder::links(const Access& access, bool releases) {
  const auto [known, is_new] = links_.try_emplace({&access, releases});
  if (!is_new || access.space != Space::Global || access.group || access.is_unordered || access.by_any_lane)
    return known->second;
  // The summary gives the threads of a block one value for a load that steers them, so no write may come between
  // theirs.
  const auto relies = [&](const Access& other) { return other.object == access.object && other.relies_on_order; };
  if (releases && only_reads(access.instruction->op) && !links(access, false).empty() &&
      std::ranges::any_of(launch_.accesses, relies))
    return known->second;
  for (const Ticket& ticket : tickets_) {
    if (const Link found = link(access, ticket, releases); found.holds != kNever) known->second.push_back(found);
  }
  return known->second;
}

Condition TicketOrder::orders(ThreadPair& pair, const Access& of_first, const Access& of_second, bool forwards) {
  if (tickets_.empty()) return kNever;
  Condition ordered = kNever;
  for (const Link& own : links(of_first, forwards)) {
    for (const Link& other : links(of_second, !forwards)) {
      if (own.counter != other.counter) continue;
      const Form second = pair.second(other.first);
      const Condition is_in_turn = forwards ? algebra_.less(own.first, second) : algebra_.less(second, own.first);
      ordered = algebra_.either(ordered, algebra_.both(is_in_turn, algebra_.both(own.holds, pair.second(other.holds))));
    }
  }
  return ordered;
}

}  // namespace gpubmc::summary
