// PTX has no seq_cst access, and a volatile one is strong. This gives Code the accesses that a compiler would emit.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc {

// A seq_cst access becomes a seq_cst fence of its scope, then an access that acquires and releases; a volatile one
// becomes relaxed. The instructions keep their ids, and the fences get those that follow.
Code as_ptx(Code code);

}  // namespace gpubmc
