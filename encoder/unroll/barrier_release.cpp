// What completing a barrier does: to the guards, to the graph, to the static order, and to the values exchanged.
#include <algorithm>

#include "core/model/barriers.hpp"
#include "encoder/unroll/thread_scheduler.hpp"

namespace gpubmc::encoder {
namespace {

// Paths that leave a barrier may exit, which may excuse their threads from a barrier, and so on without end: the
// unroller cannot see that the guards have long been contradictory. The solver is asked if a further round can matter.
constexpr uint8_t kMaxRetries = 2;
// Likewise two threads can each release, from one barrier, a path of the other that then arrives at a second.
constexpr uint8_t kMaxDepartures = 6;

}  // namespace

// By member of the team, when it is in the party.
std::vector<Term> Unroller::arrivals(const Meeting& meeting, const std::vector<StrandPtr>& party) {
  std::vector<Term> arrived(meeting.participants.size(), kFalse);
  size_t member = 0;
  for (const StrandPtr& strand : party) {
    while (meeting.participants[member] != &thread_of(*strand)) ++member;
    arrived[member] = terms_.either(arrived[member], strand->guard());
  }
  return arrived;
}

void Unroller::meet(Meeting meeting) {
  const bool excuses = excuses_exited(meeting.kind, options_);
  const auto spaces_of = [](const std::vector<StrandPtr>& party) {
    Spaces spaces = Spaces::All;
    for (const StrandPtr& strand : party) spaces = spaces & strand->current().access.spaces;
    return spaces;
  };
  const Spaces spaces = spaces_of(meeting.parties[0]);
  const bool is_static = meeting.is_firm && std::ranges::all_of(meeting.parties, [&](const auto& party) {
                           return spaces_of(party) == spaces;
                         });
  // If all are in one party, only a stop of another kind can leave any of them waiting, and that is no divergence.
  const auto may_be_absent = [&](const Thread* thread) {
    return thread->has_waited_in_vain || (!excuses && thread->exited != kFalse);
  };
  const bool can_diverge = meeting.kind != Participants::Block || meeting.parties.size() > 1 ||
                           std::ranges::any_of(meeting.participants, may_be_absent);

  Term any_complete = kFalse;
  for (std::vector<StrandPtr>& party : meeting.parties) {
    const std::vector<Term> arrived = arrivals(meeting, party);
    Term complete = kTrue;
    Term previous = kTrue;
    for (size_t member = 0; member < arrived.size(); ++member) {
      const Term present =
          excuses ? terms_.either(arrived[member], meeting.participants[member]->exited) : arrived[member];
      if (std::exchange(previous, present) != present) complete = terms_.both(complete, present);
    }
    any_complete = terms_.either(any_complete, complete);
    if (!is_static && complete != kFalse) link_conditionally(meeting, arrived, complete, spaces_of(party));
    if (complete != kFalse) exchange(party);
    const bool implies_each = !excuses && party.size() == meeting.participants.size();
    for (StrandPtr& strand : party) {
      const Term leaves = implies_each ? complete : terms_.both(complete, strand->guard());
      release(meeting, std::move(strand), complete, leaves, can_diverge);
    }
  }
  if (any_complete == kFalse) return;
  if (is_static) link_firmly(meeting, any_complete, spaces);
  advance_phase(meeting, is_static && options_.uses(Reduction::Phases) ? spaces : Spaces::None, is_static);
}

void Unroller::release(const Meeting& meeting, StrandPtr strand, Term complete, Term leaves, bool can_diverge) {
  bool is_overdue = meeting.is_retry && strand->retries == kMaxRetries;
  if (meeting.is_retry && !is_overdue) ++strand->retries;
  if (meeting.is_firm) {
    if (can_diverge && leaves != strand->guard()) give_up(*strand, !complete);
    strand->passed.erase(meeting.key);
  } else {
    if (leaves != strand->guard()) {
      StrandPtr left_over = strand->fork(!complete);
      left_over->has_been_tried = true;
      left_over->last_offer = exits(*thread_of(*strand).home);
      thread_of(*strand).parked.push_back(std::move(left_over));
    }
    uint8_t& departures = thread_of(*strand).departures[{strand->instance(), strand->passed[meeting.key]++}];
    if (leaves != kFalse && departures <= kMaxDepartures) ++departures;
    is_overdue = is_overdue || departures > kMaxDepartures;
  }
  strand->strengthen(leaves);
  strand->note_effect(kTrue);
  is_overdue ? refuse(*strand, kTrue, "a long chain of barriers that only some paths reach") : strand->advance();
  runnable_.push_back(std::move(strand));
}

// Whatever a member does after a firm barrier implies that the barrier completed, so the links need no guard and the
// members need no nodes of their own.
void Unroller::link_firmly(const Meeting& meeting, Term complete, Spaces spaces) {
  const bool excuses = excuses_exited(meeting.kind, options_);
  const NodeId hub = add_node({.kind = Node::Kind::SyncPoint, .guard = complete});
  std::optional<Frontier> linked;
  for (Thread* thread : meeting.participants) {
    const Term stays = excuses ? !thread->exited : kTrue;
    // The barrier orders nothing that an excused member did, but it does wait for its exit.
    if (stays != kTrue) program_.links.push_back({thread->frontier.back(), hub, kTrue, Spaces::None, true});
    if (stays == kFalse) continue;
    if (linked != thread->frontier) link(thread->frontier, hub, stays, spaces);
    if (stays == kTrue) linked = thread->frontier;
    // On the paths where it has exited instead, a join must still follow what it did.
    if (stays != kTrue) thread->home->agent->ends.push_back(thread->frontier);
    for (const Space space : kSpaces) {
      if (names(spaces, space)) thread->frontier[static_cast<size_t>(space)] = hub;
    }
    thread->frontier.back() = hub;
  }
}

void Unroller::link_conditionally(const Meeting& meeting, const std::vector<Term>& arrived, Term complete,
                                  Spaces spaces) {
  const NodeId hub = add_node({.kind = Node::Kind::SyncPoint, .guard = complete});
  for (size_t member = 0; member < arrived.size(); ++member) {
    const Term takes_part = terms_.both(complete, arrived[member]);
    const Term is_excused = terms_.both(complete, meeting.participants[member]->exited);
    Frontier& frontier = meeting.participants[member]->frontier;
    if (is_excused != kFalse) program_.links.push_back({frontier.back(), hub, is_excused, Spaces::None, true});
    if (takes_part == kFalse) continue;
    const NodeId departure = add_node({});
    link(frontier, hub, takes_part, spaces);
    link(frontier, departure);
    program_.links.push_back({hub, departure, takes_part, spaces});
    frontier.fill(departure);
  }
}

void Unroller::advance_phase(const Meeting& meeting, Spaces spaces, bool is_static) {
  const Time now = phases_.tick();
  const Thread& first = *meeting.participants[0];
  if (meeting.kind == Participants::Counted) {
    CountedBarrier& barrier = counted_[meeting.key] = {{}, first.view.agent, is_static ? now - 1 : 0};
    for (const Thread* thread : meeting.participants) barrier.members.insert(thread->id);
    const auto is_host = [](const Thread* thread) { return !thread->home->agent->grid.on_device; };
    if (spaces != Spaces::All || !std::ranges::all_of(meeting.participants, is_host)) return;
    std::vector<Time> known(agents_.size());
    for (const Thread* thread : meeting.participants) {
      const std::vector<Time>& own = *thread->view.known;
      for (size_t at = 0; at < own.size(); ++at) known[at] = std::max(known[at], own[at]);
      known[index(thread->view.agent)] = now;
    }
    for (Thread* thread : meeting.participants) thread->home->agent->known = known;
    return;
  }
  if (meeting.kind == Participants::Warp && meeting.participants.size() != first.view.warp_size) return;
  ThreadBlock& block = *first.home;
  PhaseStart& phase = meeting.kind == Participants::Block
                          ? block.phase
                          : block.warp_phases[(index(first.id) - index(first.block)) / code_.warp_size];
  for (const Space space : kSpaces) {
    const auto at = static_cast<size_t>(space);
    // The barrier orders nothing that an excused member did, and the phases cannot tell its accesses from the others'.
    const auto leaks = [&](const Thread* thread) { return terms_.both(thread->exited, thread->touched[at]) != kFalse; };
    if (!names(spaces, space) ||
        (excuses_exited(meeting.kind, options_) && std::ranges::any_of(meeting.participants, leaks)))
      continue;
    phase[at] = now;
    if (meeting.kind != Participants::Block) continue;
    for (Thread* thread : meeting.participants) thread->touched[at] = kFalse;
  }
}

void Unroller::exchange(const std::vector<StrandPtr>& party) {
  const auto is_needed = [&](const StrandPtr& strand) {
    return strand->current().exchange != Exchange::None && slice_.needs_result(strand->current());
  };
  const auto asker = std::ranges::find_if(party, is_needed);
  if (asker == party.end()) return;
  const Exchange kind = (*asker)->current().exchange;
  for (const StrandPtr& strand : party) {
    if (kind == Exchange::Elect || slice_.keeps_value(strand->current())) continue;
    lessons_.needed_values.insert(strand->current().id);
    is_abandoned_ = true;
  }
  if (is_abandoned_) return;
  if (kind == Exchange::Elect) return elect(party);

  const auto lane_of = [](const Strand& strand) { return index(strand.trail().id) - strand.place.warp; };
  const auto offer = [](const Strand& strand) { return strand.value(strand.current().operands[3]); };
  // Each asker is under its own guard, which is often everybody's.
  const Term common = (*asker)->guard();
  const bool is_uniform =
      std::ranges::all_of(party, [&](const StrandPtr& strand) { return strand->guard() == common; });
  const auto is_there = [&](const Strand& strand) { return is_uniform ? kTrue : strand.guard(); };
  Term total = Term::constant(0, 64);
  for (size_t at = 0; kind != Exchange::Shuffle && at < party.size(); ++at) {
    const Strand& strand = *party[at];
    const Term votes =
        terms_.both(is_there(strand), !terms_.equal(offer(strand), Term::constant(0, offer(strand).width)));
    const uint64_t weight = kind == Exchange::Count ? 1 : uint64_t{1} << lane_of(strand) % 64;
    total = terms_.apply(Op::Add, total, terms_.select(votes, Term::constant(weight, 64), Term::constant(0, 64)));
  }
  std::vector<Term> results(party.size(), total);
  for (size_t at = 0; kind == Exchange::Shuffle && at < party.size(); ++at) {
    const Strand& strand = *party[at];
    const unsigned width = strand.current().results[0].width;
    const Term lane = terms_.resize(strand.value(strand.current().operands[4]), 64);
    Term value = variable(strand, width);
    const Term unknown = value;
    for (const StrandPtr& source : party) {
      const Term is_source = terms_.both(terms_.equal(lane, Term::constant(lane_of(*source), 64)), is_there(*source));
      if (is_source != kFalse) value = terms_.select(is_source, terms_.resize(offer(*source), width), value);
    }
    if (!value.is_constant())
      program_.choices.push_back({{strand.trail().id, strand.instance()}, strand.guard(), unknown});
    results[at] = value;
  }
  for (size_t at = 0; at < party.size(); ++at) {
    const std::vector<Operand>& registers = party[at]->current().results;
    if (!registers.empty()) party[at]->set(registers[0], terms_.resize(results[at], registers[0].width));
  }
}

void Unroller::elect(const std::vector<StrandPtr>& party) {
  std::vector<ThreadId> members;
  for (const StrandPtr& strand : party) {
    if (members.empty() || members.back() != strand->trail().id) members.push_back(strand->trail().id);
  }
  std::ranges::sort(members);
  const Term winner = terms_.variable(32, members.size() - 1);
  for (const StrandPtr& strand : party) {
    const auto position =
        static_cast<uint64_t>(std::ranges::lower_bound(members, strand->trail().id) - members.begin());
    if (position == 0) program_.choices.push_back({{strand->trail().id, strand->instance()}, strand->guard(), winner});
    const std::vector<Operand>& registers = strand->current().results;
    if (!registers.empty())
      strand->set(registers[0], terms_.resize(terms_.equal(winner, Term::constant(position, 32)), registers[0].width));
  }
}

}  // namespace gpubmc::encoder
