// What symmetry, counters and values say about the order of a location.
#include <algorithm>
#include <bit>

#include "encoder/axioms/communication.hpp"

namespace gpubmc::encoder {
namespace {

constexpr size_t kMaxCompared = 32;
constexpr size_t kMaxClimbers = 128;

}  // namespace

// With the writes, the accesses of the same threads that surely come before or after them are in order too.
void Communication::take_turns() {
  for (uint32_t number = 0; number < program_.turns.size(); ++number) {
    const Turns& turns = program_.turns[number];
    const auto is_made = [&](NodeId write) { return program_[write].guard != kFalse; };
    if (!std::ranges::all_of(turns.writes, is_made) || !is_ordered(turns.writes[0])) continue;
    std::unordered_map<ThreadId, uint32_t> ranks;
    for (uint32_t rank = 0; rank < turns.writes.size(); ++rank) {
      ranks[program_[turns.writes[rank]].thread] = rank;
      if (rank == 0 || !turns.absent_go_last) continue;
      formula_.add({!program_[turns.writes[rank]].guard, program_[turns.writes[rank - 1]].guard});
      for (const std::vector<NodeId>& stage : turns.stages)
        formula_.add({!program_[stage[rank]].guard, program_[stage[rank - 1]].guard});
    }
    for (const NodeId access : cohorts_[cohorts_.of(turns.writes[0])].accesses) {
      const auto rank = ranks.find(program_[access].thread);
      if (rank == ranks.end()) continue;
      const NodeId write = turns.writes[rank->second];
      turn_of_[access] = {number, rank->second, access <= write, access >= write};
    }
  }
}

std::optional<bool> Communication::order_by_turns(NodeId a, NodeId b) const {
  const auto first = turn_of_.find(a);
  const auto second = turn_of_.find(b);
  if (first == turn_of_.end() || second == turn_of_.end() || first->second.turns != second->second.turns)
    return std::nullopt;
  const auto precedes = [](const Turn& x, const Turn& y) { return x.is_by_then && y.is_from_then && x.rank < y.rank; };
  if (precedes(first->second, second->second)) return true;
  if (precedes(second->second, first->second)) return false;
  return std::nullopt;
}

// These are clauses and not known orders, which would bind writes that are not made too.
void Communication::follow_successions() {
  for (const auto& [writes, never_made] : program_.successions) {
    for (const NodeId write : never_made) formula_.add({!program_[write].writes});
    for (size_t later = 1; later < writes.size(); ++later) {
      const Term is_made = program_[writes[later]].writes;
      formula_.add({!is_made, program_[writes[later - 1]].writes});
      if (is_made == kFalse) continue;
      for (const NodeId earlier : std::span(writes).first(later))
        formula_.add({!is_made, before(earlier, writes[later])});
    }
  }
}

void Communication::note_tickets() {
  for (const Counter& counter : program_.counters) {
    const unsigned width = std::min<unsigned>(std::bit_width(counter.updates.size()), counter.positions[0].width);
    const auto is_inclusive = [&](NodeId update) {
      const auto includes = [&](NodeId other) { return inclusive(program_[update], program_[other]); };
      return std::ranges::all_of(counter.updates, includes) && std::ranges::all_of(counter.wave_before, includes);
    };
    const bool all_inclusive = std::ranges::all_of(counter.updates, is_inclusive);
    for (size_t at = 0; at < counter.updates.size(); ++at)
      tickets_[counter.updates[at]] = {&counter, terms_.extract(counter.positions[at], 0, width), all_inclusive};
  }
}

// No term unless the read draws a ticket.
Term Communication::follows_in_count(NodeId write, NodeId read) {
  const auto own = tickets_.find(read);
  if (own == tickets_.end()) return {};
  const Term position = own->second.position;
  const auto other = tickets_.find(write);
  if (other == tickets_.end() || other->second.counter != own->second.counter)
    return terms_.equal(position, Term::constant(0, position.width));
  return terms_.equal(position, other->second.position.plus(1));
}

void Communication::climb() {
  for (const std::vector<NodeId>& additions : program_.climbs) {
    if (additions.size() > kMaxClimbers || tickets_.contains(additions[0])) continue;
    for (const NodeId a : additions) {
      for (const NodeId b : additions) {
        if (a == b) continue;
        const Term is_above = terms_.apply(Op::Ule, program_[a].stored, program_[b].loaded);
        formula_.add({!program_[a].guard, !program_[b].guard, !before(a, b), is_above});
      }
    }
  }
}

void Communication::follow_wave(const Counter& counter) {
  for (const NodeId update : counter.updates) {
    for (const NodeId earlier : counter.wave_before) {
      formula_.add({!program_[update].guard, program_[earlier].guard});
      formula_.add({!program_[update].guard, before(earlier, update)});
    }
  }
}

// The pigeonhole facts, which a SAT solver takes exponential time to find.
void Communication::count_tickets() {
  for (const Counter& counter : program_.counters) {
    const size_t count = counter.updates.size();
    follow_wave(counter);
    if (counter.positions[0].is_constant()) continue;
    for (const NodeId update : counter.updates) {
      const Term guard = program_[update].guard;
      const Term position = tickets_.at(update).position;
      const Term is_first = terms_.equal(position, Term::constant(0, position.width));
      const Term is_last = terms_.equal(position, Term::constant(count - 1, position.width));
      std::vector<Term> unless_some_is_later{!guard, is_last};
      for (const NodeId other : counter.updates) {
        if (other == update) continue;
        const Term is_made = program_[other].guard;
        unless_some_is_later.insert(unless_some_is_later.end(), {!is_made, before(update, other)});
        formula_.add({!guard, !is_last, is_made});
        formula_.add({!guard, !is_last, before(other, update)});
        formula_.add({!guard, !is_first, !is_made, before(update, other)});
        if (count > kMaxCompared) continue;
        formula_.add(
            {!guard, !is_made, !before(other, update), terms_.apply(Op::Ult, tickets_.at(other).position, position)});
      }
      formula_.add(unless_some_is_later);
    }
  }
}

// Whether its value and all that it synchronises with are known without its source.
bool Communication::is_summarised(NodeId read) const {
  const auto own = tickets_.find(read);
  return own != tickets_.end() && own->second.all_inclusive && !own->second.position.is_constant();
}

std::vector<Source> Communication::heard_from(NodeId read) {
  if (!is_summarised(read)) return whole_sources(read);
  const Counter& counter = *tickets_.at(read).counter;
  const std::vector<NodeId>& updates = counter.updates;
  std::vector<Source> found;
  if (counter.reset != kNone<NodeId>)
    found.push_back({counter.reset, terms_.both(program_[read].guard, follows_in_count(counter.reset, read))});
  for (const NodeId earlier : counter.wave_before) found.push_back({earlier, program_[read].guard});
  for (const NodeId other : updates) {
    if (other != read)
      found.push_back(
          {other, terms_.both(terms_.both(program_[other].guard, program_[read].guard), before(other, read))});
  }
  return found;
}

}  // namespace gpubmc::encoder
