#include "encoder/values.hpp"

#include <algorithm>

#include "encoder/substitution.hpp"
#include "encoder/succession.hpp"

namespace gpubmc::encoder {
namespace {

class Narrower {
 public:
  explicit Narrower(Program& program) : program_(program), terms_(*program.terms) {}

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
    for (const NodeId access : cohort.accesses) {
      if (program_[access].may_supply()) most = std::max(most, largest(program_[access].stored));
    }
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
};

}  // namespace

void narrow_values(Program& program, const Options& options, const Budget& budget) {
  const auto is_open = [&](const Node& node) { return node.observed && program.terms->is_variable(node.loaded); };
  if (std::ranges::none_of(program.nodes, is_open)) return;
  const Cohorts cohorts(program, options);
  StaticOrder order(program);
  Narrower narrower(program);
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
