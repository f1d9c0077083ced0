// An execution of scoped RC11 has no order of its seq_cst fences. Under PTX's model it stands for one execution for
// each such order, of which some may be consistent and some may have a finding.
#pragma once

#include "core/model/ptx_axioms.hpp"
#include "core/support/budget.hpp"

namespace gpubmc {

enum class Search : uint8_t { Found, None, GaveUp };

// Ranks the fences so that the execution is consistent and has one of the `wanted` findings, if any are given. The
// ranks that it has are tried first, and stay unless others are Found.
Search order_fences(Execution& execution, std::span<const Finding> wanted, const Budget& budget);

// The same finding in an execution of PTX's model that differs from its own only in `sc`, if one is found.
std::optional<Finding> under_ptx(const Finding& finding, const Budget& budget);

}  // namespace gpubmc
