// Any text is a litmus test whose conditions can be evaluated, or is refused with the name of its file.
#include "frontend/litmus/litmus.hpp"

#include <cstdlib>

#include "core/execution/context.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace gpubmc;
  try {
    const litmus::Test test = litmus::parse({data, size}, "t.litmus");
    Outcomes outcomes;
    outcomes.states.insert(std::vector<uint64_t>(test.observed().size()));
    litmus::result_of(test, outcomes);
  } catch (const InputError& error) {
    if (!std::string_view(error.what()).starts_with("t.litmus:")) std::abort();
  }
  return 0;
}
