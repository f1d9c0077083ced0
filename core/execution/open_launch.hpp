// Why unrolling has no verdict on a launch whose size is unknown. Only the summaries can take all its sizes at once.
#pragma once

#include <string_view>

namespace gpubmc {

inline constexpr std::string_view kOpenLaunch =
    "the size of this launch can take too many values to unroll them all; narrow it with --grid or --arg";

}  // namespace gpubmc
