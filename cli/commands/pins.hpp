// What an expectation can pin beyond its outcome: the lines that the result must name, and words that it must contain.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpubmc::cli {

struct Expectation;
struct IsolatedRun;

struct PinnedLine {
  std::string file;  // the end of a path, from any slash; empty for the expectation's own file
  int64_t line = 0;
  bool is_relative = false;  // to the expectation's line, until find_expectations has resolved it
  bool operator==(const PinnedLine&) const = default;
};

struct Pins {
  std::vector<PinnedLine> lines;
  std::string text;

  bool empty() const { return lines.empty() && text.empty(); }
};

// How a run whose outcome the expectation accepts falls short of its pins, if it does.
std::optional<std::string> pin_mismatch(const Expectation& expectation, const IsolatedRun& run);

}  // namespace gpubmc::cli
