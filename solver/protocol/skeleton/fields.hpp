// A word that holds two counters, as two words. If all its writes add constants, each within one *field* of its bits,
// and each read is needed for the bits of one field only, then the fields are independent until one carries into the
// other. The search declines at a carry.
//
// Every execution has a counterpart in which a read takes the last addition to its own field, at or before its source.
// That has fewer edges of `hb` and `eco`, and so it is consistent and keeps every finding. Only a proof carries over.
#pragma once

#include "solver/protocol/skeleton/roles.hpp"

namespace gpubmc::protocol {

// With NodeRole::field set. None if no word can be split.
std::optional<Roles> with_fields(const encoder::Program& program, const Roles& roles);

// A count whose high bits no thread depends on, such as one above a lock bit, need not be kept: the program with a word
// of only the low bits has the same executions. With NodeRole::kept_bits set. None if no count reaches such bits.
std::optional<Roles> without_unread_bits(const encoder::Program& program, const Roles& roles);

}  // namespace gpubmc::protocol
