// The whole program as a function, so that tests can run it in their own process.
#pragma once

#include <vector>

#include "cli/process/console.hpp"

namespace gpubmc::cli {

// `arguments` leaves out the program's name. Every failure ends in a report and a status, never in an exception.
ExitStatus run(const std::vector<std::string>& arguments, const Console& console);

}  // namespace gpubmc::cli
