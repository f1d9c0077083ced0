// Makes one row of all that the files say about a kernel, and accounts for each kernel of their texts that has none.
#pragma once

#include "cli/scan/outcomes.hpp"
#include "cli/scan/share.hpp"
#include "report/scan_report.hpp"

namespace gpubmc::cli {

report::ScanReport report_of(const std::vector<FileOutcome>& outcomes, const Sources& sources, const Share& share,
                             const Project& project);

}  // namespace gpubmc::cli
