// Turns findings into explanations: what went wrong, why, and how the execution got there. The input is the execution
// that replay has confirmed, so nothing here depends on the engine or can change a verdict.
//
//   race.cpp                     data races and scope races
//   missing_synchronisation.cpp  why a signal or barrier between two racing accesses does not order them
//   waiting.cpp                  barrier divergence and hangs
//   faults.cpp                   failed assertions and invalid accesses
//   stale_reads.cpp              failures that need a weak memory behaviour
//   trace.cpp, trace_edges.cpp   the inputs and events shown with any finding, and the edges of its picture
#pragma once

#include "report/explain/causal_path.hpp"
#include "report/explain/narrator.hpp"

namespace gpubmc::report {

std::vector<Explanation> explain(const Code& code, const Options& options, const std::vector<Finding>& findings);

// The parts of explain(). Those that return an explanation give its message, sites, causes and hints.
Explanation explain_race(const Narrator& narrator, const Options& options, const Finding& race, const CausalPath& path);
Explanation explain_divergence(const Narrator& narrator, const Finding& finding);
Explanation explain_hang(const Narrator& narrator, const Finding& finding);
Explanation explain_assertion(const Narrator& narrator, const Finding& finding);
Explanation explain_invalid_access(const Narrator& narrator, const Finding& finding);

// Why the hop does not order memory in `space`.
std::vector<Cause> diagnose_hop(const Narrator& narrator, const UnorderedHop& hop, Space space);
// A cause if the scope of `event` leaves out the thread of `other`.
std::optional<Cause> narrow_scope(const Narrator& narrator, EventId event, EventId other);

void add_inputs(Explanation& explanation, const Narrator& narrator, const Finding& finding);
// If the execution is no interleaving, adds the cause, and gives the read and the write that it missed.
std::vector<EventId> add_stale_read(Explanation& explanation, const Narrator& narrator, const Axioms& axioms,
                                    ThreadId failing);
// Fills in the trace and gives its events. Those `wanted` are taken first, after the finding's own.
std::vector<EventId> add_trace(Explanation& explanation, const Narrator& narrator, const Finding& finding,
                               const CausalPath& path, const std::vector<EventId>& wanted);
std::vector<Link> links_between(const Finding& finding, const Axioms& axioms, const std::vector<EventId>& events,
                                const Narrator& narrator);

}  // namespace gpubmc::report
