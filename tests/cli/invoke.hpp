// Runs the program in the test's own process, on files that the test writes.
#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/cli.hpp"
#include "tests/folder.hpp"

namespace gpubmc::test {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  // Throws unless the output is exactly one JSON value.
  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

inline Outcome invoke(const Words& arguments, const Budget* interrupt = nullptr,
                      const std::string& program = GPUBMC_PROGRAM) {
  std::ostringstream out;
  std::ostringstream err;
  const cli::ExitStatus status =
      cli::run(arguments, {.out = out, .err = err, .interrupt = interrupt, .program = program});
  return {static_cast<int>(status), out.str(), err.str()};
}

inline Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace gpubmc::test
