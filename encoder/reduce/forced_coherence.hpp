// Part of the reduction `values`. In a ticket lock, each write to the location is enabled only by the value of the one
// before. A SAT solver finds that out by trying orders; here `co` is followed forwards instead.
//
// Suppose that the first k writes in `co` and their values are known. By coherence, the reads that precede the next
// write in its thread take those values, in order, and an update takes the last. If only one write can be made after
// such reads, and always with the same value, then it is the next in every execution that has a next.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/address_classes.hpp"
#include "encoder/program/static_order.hpp"

namespace gpubmc::encoder {

struct ValueSequence {
  ForcedCoherence order;
  std::vector<Term> values;  // the first value, then that of each write, which is a constant
};

// For a class that overlaps no other. None if at some point there is a choice, or a value is not a constant.
std::optional<ValueSequence> follow_writes(const Program& program, const AddressClass& address_class,
                                           StaticOrder& order, const Context& context);

}  // namespace gpubmc::encoder
