// Runs a few threads of a launch, each alone, to learn what the host's inputs decide in the kernel.
#pragma once

#include "frontend/concolic/machine.hpp"

namespace gpubmc::frontend::concolic {

// `addresses` has that of each parameter's value. Adds its steps to the trace's.
Probe probe(const llvm::Function& kernel, const Launch& launch, llvm::ArrayRef<uint64_t> addresses, Flow& flow,
            Trace& trace, Memory& memory, const DeviceFacts& device, bool is_wide);

}  // namespace gpubmc::frontend::concolic
