// Runs clang, or gives the result of an earlier run whose arguments and dependencies were the same.
#pragma once

#include <atomic>

#include "frontend/cache/store.hpp"
#include "frontend/process.hpp"

namespace gpubmc::frontend {

// Safe to use from several threads.
class CompileCache {
 public:
  // Names that differ from one check to the next, while the files under them do not.
  struct Scratch {
    std::string folder;  // gpubmc's own, which clang searches for headers
    std::string run;     // within it: how the names of the files of this one run begin
    // Writes the files of the folder, unless they are there. Clang takes longer to load than that does, so it is
    // started first, and waits for the end of its standard input.
    std::function<void()> fill;
  };

  // Throws InputError for a bad setting in the environment.
  explicit CompileCache(bool is_wanted);

  // Runs with the same arguments and other `variants` keep entries of their own, in place of replacing each other's.
  // Files that clang writes under `scratch.run` are there afterwards in either case.
  ProcessResult run(std::vector<std::string> arguments, const Scratch& scratch,
                    const std::vector<std::string_view>& variants, const Budget& budget);
  void count(Stats& stats) const;

 private:
  std::optional<Store> store_;
  std::atomic<uint64_t> hits_ = 0;
  std::atomic<uint64_t> misses_ = 0;
};

}  // namespace gpubmc::frontend
