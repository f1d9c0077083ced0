// AMD's inline assembly, as far as it waits, meets or only gives hints.
#pragma once

#include <llvm/IR/Module.h>

namespace gpubmc::frontend {

// Rewrites that assembly, and __builtin_amdgcn_s_waitcnt, to markers. `processor` is a name such as gfx90a. Any other
// instruction becomes an Unsupported marker.
void expand_amd_assembly(llvm::Module& module, llvm::StringRef processor);

}  // namespace gpubmc::frontend
