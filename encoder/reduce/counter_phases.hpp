// Part of the reduction `counters`. A barrier that is used again and again counts its arrivals in phases: no thread
// arrives a second time before it has seen that all have arrived once. If exactly m updates can be made without first
// reading a count of m or more, then they are the first m in `co`. Each phase is then a counter by itself.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/address_classes.hpp"

namespace gpubmc::encoder {

// `polls` are the reads that take a value of the counter, which after k updates is `first` + k * `step`.
std::vector<std::vector<NodeId>> counter_phases(const Program& program, const std::vector<NodeId>& updates,
                                                const std::vector<NodeId>& polls, Term first, uint64_t step,
                                                const Context& context);

}  // namespace gpubmc::encoder
