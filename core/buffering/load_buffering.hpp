// Whether PTX's model can give a program something new by way of a cycle of program order and `rf`. The answer holds
// for a program whose executions without such a cycle have no race, so that only atomics can be on one.
//
// Atomics that may overlap form a class. A cycle stays within one strongly connected set of classes, and PTX forbids
// it:
//   - if each of its stretches is a dependency, since it is thin air;
//   - if it lies in `hb` but for steps of `rf` on one location, since those follow `co`.
// It changes nothing if it has only updates whose order nobody can tell.
#pragma once

#include "core/execution/options.hpp"
#include "core/ir/code.hpp"
#include "core/support/budget.hpp"

namespace gpubmc {

// Other than the step of a split barrier.
bool has_atomic_read(const Code& code);

enum class Question : uint8_t { Findings, FinalStates };

// None if there is no such cycle. Otherwise a sentence that names a read, and a write that may overtake it.
std::optional<std::string> possible_load_buffering(const Code& code, Question question, const Budget& budget);

// What a search that relies on that answer must look for.
inline Options with_races(Options options) {
  options.kinds.add(FindingKind::DataRace);
  options.kinds.add(FindingKind::ScopeRace);
  return options;
}

}  // namespace gpubmc
