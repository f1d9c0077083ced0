#include "encoder/lemmas/value_lemmas.hpp"

namespace gpubmc::encoder {

// These are clauses and not fixed orders, because a fixed order would also bind the writes that are not made.
void add_forced_coherence(EncodingContext& encoding, CoherenceOrder& order) {
  const Program& program = encoding.program;
  for (const auto& [writes, never_made] : program.derived.forced_coherence) {
    for (const NodeId write : never_made) encoding.formula.add({!program[write].writes});
    for (size_t later = 1; later < writes.size(); ++later) {
      const Term is_made = program[writes[later]].writes;
      encoding.formula.add({!is_made, program[writes[later - 1]].writes});
      if (is_made == kFalse) continue;
      for (const NodeId earlier : std::span(writes).first(later))
        encoding.formula.add({!is_made, order.before(earlier, writes[later])});
    }
  }
}

void add_monotone_updates(EncodingContext& encoding, CoherenceOrder& order, const CounterLemmas& counters) {
  const Program& program = encoding.program;
  for (const std::vector<NodeId>& additions : program.derived.monotone_updates) {
    if (additions.size() > encoding.options.thresholds.compared_additions || counters.counts(additions[0])) continue;
    for (const NodeId a : additions) {
      for (const NodeId b : additions) {
        if (a == b) continue;
        const Term is_above = encoding.terms.apply(Op::Ule, program[a].stored, program[b].loaded);
        encoding.formula.add({!program[a].guard, !program[b].guard, !order.before(a, b), is_above});
      }
    }
  }
}

}  // namespace gpubmc::encoder
