// The initial contents of a buffer with a Pattern. The atom of an element is its ordinal, as a witness names it.
#pragma once

#include "core/ir/pattern.hpp"
#include "core/support/ids.hpp"
#include "solver/summary/algebra/algebra.hpp"

namespace gpubmc::summary {

Form read_pattern(Algebra& algebra, ObjectId object, const Pattern& pattern, Form offset, unsigned size);

}  // namespace gpubmc::summary
