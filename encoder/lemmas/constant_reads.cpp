#include "encoder/lemmas/constant_reads.hpp"

namespace gpubmc::encoder {
namespace {

constexpr unsigned kMaxFailedProofs = 2;  // a model costs much more than a refutation
constexpr size_t kMaxConjuncts = 64;

// The constant that one of the guard's conjuncts equates the value with, as after an assertion; or else the value.
Term constant_under(const Terms& terms, Term guard, Term value) {
  std::vector<Term> open{guard};
  for (size_t steps = 0; !value.is_constant() && !open.empty() && steps < kMaxConjuncts; ++steps) {
    const Term next = open.back();
    open.pop_back();
    if (next.addend != 0) continue;
    const auto [a, b, unused] = terms[next].arguments;
    if (terms[next].is(Op::And)) open.insert(open.end(), {a, b});
    if (terms[next].is(Op::Eq) && a == value.base() && b.is_constant()) return b.plus(value.addend);
  }
  return value;
}

}  // namespace

void fix_constant_reads(Relations& relations) {
  const Program& program = relations.program;
  unsigned failed_proofs = 0;
  for (const Location& location : relations.locations().all()) {
    for (const NodeId read : location.accesses) {
      const Node& reader = program[read];
      const std::vector<Piece>& pieces = relations.reads_from().pieces(read);
      if (reader.is_atomic() || !relations.terms.is_variable(reader.loaded) || pieces.size() != 1) continue;
      const std::vector<Source>& sources = pieces[0].sources;
      if (sources.size() != 2 || sources[0].write != kNone<NodeId>) continue;
      const Node& writer = program[sources[1].write];
      if (!writer.extent.same_as(reader.extent) || !writer.stored.exists()) continue;
      const Term value = constant_under(relations.terms, writer.writes, writer.stored);
      const bool can_hold = value.addend <= relations.terms[reader.loaded].arguments[0].addend;
      if (!value.is_constant() || !can_hold) continue;
      // This binds a read that is not made too, whose value nothing uses.
      if (relations.formula.refutes(sources[0].chosen)) {
        relations.formula.add({relations.terms.equal(reader.loaded, value)});
        relations.context.applied(Reduction::Values, "reads proved constant");
      } else if (++failed_proofs == kMaxFailedProofs) {
        return;
      }
    }
  }
}

}  // namespace gpubmc::encoder
