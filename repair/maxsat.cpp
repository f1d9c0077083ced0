#include "repair/maxsat.hpp"

#include <z3++.h>

#include <algorithm>
#include <map>

#include "core/support/invariant.hpp"

namespace gpubmc::repair {

struct MaxSat::Solver {
  z3::context context;
};

MaxSat::MaxSat(std::vector<std::vector<uint64_t>> costs) : costs_(std::move(costs)) {
  for (const std::vector<uint64_t>& own : costs_)
    invariant(std::ranges::count(own, 0U) != 0, "each edit site has a setting that costs nothing");
}

MaxSat::~MaxSat() = default;

// Only a choice that has a cost and is in some clause gets a variable. An edit site with none of its variables true
// takes its free setting.
// An edit site's least cost is charged apart from the rest, so that most soft constraints have one of a few weights.
std::optional<Assignment> MaxSat::cheapest(const std::vector<bool>& fixed) {
  Assignment assignment;
  for (const std::vector<uint64_t>& costs : costs_) assignment.push_back(std::ranges::find(costs, 0U) - costs.begin());
  if (clauses_.empty()) return assignment;
  if (!solver_) solver_ = std::make_unique<Solver>();
  z3::context& context = solver_->context;
  std::map<size_t, std::map<size_t, z3::expr>> variables;
  int count = 0;
  const auto fresh = [&] { return context.constant(context.int_symbol(count++), context.bool_sort()); };
  for (const Clause& clause : clauses_) {
    for (const Choice& choice : clause) {
      if (cost(choice) > 0 && !fixed[choice.edit_site] && !variables[choice.edit_site].contains(choice.setting))
        variables[choice.edit_site].emplace(choice.setting, fresh());
    }
  }
  z3::optimize optimiser(context);
  const auto charge = [&](const z3::expr& chosen, uint64_t weight) {
    if (weight > 0) optimiser.add_soft(!chosen, std::to_string(weight).c_str());
  };
  std::map<size_t, z3::expr> is_moved;
  for (const auto& [edit_site, settings] : variables) {
    uint64_t least = UINT64_MAX;
    for (const auto& [setting, variable] : settings) least = std::min(least, costs_[edit_site][setting]);
    z3::expr_vector earlier(context);
    for (const auto& [setting, variable] : settings) {
      for (const z3::expr& other : earlier) optimiser.add(!variable || !other);
      earlier.push_back(variable);
      charge(variable, costs_[edit_site][setting] - least);
    }
    const z3::expr& moved = is_moved.emplace(edit_site, fresh()).first->second;
    optimiser.add(moved == z3::mk_or(earlier));
    charge(moved, least);
  }
  for (const Clause& clause : clauses_) {
    z3::expr_vector literals(context);
    for (const Choice& choice : clause) {
      const auto moved = is_moved.find(choice.edit_site);
      if (cost(choice) == 0) literals.push_back(moved == is_moved.end() ? context.bool_val(true) : !moved->second);
      if (cost(choice) > 0 && !fixed[choice.edit_site])
        literals.push_back(variables[choice.edit_site].at(choice.setting));
    }
    if (literals.empty()) return std::nullopt;
    optimiser.add(z3::mk_or(literals));
  }
  const z3::check_result result = optimiser.check();
  if (result == z3::unsat) return std::nullopt;
  if (result != z3::sat) throw LimitReached("Z3 gave up on choosing the edits; name fewer kinds with --edits");
  const z3::model model = optimiser.get_model();
  for (const auto& [edit_site, settings] : variables) {
    for (const auto& [setting, variable] : settings) {
      if (model.eval(variable, true).is_true()) assignment[edit_site] = setting;
    }
  }
  return assignment;
}

}  // namespace gpubmc::repair
