// Holds the engines against the oracle, and against each other, on one program.
#pragma once

#include <map>

#include "tests/fuzz/program.hpp"
#include "tests/fuzz/script.hpp"

namespace gpubmc::fuzz {

struct Settings {
  bool uses_smt = true;
  unsigned source_every = 100;  // one in so many of the programs that CUDA can express is compiled too; 0 for none
  unsigned effort = 500;        // of the oracle
};

struct Mismatch {
  std::string check;  // which comparison failed; shrinking keeps it the same
  std::string detail;
  bool is_slow = false;  // time ran out, so shrinking would take too long
};

using Counts = std::map<std::string, uint64_t>;

// The seed picks the configurations: all of them on every program would be too slow.
std::optional<Mismatch> compare(const Program& program, uint64_t seed, const Settings& settings, Counts& counts);
std::optional<Mismatch> compare(const Script& script, uint64_t seed, const Settings& settings, Counts& counts);

}  // namespace gpubmc::fuzz
