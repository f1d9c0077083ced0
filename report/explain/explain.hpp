// From findings to explanations: what went wrong, why, and how the execution got there.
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

// Why a hop does not order memory in `space`.
std::vector<Cause> diagnose_hop(const Narrator& narrator, const Hop& hop, Space space);
// Says so if the scope of `event` leaves out the thread of `other`.
std::optional<Cause> narrow_scope(const Narrator& narrator, EventId event, EventId other);

void add_inputs(Explanation& explanation, const Narrator& narrator, const Finding& finding);
// If the execution is no interleaving, adds the cause, and gives the read and the write that it missed.
std::vector<EventId> add_stale_read(Explanation& explanation, const Narrator& narrator, const Axioms& axioms,
                                    ThreadId failing);
// Gives the events that it chose, among them those `wanted`.
std::vector<EventId> add_trace(Explanation& explanation, const Narrator& narrator, const Finding& finding,
                               const CausalPath& path, const std::vector<EventId>& wanted);
std::vector<Link> links_between(const Finding& finding, const Axioms& axioms, const std::vector<EventId>& events,
                                const Narrator& narrator);

}  // namespace gpubmc::report
