#include "encoder/lemmas/counter_lemmas.hpp"

#include <algorithm>
#include <bit>

#include "core/ir/scope_summary.hpp"

namespace gpubmc::encoder {

CounterLemmas::CounterLemmas(EncodingContext& encoding, CoherenceOrder& order) : encoding_(encoding), order_(order) {
  note_tickets();
  add_pigeonhole_facts();
}

void CounterLemmas::note_tickets() {
  for (const Counter& counter : program_.derived.counters) {
    const unsigned width = std::min<unsigned>(std::bit_width(counter.updates.size()), counter.positions[0].width);
    ScopeSummary scopes;
    for (const auto* updates : {&counter.updates, &counter.previous_phase}) {
      for (const NodeId update : *updates) scopes.add(program_[update].scope, program_[update].place);
    }
    for (size_t at = 0; at < counter.updates.size(); ++at)
      tickets_[counter.updates[at]] = {&counter, terms_.extract(counter.positions[at], 0, width),
                                       scopes.all_inclusive()};
  }
}

Term CounterLemmas::source_condition(NodeId write, NodeId read) {
  const auto own = tickets_.find(read);
  if (own == tickets_.end()) return {};
  const Term position = own->second.position;
  const auto other = tickets_.find(write);
  if (other == tickets_.end() || other->second.counter != own->second.counter)
    return terms_.equal(position, Term::constant(0, position.width));
  return terms_.equal(position, other->second.position.plus(1));
}

void CounterLemmas::follow_previous_phase(const Counter& counter) {
  for (const NodeId update : counter.updates) {
    for (const NodeId earlier : counter.previous_phase) {
      formula_.add({!program_[update].guard, program_[earlier].guard});
      formula_.add({!program_[update].guard, order_.before(earlier, update)});
    }
  }
}

// The last position means that all other updates are made and come earlier, and conversely. The first means that all
// come later. In a small counter, positions also rise along the order.
void CounterLemmas::add_pigeonhole_facts() {
  for (const Counter& counter : program_.derived.counters) {
    const size_t count = counter.updates.size();
    follow_previous_phase(counter);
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
        unless_some_is_later.insert(unless_some_is_later.end(), {!is_made, order_.before(update, other)});
        formula_.add({!guard, !is_last, is_made});
        formula_.add({!guard, !is_last, order_.before(other, update)});
        formula_.add({!guard, !is_first, !is_made, order_.before(update, other)});
        if (count > encoding_.options.thresholds.compared_positions) continue;
        formula_.add({!guard, !is_made, !order_.before(other, update),
                      terms_.apply(Op::Ult, tickets_.at(other).position, position)});
      }
      formula_.add(unless_some_is_later);
    }
  }
}

bool CounterLemmas::is_summarised(NodeId read) const {
  const auto own = tickets_.find(read);
  return own != tickets_.end() && own->second.all_inclusive && !own->second.position.is_constant();
}

std::vector<Source> CounterLemmas::summarised_sources(NodeId read) {
  const Counter& counter = *tickets_.at(read).counter;
  const std::vector<NodeId>& updates = counter.updates;
  std::vector<Source> found;
  if (counter.reset != kNone<NodeId>)
    found.push_back({counter.reset, terms_.both(program_[read].guard, source_condition(counter.reset, read))});
  for (const NodeId earlier : counter.previous_phase) found.push_back({earlier, program_[read].guard});
  for (const NodeId other : updates) {
    if (other != read)
      found.push_back(
          {other, terms_.both(terms_.both(program_[other].guard, program_[read].guard), order_.before(other, read))});
  }
  return found;
}

}  // namespace gpubmc::encoder
