// Which launches of a kernel are checked, and in which order.
#pragma once

#include "frontend/compiled_file.hpp"
#include "scan/samples.hpp"

namespace gpubmc::scan {

// Up to `most` of the candidates: each time, the one that has the most template arguments that no earlier one has.
std::vector<size_t> choose_instances(const frontend::SourceKernel& kernel, std::vector<size_t> candidates, size_t most);
// The first launch of each instance, then the second of each, and so on. Those of new sites come first.
std::vector<Sample> order_launches(const std::vector<Sample>& found, const std::vector<size_t>& instances);
// Those of these instances that order_launches() leaves out.
std::vector<Sample> further_launches(const std::vector<Sample>& found, const std::vector<size_t>& instances);

}  // namespace gpubmc::scan
