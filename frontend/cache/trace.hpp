// Finds out all that a run of clang depends on, and tells later whether any of it has changed.
#pragma once

#include <compare>
#include <optional>

#include "frontend/cache/trace_record.h"
#include "frontend/process.hpp"

namespace gpubmc::frontend {

struct Dependency {
  char kind = 0;     // a TraceKind
  std::string name;  // of a path or a variable

  auto operator<=>(const Dependency&) const = default;
};

struct TracedRun {
  ProcessResult result;
  // The rest is set only if the same dependencies, in the same state, would give this result again.
  std::vector<Dependency> dependencies;
  std::vector<std::string> written_files;
  std::optional<std::string> fingerprint;
};

// `program` is the canonical path of the first argument. gpubmc makes `own_folder` anew for each check, so the times
// of its files do not count. Throws as run_process does.
TracedRun run_traced(std::vector<std::string> arguments, const std::string& program, const std::string& own_folder,
                     const Budget& budget, const std::function<void()>& meanwhile);

// A hash of the present state of the dependencies, less their names. Nothing if one of them cannot be told.
std::optional<std::string> fingerprint_of(const std::vector<Dependency>& dependencies, const std::string& own_folder);

// Of the fields, each with its length.
std::string hash_of(const std::vector<std::string_view>& fields);

}  // namespace gpubmc::frontend
