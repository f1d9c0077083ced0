// What an engine's search amounts to. Both engines come through here, so that neither can claim more than the other.
#pragma once

#include "core/execution/context.hpp"

namespace gpubmc {

struct Evidence {
  std::vector<Finding> findings;
  std::optional<std::string> error;  // a construct that is not modelled can be reached
  std::optional<std::string> gap;    // why some executions were not looked at
  bool any_uncut = true;             // no assumption fails in some execution
  FindingKinds stopped_by;           // the unchecked kinds that can stop a thread
};

Result verdict_from(Evidence evidence, const Options& options, std::string engine);

}  // namespace gpubmc
