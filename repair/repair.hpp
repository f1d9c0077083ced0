// The entry to `gpubmc repair`, which finds the smallest patch that makes a program verify, and to `gpubmc relax`,
// which finds the weakest synchronisation with which it still does. collector.hpp finds the candidate edits, and
// search.hpp chooses among them.
#pragma once

#include <bitset>
#include <memory>

#include "frontend/frontend.hpp"
#include "solver/solver.hpp"

namespace gpubmc::repair {

enum class Goal : uint8_t { Repair, Relax };

enum class EditKind : uint8_t { Order, Scope, Fence, Barrier, Atomic, Wait };

inline constexpr std::array kEditKinds{EditKind::Order,   EditKind::Scope,  EditKind::Fence,
                                       EditKind::Barrier, EditKind::Atomic, EditKind::Wait};

constexpr std::string_view name(EditKind kind) {
  return std::array{"order", "scope", "fence", "barrier", "atomic", "wait"}[static_cast<size_t>(kind)];
}

struct LaunchSize {
  Dim3 grid;
  Dim3 block;
  std::optional<Dim3> least_grid;  // only the first launch may have a range
};

struct Task {
  Goal goal = Goal::Repair;
  frontend::Request request;
  std::vector<LaunchSize> launches;  // beside the request's own, if it has one
  solver::Engine engine = solver::Engine::Auto;
  std::bitset<kEditKinds.size()> excluded;
  bool promote_plain = false;
  bool keeps_proxy_fences = false;
  unsigned alternatives = 0;

  bool allows(EditKind kind) const { return !excluded[static_cast<size_t>(kind)]; }
};

struct Edit {
  EditKind kind = EditKind::Order;
  std::string file;
  uint32_t line = 0;  // in the original; of an insertion, the line that it goes before or into
  std::string before;
  std::string after;
  std::string reason;
};

struct PatchedFile {
  std::string path;
  std::string original;
  std::string patched;
};

// Only a patch whose files have been compiled and verified is returned.
struct Patch {
  std::vector<Edit> edits;
  unsigned weight = 0;
  std::vector<PatchedFile> files;
  std::string diff;
};

// Verified: there is nothing to do. Violation: the program to be relaxed does not verify.
enum class Status : uint8_t { Verified, Repaired, Relaxed, Unrepairable, Violation, Inconclusive, Error };

constexpr std::string_view name(Status status) {
  return std::array{
      "verified", "repaired", "relaxed", "unrepairable", "violation", "inconclusive", "error"}[static_cast<size_t>(
      status)];
}

struct Outcome {
  Status status = Status::Inconclusive;
  std::string reason;
  std::vector<Patch> patches;  // the best, then its alternatives
  bool optimal = false;        // over the candidate edits
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  // The check of the files as they are, in the first launch that does not verify.
  Code code;
  Result original;
  std::optional<Verdict> under_sc;  // of an unrepairable program, for the kind of finding that stays
};

// Throws as frontend::load() and solver::check() do.
Outcome run(const Task& task, Context& context);

}  // namespace gpubmc::repair
