// Applies a test's filter and condition to the final states that an engine found.
#include <algorithm>
#include <numeric>

#include "core/ir/arithmetic.hpp"
#include "frontend/litmus/litmus.hpp"
#include "frontend/litmus/outline.hpp"

namespace gpubmc::litmus {
namespace {

std::vector<size_t> shown_positions(const std::vector<Column>& columns) {
  std::vector<size_t> positions(columns.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::erase_if(positions, [&](size_t at) { return !columns[at].is_shown; });
  std::ranges::sort(positions, {},
                    [&](size_t at) { return std::pair(columns[at].thread.value_or(UINT32_MAX), columns[at].name); });
  return positions;
}

}  // namespace

bool Proposition::holds(const std::vector<uint64_t>& state) const {
  std::vector<int64_t> stack;
  const auto pop = [&] {
    const int64_t top = stack.back();
    stack.pop_back();
    return top;
  };
  for (const Step& step : steps) {
    using enum Step::Kind;
    if (step.kind == Constant || step.kind == Column) {
      stack.push_back(step.kind == Constant ? step.value : static_cast<int64_t>(state[step.value]));
      continue;
    }
    const int64_t right = pop();
    if (step.kind == Not) {
      stack.push_back(1 - right);
      continue;
    }
    const int64_t left = pop();
    switch (step.kind) {
      case Equal: stack.push_back(left == right ? 1 : 0); break;
      case Less: stack.push_back(left < right ? 1 : 0); break;
      case And: stack.push_back(left & right); break;
      case Or: stack.push_back(left | right); break;
      default: stack.insert(stack.end(), {right, left});
    }
  }
  return stack.empty() || stack.back() != 0;
}

std::vector<Observed> Test::observed() const {
  std::vector<Observed> places(columns.size());
  std::ranges::transform(columns, places.begin(), &Column::place);
  return places;
}

std::optional<std::string> Test::address_name(int64_t value) const {
  const uint64_t object = object_of(value);
  if (object >= code.objects.size() || code.objects[object].variable == kNone<VariableId>) return std::nullopt;
  const std::string& location = code.source[code.objects[object].variable].name;
  return offset_of(value) == 0 ? location : location + "[" + std::to_string(offset_of(value) / kCellBytes) + "]";
}

TestResult result_of(const Test& test, const Outcomes& outcomes) {
  TestResult result;
  const std::vector<size_t> shown = shown_positions(test.columns);
  for (const size_t at : shown) result.columns.push_back(test.columns[at]);
  const bool is_counted = outcomes.executions && outcomes.executions_by_state.size() == outcomes.states.size();
  for (const std::vector<uint64_t>& state : outcomes.states) {
    if (!test.filter.holds(state)) continue;
    std::vector<int64_t> row(shown.size());
    std::ranges::transform(shown, row.begin(), [&](size_t at) { return static_cast<int64_t>(state[at]); });
    const uint64_t is_new = result.states.insert(row).second ? 1 : 0;
    (test.condition.holds(state) ? result.positive : result.negative) +=
        is_counted ? outcomes.executions_by_state.at(state) : is_new;
  }
  if (test.filter.steps.empty()) result.executions = outcomes.executions;
  if (is_counted) result.executions = result.positive + result.negative;
  result.condition_holds = test.quantifier == Quantifier::ForAll
                               ? result.negative == 0
                               : (result.positive > 0) == (test.quantifier == Quantifier::Exists);
  return result;
}

}  // namespace gpubmc::litmus
