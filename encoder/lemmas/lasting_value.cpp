#include "encoder/lemmas/lasting_value.hpp"

namespace gpubmc::encoder {

Term lasting_value(Relations& relations, const AddressClass& address_class, const std::map<NodeId, Term>& is_waiting,
                   Term stuck) {
  const Program& program = relations.program;
  Terms& terms = relations.terms;
  Formula& formula = relations.formula;
  std::vector<std::pair<NodeId, Term>> writes;
  for (const NodeId access : address_class.accesses) {
    const auto waiting = is_waiting.find(access);
    const Term is_real = terms.both(program[access].writes, waiting == is_waiting.end() ? kTrue : !waiting->second);
    if (is_real != kFalse && !program[access].is_silent) writes.emplace_back(access, is_real);
  }
  const Term value = terms.variable(8 * address_class.extent.size);
  const Term is_untouched = formula.fresh();
  formula.add(
      {!is_untouched, terms.equal(value, program.initial.at(address_class.object).read(terms, address_class.extent))});
  std::vector<Term> some{!stuck, is_untouched};
  for (const auto& [write, is_real] : writes) {
    const Term is_last = some.emplace_back(formula.fresh());
    formula.add({!is_untouched, !is_real});
    formula.add({!is_last, is_real});
    if (program[write].stored.exists()) formula.add({!is_last, terms.equal(value, program[write].stored)});
    for (const auto& [other, is_there] : writes) {
      if (other != write) formula.add({!is_last, !is_there, relations.order().before(other, write)});
    }
  }
  formula.add(some);
  relations.context.applied(Reduction::Lemmas, "values that stuck reads agree on");
  return value;
}

}  // namespace gpubmc::encoder
