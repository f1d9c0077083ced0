// Inline PTX.
#pragma once

#include <llvm/IR/Module.h>

namespace gpubmc::frontend {

// Of a function of CUDA: the compute capability that it was compiled for, such as 70.
inline constexpr llvm::StringLiteral kCapabilityAttribute = "gpubmc-capability";

// Rewrites the inline assembly of a module for NVIDIA's GPUs, and the intrinsics that are one instruction of PTX, to
// plain IR, markers and calls of the runtime, which must be linked afterwards. An instruction that is not modelled
// becomes an Unsupported marker in its place.
void expand_ptx(llvm::Module& module);

}  // namespace gpubmc::frontend
