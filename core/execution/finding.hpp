// The kinds of bug that a check looks for, and one that it has found.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/ids.hpp"

namespace gpubmc {

struct Execution;
struct SourceMap;

enum class FindingKind : uint8_t { DataRace, ScopeRace, BarrierDivergence, Assertion, Hang, InvalidAccess };

inline constexpr std::array kFindingKinds{
    FindingKind::DataRace,  FindingKind::ScopeRace, FindingKind::BarrierDivergence,
    FindingKind::Assertion, FindingKind::Hang,      FindingKind::InvalidAccess};

constexpr std::string_view name(FindingKind kind) {
  return std::array{
      "data-race", "scope-race", "barrier-divergence", "assertion", "hang", "invalid-access"}[static_cast<size_t>(
      kind)];
}
constexpr bool is_race(FindingKind kind) { return kind == FindingKind::DataRace || kind == FindingKind::ScopeRace; }

class FindingKinds {
 public:
  static constexpr FindingKinds all() {
    FindingKinds kinds;
    for (const FindingKind kind : kFindingKinds) kinds.add(kind);
    return kinds;
  }
  constexpr void add(FindingKind kind) { bits_ |= 1U << static_cast<unsigned>(kind); }
  constexpr bool has(FindingKind kind) const { return (bits_ >> static_cast<unsigned>(kind) & 1) != 0; }
  bool operator==(const FindingKinds&) const = default;

 private:
  unsigned bits_ = 0;
};

// An invalid access that stops no thread, since only the order of events makes it one.
enum class Lapse : uint8_t {
  None,
  BlockNotStarted,     // see needs_running_block: no event of the block precedes it in `xb`
  BlockExited,         // all threads of the block have exited, and it precedes none of those exits
  BarrierOverwritten,  // strict: a plain write, other than an Inval, follows an Init or a step of an mbarrier in `co`
  PhaseNotTested,      // strict: an arrival at an mbarrier that no test which passed in its phase precedes in `xb`
};

struct Finding {
  FindingKind kind = FindingKind::DataRace;
  // A race: its two accesses, in the execution's order. A use after free: the access (or second Free), then the Free.
  // A lapse: its access, twice.
  std::vector<EventId> events;
  // The others, by the threads' final states. Assertion and fault: the one that stopped. Divergence: one that waits,
  // then, if one is to blame, one that exited or waits elsewhere. Hang: one that spins, then the others that wait.
  std::vector<ThreadId> threads;
  std::shared_ptr<const Execution> execution;
  Lapse lapse = Lapse::None;
};

// Findings with equal keys are the same to the user: one kind, at the same places in the source.
struct FindingKey {
  FindingKind kind{};
  std::array<std::string, 2> sites;  // sorted
  auto operator<=>(const FindingKey&) const = default;
};

FindingKey finding_key(const SourceMap& source, FindingKind kind, SiteId first, SiteId second = kNone<SiteId>);
// By both events if it has them, else by where its first thread stopped.
FindingKey finding_key(const SourceMap& source, const Finding& finding);

}  // namespace gpubmc
