#include "solver/smt/reach.hpp"

#include <algorithm>

namespace gpubmc::smt {
namespace {

// In all, so that the questions never cost much beside a proof.
constexpr size_t kMaxAskedGuards = 4096;

}  // namespace

Reached reached_in(Queries& queries, encoder::Valuation* example) {
  using encoder::Term;
  const encoder::Program& program = queries.relations().program;
  encoder::Formula& formula = queries.formula();
  Reached reached = program.reached;
  std::map<std::vector<Term>, bool> answers;
  size_t asked = 0;
  const auto may_hold = [&](const std::vector<Term>& guards) {
    if (example != nullptr && std::ranges::any_of(guards, [&](Term guard) { return example->holds(guard); }))
      return true;
    asked += guards.size();
    try {
      return asked > kMaxAskedGuards || !formula.refutes(formula.any_of(guards));
    } catch (const LimitReached&) {
      asked = kMaxAskedGuards;  // the proof stands
      return true;
    }
  };
  for (size_t instruction = 0; instruction < program.visits.size(); ++instruction) {
    const std::vector<Term>& guards = program.visits[instruction];
    if (reached[instruction] || guards.empty()) continue;
    const auto [answer, is_new] = answers.try_emplace(guards);
    if (is_new) answer->second = may_hold(guards);
    reached[instruction] = answer->second;
  }
  return reached;
}

}  // namespace gpubmc::smt
