// The lines `// gpubmc: ARGUMENTS => EXPECTED` that hold a project to what a scan has found.
#pragma once

#include <map>

#include "report/scan_report.hpp"

namespace gpubmc::cli {

// By the file that they belong in.
using ExpectationLines = std::map<std::string, std::vector<std::string>>;

// One for each run that has a verdict. A run that no line can hold is added to the scan's warnings.
ExpectationLines expectations_of(report::ScanReport& scan);
std::string listing_of(const ExpectationLines& lines);
// Adds those that each file lacks at its end, where they move no line, and says how many. Throws InputError.
std::string append_to_files(const ExpectationLines& lines);

}  // namespace gpubmc::cli
