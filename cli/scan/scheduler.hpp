// Gives the files to workers and their kernels to those, so that at most -j compilations and kernels run at once.
#pragma once

#include "cli/process/console.hpp"
#include "cli/scan/outcomes.hpp"
#include "cli/scan/share.hpp"

namespace gpubmc::cli {

// There is an outcome for each file that was to be compiled, also after an interrupt.
std::vector<FileOutcome> scan_files(const ScanEnvironment& environment, const std::vector<Source>& sources,
                                    const Share& share, Project& project, const Console& console);

}  // namespace gpubmc::cli
