// The two ways in which a check ends without an answer, through no fault of ours. Our own faults are std::logic_error.
#pragma once

#include <stdexcept>

namespace gpubmc {

// Bad or unsupported input. The message is for the user, and has FILE:LINE where there is one.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Time, memory or a stated limit ran out, or the check was cancelled. The message names the flag that would help.
struct LimitReached : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gpubmc
