// A patch is verified only for the launches that were checked, and the cheapest patch exploits a small launch. This
// warns where a larger one would need more.
#pragma once

#include "repair/edit_sites.hpp"

namespace gpubmc::repair {

// Warnings about scopes that suffice only for one block, and barriers that suffice only for one warp. `programs` are
// the verified program in each launch, and `chosen` what the patch has set.
std::vector<std::string> launch_warnings(const std::vector<Code>& programs, const std::vector<Strength>& chosen,
                                         Context& context);

}  // namespace gpubmc::repair
