// PTX's no-thin-air: rf ∪ dep is acyclic.
//
// `dep` is read off the terms, which have been folded, and a branch shows only in the guards of nodes. So this has just
// a part of the dependencies that replay follows. It admits more executions than the model, and replay rejects the
// rest.
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

void require_no_dependency_cycle(Relations& relations);
// A literal under which the links and `rf` are acyclic.
Term without_load_buffering(Relations& relations);

}  // namespace gpubmc::encoder
