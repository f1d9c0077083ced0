#include "core/execution/execution.hpp"

namespace gpubmc {

std::vector<SiteId> user_stack(const SourceMap& source, const Execution& execution, SiteId site, StackId stack) {
  std::vector<SiteId> frames;
  for (;;) {
    for (; site != kNone<SiteId>; site = source[site].inlined_at) {
      if (source[site].is_user) frames.push_back(site);
    }
    if (stack == kNone<StackId>) return frames;
    site = execution.stacks[index(stack)].call;
    stack = execution.stacks[index(stack)].caller;
  }
}

}  // namespace gpubmc
