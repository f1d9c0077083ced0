// Runs of the host code that launches one kernel.
#pragma once

#include <memory>

#include "frontend/concolic/trace.hpp"

namespace gpubmc::frontend::concolic {

class Launcher {
 public:
  struct State;

  explicit Launcher(std::unique_ptr<State> state);
  Launcher(Launcher&& other) noexcept;
  Launcher& operator=(Launcher&& other) noexcept;
  ~Launcher();

  // The host functions from which a launch may be reached. The first list has those that other files can call, or that
  // nothing does, or only `main` if it is one; each further list has what the one before it calls.
  std::vector<std::vector<Start>> starts() const;
  // Launches of other kernels are passed over.
  Trace run(const Start& start, const Assignment& assignment, const RunOptions& options = {});
  const Inputs& inputs() const;
  // Of all runs so far.
  uint64_t steps() const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace gpubmc::frontend::concolic
