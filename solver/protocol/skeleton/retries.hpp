// A retry loop as one update. A compare-exchange that fails hands the value that it found to the next try, so no failed
// try is idle, and there can be as many as other threads make writes. Here the value is forgotten, and read again. A
// failed try then changes nothing, and the loop is a spin loop.
//
// The compare-exchange must be the loop's only access, and be made on every iteration. The new load follows it at once
// and can read the same write, so every execution remains. It can also read a later one, so only a proof carries over.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc::protocol {

// None if there is no such loop. Instructions keep their sites, but not their ids.
std::optional<Code> with_reloading_retries(const Code& code);

}  // namespace gpubmc::protocol
