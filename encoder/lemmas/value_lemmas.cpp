#include "encoder/lemmas/value_lemmas.hpp"

namespace gpubmc::encoder {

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
