// Which of the user's lines of device code a proof reached. A launch or an argument that switches part of a kernel off
// gives a `verified` that says nothing of that part.
#pragma once

#include "report/report.hpp"

namespace gpubmc::report {

// Fills in `reached` and `unreached`, and for a direct launch notes the latter.
void add_coverage(const Code& code, const Reached& reached, Report& report);

}  // namespace gpubmc::report
