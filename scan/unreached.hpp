// The accesses and barriers that none of a kernel's proofs reached.
#pragma once

#include "report/kernel_result.hpp"

namespace gpubmc::scan {

std::optional<std::string> describe_unreached(const report::KernelResult& result);

}  // namespace gpubmc::scan
