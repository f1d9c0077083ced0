#include "solver/summary/decide/linear_solver.hpp"

#include <numeric>

namespace gpubmc::summary {
namespace {

constexpr size_t kMaxKnown = 50'000;

struct Part {
  LinearSystem system;
  std::vector<uint32_t> columns;  // in the whole
};

// The smallest first.
std::vector<Part> parts_of(LinearSystem whole) {
  std::vector<uint32_t> parent(whole.bounds.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](uint32_t column) {
    while (parent[column] != column) column = parent[column] = parent[parent[column]];
    return column;
  };
  for (const Row& row : whole.rows) {
    for (const Row::Entry& entry : row.entries) parent[root(entry.column)] = root(row.entries[0].column);
  }
  std::vector<Part> parts(parent.size());
  std::vector<uint32_t> renamed(parent.size());
  for (uint32_t column = 0; column < parent.size(); ++column) {
    Part& part = parts[root(column)];
    renamed[column] = part.columns.size();
    part.columns.push_back(column);
    part.system.bounds.push_back(whole.bounds[column]);
  }
  for (Row& row : whole.rows) {
    Part& part = parts[root(row.entries[0].column)];
    for (Row::Entry& entry : row.entries) entry.column = renamed[entry.column];
    part.system.rows.push_back(std::move(row));
  }
  std::erase_if(parts, [](const Part& part) { return part.columns.empty(); });
  std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.columns.size(); });
  return parts;
}

bool satisfies(const std::vector<Int>& values, const Row& row) {
  Int sum = row.constant;
  for (const auto& [column, factor] : row.entries) sum = plus(sum, times(values[column], factor));
  return row.is_equation ? sum == 0 : sum >= 0;
}

}  // namespace

const Solution& LinearSolver::solve_part(const LinearSystem& part, unsigned operations) {
  if (known_.size() > kMaxKnown) known_.clear();
  if (const auto known = known_.find(part); known != known_.end() && known->second.answer != Answer::Unknown)
    return known->second;
  Solution solution{Answer::Yes};
  for (const Range& bound : part.bounds) solution.values.push_back(bound.nearest_to_zero());
  if (!std::ranges::all_of(part.rows, [&](const Row& row) { return satisfies(solution.values, row); })) {
    if (!isl_) isl_.emplace();
    ++stats_.counts["integer sets"];
    solution = isl_->solve(part, operations);
  }
  return known_[part] = std::move(solution);
}

Solution LinearSolver::solve(LinearSystem system, unsigned operations) {
  if (!presolve(system)) return {Answer::No};
  Solution whole{Answer::Yes, std::vector<Int>(system.bounds.size())};
  for (const Part& part : parts_of(std::move(system))) {
    const Solution& solution = solve_part(part.system, operations);
    if (solution.answer == Answer::No) return solution;
    if (solution.answer == Answer::Unknown) whole.answer = Answer::Unknown;
    for (size_t at = 0; at < solution.values.size(); ++at) whole.values[part.columns[at]] = solution.values[at];
  }
  return whole;
}

}  // namespace gpubmc::summary
