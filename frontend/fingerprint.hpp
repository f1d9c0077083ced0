// Hashes that tell whether a kernel is as it was, although other code of its file has changed.
#pragma once

#include "frontend/modules.hpp"

namespace gpubmc::frontend {

// Of what bears on every kernel: types, how the file was compiled, what was left out, and gpubmc's own comments.
std::string fingerprint_of_surroundings(const Program& program);
// Of that, and of the code that the roots use, with its places in the source.
std::string fingerprint_of(llvm::ArrayRef<const llvm::GlobalValue*> roots, const std::string& surroundings);

}  // namespace gpubmc::frontend
