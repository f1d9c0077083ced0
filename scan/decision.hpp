// The verdict on one kernel, from the trials of its launches.
#pragma once

#include "frontend/compiled_file.hpp"
#include "scan/scan.hpp"

namespace gpubmc::scan {

report::KernelResult decide(const frontend::CompiledFile& file, size_t kernel, const std::string& path,
                            const Checker& check, const Effort& effort);

}  // namespace gpubmc::scan
