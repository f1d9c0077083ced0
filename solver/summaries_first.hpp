// The summaries get a head start on the engines that unroll: about as long as those would need, up to a few seconds.
// Then all run, and the first conclusive answer counts.
#pragma once

#include <functional>

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::solver {

Result run_summaries_first(const Code& code, Context& context, const std::function<Result(Context&)>& others);

}  // namespace gpubmc::solver
