// The launches of a host loop that was left while they were still changing.
#pragma once

#include "scan/trials.hpp"

namespace gpubmc::scan {

// The options of that proof, with any value for the scalar arguments that change among the launches of its site. None
// if more than those changes.
std::optional<std::vector<std::string>> options_for_later_launches(const Trial& proof, const Trace& trace);

}  // namespace gpubmc::scan
