// The memory models. An engine never asks which one it has, only for these rules.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpubmc {

// No user asks for AcyclicPtx. It stands in for Ptx in a proof of race freedom where load buffering cannot matter.
enum class Model : uint8_t { ScopedRc11, Rc11, Sc, Ptx, AcyclicPtx };

// The axioms that an argument rests on, of those that not every model has.
struct Needs {
  bool no_load_buffering = false;
  bool total_coherence = false;
};

inline constexpr Needs kAnyModel{};
inline constexpr Needs kNoLoadBuffering{.no_load_buffering = true};
inline constexpr Needs kTotalCoherence{.total_coherence = true};
inline constexpr Needs kRc11Axioms{.no_load_buffering = true, .total_coherence = true};

struct MemoryModel {
  Model model{};
  std::string_view name;
  std::string_view title;
  bool has_scopes = true;
  bool is_interleaving = false;
  // Any cycle of program order and `rf` is thin air. Otherwise only one of `rf` and dependencies is.
  bool forbids_load_buffering = true;
  // `co` orders all writes to a location. Otherwise it leaves out those that race.
  bool has_total_coherence = true;
  // Morally strong seq_cst fences synchronise, in their order. Otherwise the axiom on `psc` holds.
  bool seq_cst_fences_synchronise = false;
  // A write that a morally strong read observes, also through updates, precedes all that follows the read.
  bool observed_writes_precede = false;
  // An acquire load also acquires for the earlier atomic reads of its location in its thread.
  bool later_loads_acquire = false;
  bool volatile_is_relaxed = false;

  constexpr bool has(Needs needs) const {
    return (forbids_load_buffering || !needs.no_load_buffering) && (has_total_coherence || !needs.total_coherence);
  }
};

inline constexpr std::array kModels{
    MemoryModel{.model = Model::ScopedRc11, .name = "src11", .title = "scoped RC11"},
    MemoryModel{.model = Model::Rc11,
                .name = "rc11",
                .title = "RC11, with every scope taken as system scope",
                .has_scopes = false},
    MemoryModel{.model = Model::Sc,
                .name = "sc",
                .title = "sequential consistency, with races judged as in scoped RC11",
                .is_interleaving = true},
    MemoryModel{.model = Model::Ptx,
                .name = "ptx",
                .title = "PTX",
                .forbids_load_buffering = false,
                .has_total_coherence = false,
                .seq_cst_fences_synchronise = true,
                .observed_writes_precede = true,
                .later_loads_acquire = true,
                .volatile_is_relaxed = true},
    MemoryModel{.model = Model::AcyclicPtx,
                .name = "acyclic ptx",
                .title = "PTX without load buffering",
                .seq_cst_fences_synchronise = true,
                .observed_writes_precede = true,
                .later_loads_acquire = true,
                .volatile_is_relaxed = true},
};

constexpr const MemoryModel& rules_of(Model model) { return kModels[static_cast<size_t>(model)]; }
constexpr std::string_view name(Model model) { return rules_of(model).name; }

}  // namespace gpubmc
