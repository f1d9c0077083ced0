// Turns findings into explanations: what went wrong, why, and how the execution got there. The input is the execution
// that replay has confirmed, so nothing here depends on the engine or can change a verdict.
//
//   race.cpp                     data races and scope races
//   missing_synchronisation.cpp  why a signal or barrier between two racing accesses does not order them
//   misplaced_fences.cpp         the fence that was meant for such a signal
//   agent_races.cpp              races with an asynchronous operation: its waits and proxy fences
//   phase_races.cpp              races round split barriers and dependent launches
//   waiting.cpp                  barrier divergence and hangs
//   places.cpp                   those in which blocks never start
//   stuck_phases.cpp             those at a split barrier or a matrix product
//   faults.cpp                   failed assertions and invalid accesses
//   lapses.cpp                   accesses outside the life of a block or a barrier
//   stale_reads.cpp              failures that need a weak memory behaviour
//   trace.cpp, trace_edges.cpp   the inputs and events shown with any finding, and the edges of its picture
#pragma once

#include "report/explain/causal_path.hpp"
#include "report/explain/narrator.hpp"

namespace gpubmc::report {

std::vector<Explanation> explain(const Code& code, const Options& options, const std::vector<Finding>& findings);

// The parts of explain(). Those that return an explanation give its message, sites, causes and hints.
Explanation explain_race(const Narrator& narrator, const Options& options, const Axioms& axioms, const Finding& race,
                         const CausalPath& path);
Explanation explain_divergence(const Narrator& narrator, const Finding& finding);
Explanation explain_hang(const Narrator& narrator, const Finding& finding);
Explanation explain_assertion(const Narrator& narrator, const Finding& finding);
Explanation explain_invalid_access(const Narrator& narrator, const Finding& finding);
Explanation explain_lapse(const Narrator& narrator, const Finding& finding);

// Why the hop does not order the access `first` with what follows the hop.
std::vector<Cause> diagnose_hop(const Narrator& narrator, const UnorderedHop& hop, const Event& first);
// Given a cause that diagnose_hop() names: the fence nearby that would supply what it lacks, from another place.
std::optional<Cause> misplaced_fence(const Narrator& narrator, const CausalPath& path, const UnorderedHop& hop,
                                     const Cause& lack);
// A cause if the scope of `event` leaves out the thread of `other`.
std::optional<Cause> narrow_scope(const Narrator& narrator, EventId event, EventId other);

// For a race in which an agent takes part. Empty only if a signal fails to synchronise, and nothing else is amiss.
std::vector<Cause> diagnose_agents(const Narrator& narrator, const Axioms& axioms, const Finding& race,
                                   bool has_failing_link);
// "the copy of iteration 5 writes stage 1 while thread 3 reads it in iteration 2"
std::string summary_of_race(const Narrator& narrator, const Finding& race);
// The cause of a finding that the default would let pass.
std::optional<Cause> withdrawn_concession(const Narrator& narrator, const Axioms& axioms, const Finding& race);
Cause only_when_strict(Concession concession);
// What precedes the event in `xb`, but for the write that it reads.
EventSet executed_before(const Execution& execution, const Axioms& axioms, EventId event);

// Each gives a cause if the race has that slip.
std::optional<Cause> early_arrival(const Narrator& narrator, const Axioms& axioms, const Finding& race);
std::optional<Cause> stale_wait(const Narrator& narrator, const Finding& race);
std::optional<Cause> relies_on_completion(const Narrator& narrator, const Axioms& axioms, const Finding& race);
std::optional<Cause> missing_grid_wait(const Narrator& narrator, const Finding& race);

// The test of a split barrier on which the thread spins, if it does.
const Event* failing_test(const Execution& execution, const ThreadState& state);
Cause incomplete_phase(const Narrator& narrator, const Event& test);
Cause absent_warps(const Narrator& narrator, ThreadId waiter);
// One for each launch of which some blocks have not started.
std::vector<Cause> taken_places(const Narrator& narrator);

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
