// Runs another program, without a shell, for as long as the budget lasts.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/execution/context.hpp"

namespace gpubmc::frontend {

inline constexpr const char* kStandardInput = "/dev/stdin";

struct ProcessResult {
  bool succeeded = false;
  int signal = 0;  // that killed it
  std::string output;
  std::string errors;
};

// Throws InputError if the program cannot be started, and LimitReached, having killed it, once the budget is spent.
// Its memory counts with that of this process. Its environment is this one's, with `variables`, each NAME=VALUE.
// Its standard input is empty, and ends only when `meanwhile` has returned.
ProcessResult run_process(std::vector<std::string> arguments, const Budget& budget,
                          const std::vector<std::string>& variables = {}, const std::function<void()>& meanwhile = {});

}  // namespace gpubmc::frontend
