// What the runs for one kernel share.
#pragma once

#include "frontend/concolic/flow.hpp"
#include "frontend/concolic/launcher.hpp"
#include "frontend/concolic/signature.hpp"

namespace gpubmc::frontend::concolic {

struct Launcher::State {
  struct Instance {
    llvm::Function* kernel = nullptr;
    const llvm::Function* stub = nullptr;  // null if the host's side has none
    std::optional<Dim3> required_block;
    bool knows_shared_bytes = false;  // from a file beside it
    std::optional<Signature> known_signature;

    const Signature& signature() { return known_signature ? *known_signature : known_signature.emplace(*kernel); }
  };

  const llvm::Module* host = nullptr;
  std::vector<Instance> instances;
  DeviceFacts device;
  Flow flow;
  Inputs inputs;
  uint64_t steps = 0;
};

// Adds the launch's arguments and the device's limits to the trace, and probes it if that is asked for, unless the
// device refuses the launch or it repeats another. Throws End.
void record_launch(Launcher::State& state, Launch launch, llvm::ArrayRef<uint64_t> addresses, const RunOptions& options,
                   Trace& trace, Memory& memory);
// For a launch that stands for those of a loop's later iterations.
void record_later_launch(Launcher::State& state, Launch launch, llvm::ArrayRef<uint64_t> addresses, Trace& trace,
                         Memory& memory);
bool rests_on_lost(Scalar value, const Terms& terms, const Inputs& inputs);
// Throws End.
void run_host(Launcher::State& state, const llvm::Function& function, const RunOptions& options, Trace& trace,
              Memory& memory);

}  // namespace gpubmc::frontend::concolic
