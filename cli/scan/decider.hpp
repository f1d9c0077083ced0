// Decides one kernel of a compiled file. Each check that this takes runs in a copy of the process, as `check` runs it.
#pragma once

#include "cli/scan/result_cache.hpp"

namespace gpubmc::cli {

// What the processes of a scan inherit from its first.
struct ScanEnvironment {
  const ScanSettings& scan;
  const Settings& settings;
  const ResultCache& cache;
  const Budget* interrupt = nullptr;
};

struct CompiledFile {
  scan::File& file;
  std::vector<report::KernelName> kernels;
  std::vector<std::string> arguments;  // with which every check of it begins: the file, then options
};

struct Decision {
  size_t kernel = 0;
  report::KernelResult result;  // the arguments of its runs are complete
  double seconds = 0;
  bool is_cached = false;
};

Decision decide(const ScanEnvironment& environment, const CompiledFile& compiled, size_t kernel,
                std::optional<uint64_t> megabytes);

// For a kernel that a limit, a crash or its file's fault has kept from being decided.
report::KernelResult undecided(const report::KernelName& kernel, const report::Report& failure);

}  // namespace gpubmc::cli
