// The lines `// gpubmc: ARGUMENTS => EXPECTED` and `// gpubmc-repair: ...` by which a file states its own results.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpubmc::cli {

struct IsolatedRun;

struct Expectation {
  std::string file;
  size_t line = 0;
  std::string text;  // what follows the marker
  bool is_repair = false;
  std::vector<std::string> arguments;
  std::vector<std::string> outcomes;  // any of these kinds or verdicts
  size_t most_edits = 0;              // of a repair
  bool may_promote = false;           // a repair may make plain accesses atomic

  // "FILE:LINE: ARGUMENTS => EXPECTED"
  std::string name() const;
};

// None unless the line has a marker. Throws InputError if what follows the marker is malformed.
std::optional<Expectation> parse_expectation(std::string_view line);

// Of files, and of the source files under folders, in a fixed order. Throws InputError, listing all that is malformed.
std::vector<Expectation> find_expectations(const std::vector<std::string>& paths);

// How the run falls short, if it does.
std::optional<std::string> mismatch(const Expectation& expectation, const IsolatedRun& run);

}  // namespace gpubmc::cli
