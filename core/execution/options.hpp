// What the user chooses about a check: its semantics, what it looks for, and how it searches.
#pragma once

#include <array>
#include <bitset>
#include <iosfwd>
#include <optional>

#include "core/execution/finding.hpp"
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
};

struct ReductionInfo {
  Reduction reduction;
  std::string_view name;
  std::string_view summary;
};

inline constexpr std::array kReductions{
    ReductionInfo{Reduction::Slice, "slice", "build no value that reaches no address, branch or assertion"},
    ReductionInfo{Reduction::Phases, "phases", "resolve reads that barriers, launches and joins already order"},
    ReductionInfo{Reduction::Footprints, "footprints", "give no reads-from or coherence order to unobserved memory"},
    ReductionInfo{Reduction::Segments, "segments", "ask happens-before of segments, not of single accesses"},
    ReductionInfo{Reduction::Affine, "affine", "separate addresses that differ by a constant without the solver"},
    ReductionInfo{Reduction::Probe, "probe", "try one concrete schedule on a suspected race before the solver"},
    ReductionInfo{Reduction::Symmetry, "symmetry", "put the writes of interchangeable threads in one order only"},
    ReductionInfo{Reduction::Counters, "counters", "know what a counter returns from the place of each update"},
    ReductionInfo{Reduction::Values, "values", "work out which values a location holds, and in which order"},
    ReductionInfo{Reduction::Locks, "locks", "know that critical sections follow each other"},
    ReductionInfo{Reduction::Subsumption, "subsumption",
                  "leave out sources, fences and race queries that others cover"},
    ReductionInfo{Reduction::Lemmas, "lemmas",
                  "add clauses that the axioms imply, but that a solver is slow to derive"},
};

constexpr std::string_view name(Reduction reduction) { return kReductions[static_cast<size_t>(reduction)].name; }

// Eager gives the solver every axiom at once; Lazy adds an axiom when a candidate execution breaks it.
enum class Encoding : uint8_t { Lazy, Eager };

struct Options {
  Model model = Model::ScopedRc11;
  bool allow_early_exit = false;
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

  bool uses(Reduction reduction) const { return !disabled[static_cast<size_t>(reduction)]; }
  void disable(Reduction reduction) { disabled.set(static_cast<size_t>(reduction)); }
  Scope effective(Scope scope) const { return model == Model::Rc11 ? Scope::System : scope; }
};

}  // namespace gpubmc
