// Litmus tests are how a memory model is compared with herd7's and Dartagnan's, and their dialects (C, OPENCL and PTX)
// are nothing that clang reads. This parses a test straight to Code, and judges its condition on the final states.
#pragma once

#include "core/execution/outcomes.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::litmus {

// A formula over a final state, in postfix order. The empty one is true.
struct Proposition {
  struct Step {
    enum class Kind : uint8_t { Constant, Column, Equal, Less, Not, And, Or, Swap };
    Kind kind = Kind::Constant;
    int64_t value = 0;  // the constant, or the column's position
  };
  std::vector<Step> steps;

  bool holds(const std::vector<uint64_t>& state) const;
};

// A register or a location whose final value the test asks about.
struct Column {
  std::string name;                // `1:r0`, `x` or `a[2]`
  std::optional<uint32_t> thread;  // of a register
  Observed place;
  bool is_shown = false;  // false if only the filter names it
};

enum class Quantifier : uint8_t { Exists, NotExists, ForAll };

struct Test {
  std::string name;
  Code code;
  std::vector<Column> columns;
  Proposition filter;
  Quantifier quantifier = Quantifier::ForAll;
  Proposition condition;
  std::string condition_text = "forall (true)";
  std::vector<std::string> warnings;  // each with FILE:LINE

  std::vector<Observed> observed() const;
  // The name of the location whose address this is, if it is one.
  std::optional<std::string> address_name(int64_t value) const;
};

bool is_litmus_file(const std::string& file);
// These throw InputError, with FILE:LINE.
Test parse(std::string_view text, const std::string& file);
Test load(const std::string& file);

// The final states of a test that pass its filter, and whether its condition holds of them.
struct TestResult {
  std::vector<Column> columns;  // those shown: registers by thread, then locations
  std::set<std::vector<int64_t>> states;
  // How many executions meet the proposition, and how many do not. If the engine counts none, states are counted.
  uint64_t positive = 0;
  uint64_t negative = 0;
  std::optional<uint64_t> executions;  // that pass the filter
  bool condition_holds = false;
};

// `outcomes` are those of Test::observed().
TestResult result_of(const Test& test, const Outcomes& outcomes);

}  // namespace gpubmc::litmus
