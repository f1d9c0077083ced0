// What a verified program owes to the smallness of its launches.
#pragma once

#include "repair/edit_sites.hpp"

namespace gpubmc::repair {

// Warnings about scopes that suffice only for one block, and barriers that suffice only for one warp. `programs` are
// the verified program in each launch, and `chosen` what the patch has set.
std::vector<std::string> launch_warnings(const std::vector<Code>& programs, const std::vector<Strength>& chosen,
                                         Context& context);

}  // namespace gpubmc::repair
