// A command's surroundings: its streams, the signal to stop, and the statuses that it can end with.
#pragma once

#include <iosfwd>
#include <string>

#include "core/support/budget.hpp"

namespace gpubmc::cli {

enum class ExitStatus : uint8_t { Verified, Violation, BadInput, Inconclusive, InternalError };

struct Console {
  std::ostream& out;
  std::ostream& err;
  bool colour_out = false;
  bool colour_err = false;
  const Budget* interrupt = nullptr;  // cancelled when the user asks to stop
  std::string program = "gpubmc";     // what to run for a check in a process of its own
  bool owns_process = false;          // a command that overruns its limits may end the process
  bool shows_progress = false;        // `err` is a terminal

  bool is_interrupted() const { return interrupt != nullptr && interrupt->spent(); }
};

}  // namespace gpubmc::cli
