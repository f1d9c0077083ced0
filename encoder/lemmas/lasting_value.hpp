// Part of the reduction `lemmas`. The writes of spinning iterations change no value, so all stuck reads of an address
// see what the last other write left. The order of the location implies this, but only by an induction that a SAT
// solver is slow to make.
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// A variable that has that value if `stuck` holds. The class must overlap no other. `is_waiting` gives the accesses
// that can be part of a spinning thread's last iteration, each with the condition that it is.
Term lasting_value(Relations& relations, const AddressClass& address_class, const std::map<NodeId, Term>& is_waiting,
                   Term stuck);

}  // namespace gpubmc::encoder
