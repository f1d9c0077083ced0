#include "frontend/find_clang.hpp"

#include <unistd.h>

#include <cstdlib>

#include "frontend/process.hpp"

namespace gpubmc::frontend {
namespace {

[[noreturn]] void refuse(const std::string& problem) {
  throw InputError(problem +
                   "; gpubmc needs clang 19: install it (apt-get install clang-19), or set GPUBMC_CLANG to it");
}

}  // namespace

std::string find_clang(const Budget& budget) {
  const char* chosen = std::getenv("GPUBMC_CLANG");
  const bool is_chosen = chosen != nullptr && *chosen != '\0';
  // Asking for the version takes as long as compiling a small kernel.
  if (!is_chosen && access(GPUBMC_CLANG_OF_BUILD, X_OK) == 0) return GPUBMC_CLANG_OF_BUILD;
  std::string program = is_chosen ? chosen : "clang-19";
  ProcessResult answer;
  try {
    answer = run_process({program, "--version"}, budget);
  } catch (const InputError& error) {
    refuse(error.what());
  }
  const std::string title = answer.output.substr(0, answer.output.find('\n'));
  if (title.find("clang version 19.") == std::string::npos) {
    refuse(program + (title.empty() ? " does not tell its version" : " is `" + title + "`"));
  }
  return program;
}

}  // namespace gpubmc::frontend
