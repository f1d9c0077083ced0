// What the user chooses about a check: its semantics, what it looks for, and how it searches.
#pragma once

#include <array>
#include <bitset>
#include <iosfwd>
#include <optional>

#include "core/execution/finding.hpp"
#include "core/execution/memory_model.hpp"
#include "core/execution/thresholds.hpp"
#include "core/ir/orders_and_scopes.hpp"

namespace gpubmc {

enum class Reduction : uint8_t {
  Slice,
  Phases,
  Footprints,
  Segments,
  Affine,
  Probe,
  Symmetry,
  Counters,
  Values,
  Locks,
  Subsumption,
  Lemmas,
  Pipelines,
  Summaries,
  Protocols,
  Reservations,
  Portability,
};

struct ReductionInfo {
  Reduction reduction;
  Needs needs;  // it is off under a model that lacks them
  std::string_view name;
  std::string_view summary;
  std::string_view if_idle;  // for --stats: why it declined, when it met nothing that it could apply to
};

inline constexpr std::array kReductions{
    ReductionInfo{Reduction::Slice, kNoLoadBuffering, "slice",
                  "build no value that reaches no address, branch or assertion",
                  "every value reaches an address, a branch or an assertion"},
    ReductionInfo{Reduction::Phases, kAnyModel, "phases",
                  "resolve reads that barriers, launches and joins already order",
                  "there is no join, and no barrier of a whole block or warp, that every path takes"},
    ReductionInfo{Reduction::Footprints, kRc11Axioms, "footprints",
                  "give no reads-from or coherence order to unobserved memory",
                  "no contended access has a value that nothing needs"},
    ReductionInfo{Reduction::Segments, kTotalCoherence, "segments",
                  "ask happens-before of segments, not of single accesses",
                  "no question about happens-before was left"},
    ReductionInfo{Reduction::Affine, kAnyModel, "affine",
                  "separate addresses that differ by a constant without the solver",
                  "no two contended addresses have the same symbolic base"},
    ReductionInfo{Reduction::Probe, kAnyModel, "probe",
                  "try one concrete schedule on a suspected race before the solver",
                  "no two threads were seen to conflict"},
    ReductionInfo{Reduction::Symmetry, kRc11Axioms, "symmetry",
                  "put the writes of interchangeable threads in one order only",
                  "no contended read has a value that matters or can synchronise"},
    ReductionInfo{Reduction::Counters, kRc11Axioms, "counters",
                  "know what a counter returns from the place of each update",
                  "no location has several updates whose values are needed"},
    ReductionInfo{Reduction::Values, kRc11Axioms, "values",
                  "work out which values a location holds, and in which order",
                  "no contended read has a needed value that could be narrowed"},
    ReductionInfo{Reduction::Locks, kRc11Axioms, "locks",
                  "pass values on along accesses that happens-before orders totally",
                  "nothing put the threads in order"},
    ReductionInfo{Reduction::Subsumption, kRc11Axioms, "subsumption",
                  "leave out sources, fences and race queries that others cover",
                  "no source, fence or race query covers another"},
    ReductionInfo{Reduction::Lemmas, kRc11Axioms, "lemmas",
                  "add clauses that the axioms imply, but that a solver is slow to derive",
                  "no update or spinning read needed one"},
    ReductionInfo{Reduction::Pipelines, kRc11Axioms, "pipelines",
                  "resolve agents and split barriers in one run, with vector clocks",
                  "there is no agent and no split barrier"},
    ReductionInfo{Reduction::Summaries, kRc11Axioms, "summaries",
                  "prove a large launch for all blocks and iterations at once", "only the default engine tries them"},
    ReductionInfo{Reduction::Protocols, kRc11Axioms, "protocols",
                  "run the threads that synchronise as a counter system", "no two threads contend for an atomic"},
    ReductionInfo{Reduction::Reservations, kRc11Axioms, "reservations",
                  "know in a summary that what a counter hands out is disjoint", "only the summaries use it"},
    ReductionInfo{Reduction::Portability, kAnyModel, "portability",
                  "answer for PTX's model by way of scoped RC11 where the two cannot differ",
                  "only --model ptx uses it"},
};

constexpr std::string_view name(Reduction reduction) { return kReductions[static_cast<size_t>(reduction)].name; }

// Eager gives the solver every axiom at once; Lazy adds an axiom when a candidate execution breaks it.
enum class Encoding : uint8_t { Lazy, Eager };

struct Options {
  Model model = Model::ScopedRc11;
  bool allow_early_exit = false;
  std::optional<uint32_t> resident;  // the most blocks of a launch that run at once
  FindingKinds kinds = FindingKinds::all();
  bool all_findings = false;
  std::optional<uint32_t> unroll;  // none: deepen
  std::bitset<kReductions.size()> disabled;
  Encoding encoding = Encoding::Lazy;
  unsigned jobs = 1;
  Thresholds thresholds;
  // Runs the checks of invariants that take time. The command line turns it off unless --validate is given.
  bool validates = true;
  // Where the SMT engine writes each Program that it unrolls, and what it sends to the solver.
  std::ostream* program_dump = nullptr;
  std::ostream* smt_dump = nullptr;

  bool allows(Reduction reduction) const { return !disabled[static_cast<size_t>(reduction)]; }
  bool uses(Reduction reduction) const {
    return allows(reduction) && rules().has(kReductions[static_cast<size_t>(reduction)].needs);
  }
  // Whether the search goes on after a data race.
  bool goes_past_races() const { return all_findings || !kinds.has(FindingKind::DataRace); }
  void disable(Reduction reduction) { disabled.set(static_cast<size_t>(reduction)); }
  const MemoryModel& rules() const { return rules_of(model); }
  Scope effective(Scope scope) const { return rules().has_scopes ? scope : Scope::System; }
};

}  // namespace gpubmc
