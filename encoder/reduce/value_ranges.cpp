#include "encoder/reduce/value_ranges.hpp"

#include <algorithm>

#include "encoder/program/substitution.hpp"
#include "encoder/reduce/forced_coherence.hpp"

namespace gpubmc::encoder {
namespace {

class Narrower {
 public:
  Narrower(Program& program, StaticOrder& order) : program_(program), terms_(*program.terms), order_(order) {}

  void adopt(Chain chain) {
    for (size_t at = 0; at < chain.order.writes.size(); ++at) {
      Node& write = program_.nodes[index(chain.order.writes[at])];
      write.stored = chain.values[at + 1];
      // A compare-exchange that fails can read anything.
      if (write.writes == write.guard && terms_.is_variable(write.loaded))
        replacements.emplace(write.loaded, chain.values[at]);
    }
    for (const NodeId write : chain.order.never_made) program_.nodes[index(write)].stored = chain.values[0];
    program_.successions.push_back(std::move(chain.order));
  }

  void narrow(const Cohort& cohort) {
    uint64_t most = largest(program_.initial.at(cohort.object).read(terms_, cohort.extent));
    // An addition reads the write before it in `co`, so no value has more than one share of each.
    uint64_t growth = 0;
    std::vector<NodeId> additions;
    std::vector<NodeId> others;
    for (const NodeId access : cohort.accesses) {
      const Node& node = program_[access];
      if (!node.may_supply()) continue;
      const bool adds = node.instruction->op == Op::Update && node.instruction->update == Update::Add &&
                        terms_.is_variable(node.loaded) && !node.stored.is_constant();
      (adds ? additions : others).push_back(access);
      if (!adds) {
        most = std::max(most, largest(node.stored));
      } else if (const Term amount =
                     Substitution(terms_, {{node.loaded, Term::constant(0, node.loaded.width)}})(node.stored);
                 __builtin_add_overflow(growth, largest(amount), &growth)) {
        return;
      }
    }
    if (__builtin_add_overflow(most, growth, &most) || most > mask_of(8 * cohort.extent.size)) return;
    const auto comes_first = [&](NodeId other) {
      return std::ranges::all_of(
          additions, [&](NodeId addition) { return order_.before(other, addition, program_[other].space); });
    };
    if (additions.size() > 1 && std::ranges::all_of(others, comes_first))
      program_.climbs.push_back(std::move(additions));
    for (const NodeId access : cohort.accesses) {
      const Term loaded = program_[access].loaded;
      if (terms_.is_variable(loaded) && most < largest(loaded) && !replacements.contains(loaded))
        replacements.emplace(loaded, terms_.variable(loaded.width, most));
    }
  }

  std::map<Term, Term> replacements;

 private:
  uint64_t largest(Term value) const {
    const Facts facts = terms_.facts(value);
    return facts.low >= 0 ? static_cast<uint64_t>(facts.high) : mask_of(value.width);
  }

  Program& program_;
  Terms& terms_;
  StaticOrder& order_;
};

}  // namespace

void narrow_values(Program& program, const Options& options, const Budget& budget) {
  const auto is_open = [&](const Node& node) { return node.observed && program.terms->is_variable(node.loaded); };
  if (std::ranges::none_of(program.nodes, is_open)) return;
  const Cohorts cohorts(program, options);
  StaticOrder order(program);
  Narrower narrower(program, order);
  for (CohortId id = 0; id < cohorts.size(); ++id) {
    const Cohort& cohort = cohorts[id];
    const auto is_dropped = [&](NodeId access) {
      return program[access].may_write() && !program[access].stored.exists();
    };
    if (!cohort.extent.offset.is_constant() || std::ranges::any_of(cohort.accesses, is_dropped) ||
        std::ranges::none_of(cohort.accesses, [&](NodeId access) { return is_open(program[access]); }) ||
        cohorts.neighbours(id).size() != 1) {
      continue;
    }
    budget.check();
    if (std::optional<Chain> chain = follow_writes(program, cohort, order, budget)) narrower.adopt(std::move(*chain));
    narrower.narrow(cohort);
  }
  const std::map<Term, Term>& found = narrower.replacements;
  if (!found.empty()) Substitution(*program.terms, {found.begin(), found.end()}).apply_to(program);
}

}  // namespace gpubmc::encoder
