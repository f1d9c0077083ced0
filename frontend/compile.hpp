// Compiles a source file to unoptimised bitcode: finds the dialect in which it compiles, leaves out what needs a
// missing library, and records what that may have changed.
#pragma once

#include "frontend/changes.hpp"
#include "frontend/clang.hpp"

namespace gpubmc::frontend {

struct Compiled {
  std::string bitcode;
  Dialect dialect;
  Salvage salvage;
  Inclusions inclusions;
  // If code was left out, or the template could not be instantiated: clang's messages, and a line for each omission.
  std::string diagnostics;
  std::vector<std::string> omissions;
  std::map<std::string, std::string, std::less<>>
      causes;  // by the names of what was left out: why, and what would help
  std::optional<Changes> changes;
};

// Thrown for a unit that was taken for CUDA, and may change its language.
struct IncludesHip : std::exception {};

// Thrown for a unit that gpubmc's model of libcu++ does not serve, if the real one is there.
struct NeedsRealLibcu : std::exception {};

// The InputError for a unit that included a real library of the toolkit's, and may compile without.
struct FailsWithLibraries : InputError {
  using InputError::InputError;
};

// `instance` names a kernel template with its arguments, or a function of the host that is to be emitted. Throws
// InputError with clang's diagnostics.
Compiled compile(Clang& clang, const Unit& unit, Side side, const std::optional<std::string>& instance,
                 bool is_of_host = false);

// These ask the preprocessor. A C++ file that only calls the runtime stays C++, unless it stands alone.
Language language_of_cpp_file(Clang& clang, const Unit& unit, bool stands_alone);
bool may_define_main(Clang& clang, const Unit& unit);

bool includes_gpu_header(const Inclusions& inclusions);

}  // namespace gpubmc::frontend
