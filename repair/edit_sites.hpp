// The candidate edits. An edit site is one place in the source with the settings that it can take, and an assignment
// sets every edit site. Each instruction that an edit site may touch has a site of its own, its slot, by which events
// are traced to it.
#pragma once

#include "core/ir/code.hpp"
#include "repair/repair.hpp"
#include "repair/text.hpp"

namespace gpubmc::repair {

// Who meets at a barrier that an edit site can insert, remove or replace. A fence that is removed is at None too.
enum class BarrierExtent : uint8_t { None, Warp, AsWritten, Block };

// What an edit site sets in an instruction: a union of these.
enum Field : uint8_t { kOrder = 1, kFailureOrder = 2, kScope = 4, kSpaces = 8, kExtent = 16 };

// What an edit site does not set is the same in all its settings.
struct Strength {
  Order order = Order::Plain;
  Scope scope = Scope::Warp;
  Spaces spaces = Spaces::None;
  BarrierExtent extent = BarrierExtent::None;
  bool operator==(const Strength&) const = default;
};

// Whether `a` orders all that `b` does.
bool covers(const Strength& a, const Strength& b);
// The table in docs/repair.md.
unsigned weight_of(Order order);
unsigned weight_of(Scope scope);
unsigned weight_of(const Strength& strength);
inline constexpr unsigned kLoopWeight = 16;

struct Setting {
  Strength strength;
  unsigned weight = 0;
  std::vector<TextEdit> edits;
  std::string after;  // what stands at the place then
};

struct Target {
  SiteId slot{};
  unsigned fields = 0;
};

struct Origin {
  size_t file = 0;
  size_t offset = 0;
  std::string before;
};

struct EditSite {
  EditKind kind = EditKind::Order;
  std::vector<Origin> origins;  // several if a type is spelt more than once; each counts as an edit
  std::vector<Target> targets;
  std::vector<Setting> settings;  // the lightest first; the last covers the others
  size_t current = 0;             // the one that the source has

  const Strength& strength(size_t setting) const { return settings[setting].strength; }
  // Drops the settings that do not go in that direction from the current one, and sorts the rest.
  void keep(Goal goal);
};

using Assignment = std::vector<size_t>;  // a setting for each edit site

struct Slot {
  Op op = Op::Fence;
  AccessMode mode;
  BarrierExtent extent = BarrierExtent::None;
  bool is_optional_barrier = false;
  // The load and store of a compound assignment, which become one update when they are made atomic.
  bool is_half_of_update = false;
};

// Code in which each place for a fence or barrier holds a relaxed fence, which does nothing but show in executions.
class Candidates {
 public:
  // Gives each access, fence, barrier and change of scope its slot.
  explicit Candidates(Code marked);

  Code code;
  std::vector<EditSite> edit_sites;
  std::optional<std::string> missing;  // why some that should be there are not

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

// The update that a load, the arithmetic on it and the store of the result amount to, all in one block.
struct FusedUpdate {
  size_t store = 0;
  Update update = Update::Add;
  Operand operand;
};
std::optional<FusedUpdate> fused_update(const CodeBlock& block, size_t load);

}  // namespace gpubmc::repair
