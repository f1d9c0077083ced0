// The space that repair searches. An edit site is one place in the source, with the settings that it can take there; an
// assignment chooses a setting for every edit site. Compiling the source for each assignment would be far too slow, so
// an assignment is applied to Code directly. For that, each instruction that an edit may change gets a SiteId of its
// own, its *slot*, by which the events of an execution are also traced back to edit sites.
#pragma once

#include <set>

#include "core/ir/code.hpp"
#include "repair/repair.hpp"
#include "repair/text.hpp"

namespace gpubmc::repair {

// Which threads a barrier holds, for one that an edit can insert, remove or replace. None: it is absent, as is a fence
// that has been removed. AsWritten: the source's own, which ranks between the `__syncwarp` and the `__syncthreads` that
// may replace it.
enum class BarrierExtent : uint8_t { None, Warp, AsWritten, Block };

// The parts of an instruction that an edit site can set, as bits of a mask.
enum Field : uint8_t {
  kOrder = 1,
  kFailureOrder = 2,
  kScope = 4,
  kSpaces = 8,
  kExtent = 16,
  kPending = 32,
  kAwaited = 64,
  kCommits = 128
};

// The fewer groups a wait leaves pending, the tighter it is. With no wait the tightness is 0.
inline constexpr uint8_t kMostTightness = 64;
constexpr uint8_t tightness_of(uint64_t pending) { return static_cast<uint8_t>(kMostTightness - pending); }
constexpr uint64_t pending_of(uint8_t tightness) { return kMostTightness - tightness; }

// How much a setting orders. A part that its edit site does not set is the same in all its settings, so it never
// decides a comparison.
struct Strength {
  Order order = Order::Plain;
  Scope scope = Scope::Warp;
  Spaces spaces = Spaces::None;
  BarrierExtent extent = BarrierExtent::None;
  uint8_t tightness = 0;
  bool awaits_writes = false;  // as a wait without `.read` does
  bool commits = false;        // an init fence commits the queue of initialisations
  bool operator==(const Strength&) const = default;
};

// Whether threads are held at the same places under both.
inline bool blocks_alike(const Strength& a, const Strength& b) {
  return a.extent == b.extent && a.tightness == b.tightness && a.commits == b.commits;
}

// Whether `a` orders all that `b` does. This is a partial order: acquire and release do not cover each other.
bool covers(const Strength& a, const Strength& b);
// The cost that chooses among patches with equally many edits; see the table in docs/repair.md.
unsigned weight_of(Order order);
unsigned weight_of(Scope scope);
unsigned weight_of(const Strength& strength);
inline constexpr unsigned kLoopWeight = 16;
inline constexpr unsigned kConditionalWeight = 8;

struct Setting {
  Strength strength;
  unsigned weight = 0;
  std::vector<TextEdit> edits;
  std::string after;  // the text at the edit site under this setting, for the report
  // For same_computation(), if `edits` move lines or add code: what is left of them without that. A removal puts
  // kMark in the statement's place, and an insertion only its braces.
  std::optional<std::vector<TextEdit>> trial_edits;
};

// An instruction that an edit site changes, and the mask of the Fields that it sets there.
struct Target {
  SiteId slot{};
  unsigned fields = 0;
};

// Where an edit site is in the source, and its text before the edit.
struct Origin {
  size_t file = 0;
  size_t offset = 0;
  std::string before;
};

struct EditSite {
  EditKind kind = EditKind::Order;
  std::vector<Origin> origins;  // several if a type is spelt more than once; each counts as an edit
  std::vector<Target> targets;
  std::vector<Setting> settings;  // by weight, the lightest first; the last covers all the others
  size_t current = 0;             // the one that the source has

  const Strength& strength(size_t setting) const { return settings[setting].strength; }
  // Keeps the settings that are stronger than the current one (Repair) or weaker (Relax), and sorts them. A repair may
  // also remove a barrier, since that is the cure for divergence.
  void keep(Goal goal);
};

using Assignment = std::vector<size_t>;  // a setting for each edit site

// The parts of one instruction that edits can change.
struct Slot {
  Op op = Op::Fence;
  AccessMode mode;
  BarrierExtent extent = BarrierExtent::None;
  bool is_optional_barrier = false;
  // The load and store of a compound assignment, which become one update when they are made atomic.
  bool is_half_of_update = false;
  bool is_opencl_access = false;  // its order then decides AccessMode::stays_in_space
  // Of a Commit, an Await, and the Join by which a dependent launch waits. Tightness is 0 if the count is no constant.
  Queue queue = Queue::None;
  Awaited awaited = Awaited::Groups;
  uint8_t tightness = 0;
  bool commits = false;
  bool is_inserted = false;  // an Await that is a mark, and may commit as well
};

// A program with its edit sites. Each place where a fence, barrier or wait could be inserted holds a relaxed fence: it
// orders nothing, but its events show where in an execution the insertion would act.
class Candidates {
 public:
  // Gives each access, fence, barrier, commit, wait and change of scope its slot, unless an agent makes it.
  Candidates(Code marked, bool is_opencl);

  Code code;
  std::vector<EditSite> edit_sites;
  std::optional<std::string> missing;  // why the edit sites are incomplete, if they are; no patch is then optimal
  std::set<std::string> withheld;      // the edits that are not offered because they would do harm, for the report

  bool is_slot(SiteId site) const { return site != kNone<SiteId> && index(site) >= first_slot_; }
  size_t number(SiteId slot) const { return index(slot) - first_slot_; }
  Slot& slot(SiteId site) { return slots_[number(site)]; }
  const Slot& slot(SiteId site) const { return slots_[number(site)]; }

  Assignment unchanged() const;
  std::vector<Slot> slots_under(const Assignment& assignment) const;
  Code code_under(const Assignment& assignment) const;
  std::vector<TextEdit> edits_under(const Assignment& assignment) const;

 private:
  size_t first_slot_;
  std::vector<Slot> slots_;
};

// `x += v` compiles to a load, an operation and a store, which must become one update if it is made atomic. This is
// that update, if the three instructions from `load` on have that form.
struct FusedUpdate {
  size_t store = 0;
  Update update = Update::Add;
  Operand operand;
};
std::optional<FusedUpdate> fused_update(const CodeBlock& block, size_t load);

}  // namespace gpubmc::repair
