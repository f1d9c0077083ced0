// Any line is no expectation, a malformed one, or one that expects something and can be passed to a process.
#include "cli/commands/expectations.hpp"

#include <cstdlib>

#include "core/execution/context.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace gpubmc;
  try {
    const std::optional<cli::Expectation> expectation = cli::parse_expectation({data, size});
    if (!expectation) return 0;
    if (expectation->outcomes.empty()) std::abort();
    if (expectation->is_repair && !expectation->pins.empty()) std::abort();
    for (const cli::PinnedLine& pin : expectation->pins.lines) {
      if (pin.is_relative ? pin.line == 0 || !pin.file.empty() : pin.line < 1) std::abort();
    }
    for (const std::string& word : expectation->arguments) {
      if (word.find('\0') != std::string::npos) std::abort();
    }
  } catch (const InputError& error) {
    if (*error.what() == '\0') std::abort();
  }
  return 0;
}
