// The lines `// gpubmc: ARGUMENTS => EXPECTED` and `// gpubmc-repair: ...` by which a file states its own results.
// EXPECTED is `OUTCOME[|OUTCOME...] [at LINE[,LINE...]] ["TEXT"]`; docs/ci.md has the details.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands/pins.hpp"

namespace gpubmc::cli {

// As they begin a word that goes on with the path.
inline constexpr std::array<std::string_view, 3> kPathOptions{"-I", "-p", "--suppressions="};

struct Expectation {
  std::string file;
  size_t line = 0;
  std::string text;  // what follows the marker
  bool is_repair = false;
  std::vector<std::string> arguments;
  std::vector<std::string> outcomes;  // any of these kinds or verdicts
  Pins pins;
  size_t most_edits = 0;     // of a repair
  bool may_promote = false;  // a repair may make plain accesses atomic

  // "FILE:LINE: ARGUMENTS => EXPECTED"
  std::string name() const;
  bool accepts(const std::string& outcome) const;
  bool accepts_finding(const std::string& kind) const { return accepts(kind) || accepts("violation"); }
};

// None unless the line has a marker. Throws InputError if what follows the marker is malformed.
std::optional<Expectation> parse_expectation(std::string_view line);

// Of files, and of the source files under folders, in a fixed order. Throws InputError, listing all that is malformed.
std::vector<Expectation> find_expectations(const std::vector<std::string>& paths);

// How the run falls short, if it does.
std::optional<std::string> mismatch(const Expectation& expectation, const IsolatedRun& run);

}  // namespace gpubmc::cli
