// Whether a proof that was made without --resident leans on blocks being resident together.
#pragma once

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::residency {

// True if the proof reached a poll, unless the launches are cooperative or a concrete run shows that no block polls for
// another. It only decides a note.
bool blocks_wait_for_each_other(const Code& code, const Context& context, const Reached& reached);

}  // namespace gpubmc::residency
