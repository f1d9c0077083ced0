// A conjunction of linear constraints on bounded integers.
#pragma once

#include <optional>
#include <vector>

#include "solver/summary/algebra/integers.hpp"

namespace gpubmc::summary {

enum class Answer : uint8_t { No, Yes, Unknown };

struct Row {
  struct Entry {
    uint32_t column = 0;
    Int factor = 0;
    auto operator<=>(const Entry&) const = default;
  };
  std::vector<Entry> entries;  // by column
  Int constant = 0;
  bool is_equation = false;  // else the sum is at least 0
  auto operator<=>(const Row&) const = default;
};

struct LinearSystem {
  std::vector<Range> bounds;  // by column
  std::vector<Row> rows;
  auto operator<=>(const LinearSystem&) const = default;
};

struct Solution {
  Answer answer = Answer::Unknown;
  std::vector<Int> values;  // by column
};

// Tightens the bounds, splits equations digit by digit and drops the rows that the bounds imply. The solutions stay the
// same. False if that shows there to be none.
bool presolve(LinearSystem& system);

}  // namespace gpubmc::summary
