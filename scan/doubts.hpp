// Whether a finding that no condition excuses is to be called a violation.
#pragma once

#include "scan/trials.hpp"

namespace gpubmc::scan {

// Why its launch may be none that the program makes. `lacked_time` says that some conditions could not be tried.
std::optional<std::string> doubt_about(const Trial& trial, const Inputs& inputs, bool lacked_time);

}  // namespace gpubmc::scan
