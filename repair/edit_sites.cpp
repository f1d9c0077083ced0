#include "repair/edit_sites.hpp"

#include <algorithm>

#include "core/ir/orders_and_scopes.hpp"
#include "core/support/invariant.hpp"
#include "repair/asynchronous_uses.hpp"
#include "repair/sources.hpp"

namespace gpubmc::repair {
namespace {

void set(Slot& slot, unsigned fields, const Strength& strength) {
  if ((fields & kOrder) != 0) {
    slot.mode.order = strength.order;
    if (slot.op == Op::Load && !slot.is_half_of_update) slot.mode.order = read_order(strength.order);
    if (slot.op == Op::Store && !slot.is_half_of_update) slot.mode.order = write_order(strength.order);
  }
  if ((fields & kFailureOrder) != 0) slot.mode.failure_order = read_order(strength.order);
  if ((fields & kScope) != 0) slot.mode.scope = strength.scope;
  if ((fields & kSpaces) != 0) slot.mode.spaces = strength.spaces;
  if ((fields & kExtent) != 0) slot.extent = strength.extent;
  if ((fields & kPending) != 0) slot.tightness = strength.tightness;
  if ((fields & kAwaited) != 0) slot.awaited = strength.awaits_writes ? Awaited::Groups : Awaited::GroupReads;
  if ((fields & kCommits) != 0) slot.commits = strength.commits;
  if (is_atomic(slot.mode.order)) slot.mode.is_non_coherent = false;
  if (slot.is_opencl_access) {
    const Order order = slot.mode.order;
    slot.mode.stays_in_space =
        (order > Order::Relaxed && order != Order::SeqCst) || slot.mode.failure_order == Order::Acquire;
  }
}

// What stands in the place of an absent barrier; see Candidates.
Instruction marker(SiteId slot) { return {.op = Op::Fence, .site = slot, .access = {.order = Order::Relaxed}}; }

Instruction barrier(SiteId site, const Slot& slot, const Code& code) {
  const bool is_warp = slot.extent == BarrierExtent::Warp;
  const Operand none = Operand::constant(0, 64);
  const Operand mask = is_warp ? Operand::constant(Operand::constant(UINT64_MAX, code.warp_size).bits, 64) : none;
  return {.op = Op::Barrier,
          .operands = {mask, none, none, Operand::constant(0, 32), Operand::constant(0, 32)},
          .site = site,
          .access = {.spaces = slot.mode.spaces},
          .participants = is_warp ? Participants::Warp : Participants::Block,
          .is_aligned = !is_warp || code.lanes_run_together};
}

// Adds a function that does what `griddepcontrol.wait` does, and gives its object.
ObjectId add_grid_wait(Code& code, SiteId site) {
  Function function{.name = "grid wait"};
  const Operand handle = function.new_register(32);
  const Operand overlaps = function.new_register(1);
  const Operand wide = function.new_register(64);
  function.blocks = {
      {{{.op = Op::Position, .results = {handle}, .position = Position::Predecessor},
        {.op = Op::Ne, .operands = {handle, Operand::constant(0, 32)}, .results = {overlaps}}},
       {Terminator::Kind::Branch, {overlaps}, {{make_id<CodeBlockId>(1)}, {make_id<CodeBlockId>(2)}}}},
      {{{.op = Op::ZExt, .operands = {handle}, .results = {wide}}, {.op = Op::Join, .operands = {wide}, .site = site}},
       {Terminator::Kind::Jump, {}, {{make_id<CodeBlockId>(2)}}}},
      {}};
  code.objects.push_back(
      {.storage = Storage::Function, .size = 0, .function = make_id<FunctionId>(code.functions.size())});
  code.functions.push_back(std::move(function));
  return make_id<ObjectId>(code.objects.size() - 1);
}

// What follows the marker of a commit or of an inserted wait. A commit has no event, so the marker stands for it in
// counterexamples.
std::vector<Instruction> after_marker(SiteId site, const Slot& slot, const Code& code) {
  std::vector<Instruction> made;
  if (slot.is_inserted && slot.queue == Queue::Products && (slot.commits || slot.tightness != 0)) {
    made.push_back(barrier(site, {.mode = {.spaces = Spaces::None}, .extent = BarrierExtent::Warp}, code));
    made.back().is_aligned = true;
  }
  if (slot.commits) made.push_back({.op = Op::Commit, .site = site, .queue = slot.queue});
  if (slot.tightness != 0) {
    made.push_back({.op = Op::Await,
                    .operands = {Operand::constant(pending_of(slot.tightness), 32)},
                    .site = site,
                    .queue = slot.queue,
                    .awaited = slot.awaited});
  }
  return made;
}

bool needs_slot(const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::Commit || op == Op::Await)
    return is_waited(instruction.queue) || (op == Op::Commit && instruction.queue == Queue::Inits);
  return is_access(op) || op == Op::Fence || op == Op::ProxyFence || op == Op::Barrier || op == Op::SetScope;
}

Slot slot_of(const Instruction& instruction) {
  const Op op = instruction.op;
  const bool is_mark = op == Op::Fence && instruction.access.order == Order::Relaxed;
  Slot slot{.op = op,
            .mode = instruction.access,
            .extent = is_mark ? BarrierExtent::None : BarrierExtent::AsWritten,
            .queue = instruction.queue,
            .awaited = instruction.awaited,
            .commits = op == Op::Commit};
  if (op == Op::Await && !instruction.operands[0].is_register && instruction.operands[0].bits < kMostTightness)
    slot.tightness = tightness_of(instruction.operands[0].bits);
  return slot;
}

std::optional<Update> update_for(const Instruction& arithmetic) {
  switch (arithmetic.op) {
    case Op::Add: return Update::Add;
    case Op::Sub: return Update::Sub;
    case Op::And: return Update::And;
    case Op::Or: return Update::Or;
    case Op::Xor: return Update::Xor;
    default: return std::nullopt;
  }
}

}  // namespace

bool covers(const Strength& a, const Strength& b) {
  const bool orders = a.order >= b.order && !(a.order == Order::Release && b.order == Order::Acquire);
  return orders && a.scope >= b.scope && (a.spaces & b.spaces) == b.spaces && a.extent >= b.extent &&
         a.tightness >= b.tightness && (a.awaits_writes || !b.awaits_writes) && (a.commits || !b.commits);
}

unsigned weight_of(Order order) { return std::array{0U, 0U, 8U, 8U, 16U, 24U}[static_cast<size_t>(order)]; }
unsigned weight_of(Scope scope) { return std::array{0U, 8U, 24U, 40U, 72U, 8U}[static_cast<size_t>(scope)]; }

unsigned weight_of(const Strength& strength) {
  const unsigned spaces = std::array{0U, 8U, 4U, 12U}[static_cast<size_t>(strength.spaces)];
  const unsigned extent = std::array{0U, 112U, 120U, 128U}[static_cast<size_t>(strength.extent)];
  const unsigned wait = strength.tightness + (strength.awaits_writes ? 4 : 0) + (strength.commits ? 8 : 0);
  return weight_of(strength.order) + weight_of(strength.scope) + spaces + extent + wait;
}

void EditSite::keep(Goal goal) {
  const Strength now = strength(current);
  std::erase_if(settings, [&](const Setting& setting) {
    if (goal == Goal::Relax) return !covers(now, setting.strength);
    const bool removes_barrier = now.extent != BarrierExtent::None && setting.strength.extent == BarrierExtent::None;
    return !covers(setting.strength, now) && !removes_barrier;
  });
  std::ranges::stable_sort(settings, {}, [](const Setting& setting) {
    return std::pair(weight_of(setting.strength), setting.strength.order);
  });
  current = std::ranges::find(settings, now, &Setting::strength) - settings.begin();
  invariant(current < settings.size(), "an edit site keeps the setting that the source has");
  invariant(std::ranges::all_of(
                settings, [&](const Setting& setting) { return covers(settings.back().strength, setting.strength); }),
            "the last setting of an edit site covers the others");
}

std::optional<FusedUpdate> fused_update(const CodeBlock& block, size_t load) {
  const Instruction& read = block.body[load];
  const auto is_value = [&](const Operand& operand) { return operand == read.results[0]; };
  if (load + 2 >= block.body.size()) return std::nullopt;
  const Instruction& arithmetic = block.body[load + 1];
  const Instruction& store = block.body[load + 2];
  const std::optional<Update> update = update_for(arithmetic);
  if (!update || !is_value(arithmetic.operands[0]) || is_value(arithmetic.operands[1])) return std::nullopt;
  if (store.op != Op::Store || !std::ranges::equal(store.steering(), read.steering()) ||
      store.written() != arithmetic.results[0])
    return std::nullopt;
  return FusedUpdate{load + 2, *update, arithmetic.operands[1]};
}

Candidates::Candidates(Code marked, bool is_opencl) : code(std::move(marked)), first_slot_(code.source.sites.size()) {
  const std::vector<bool> is_agents = agent_functions(code);
  for (size_t function = 0; function < code.functions.size(); ++function) {
    for (CodeBlock& block : code.functions[function].blocks) {
      for (Instruction& instruction : block.body) {
        if (is_agents[function] || instruction.site == kNone<SiteId> || !needs_slot(instruction)) continue;
        Site copy = code.source[instruction.site];
        instruction.site = make_id<SiteId>(code.source.sites.size());
        code.source.sites.push_back(std::move(copy));
        slots_.push_back(slot_of(instruction));
        slots_.back().is_opencl_access = is_opencl && is_access(instruction.op);
      }
    }
  }
}

Assignment Candidates::unchanged() const {
  Assignment assignment;
  for (const EditSite& edit_site : edit_sites) assignment.push_back(edit_site.current);
  return assignment;
}

std::vector<Slot> Candidates::slots_under(const Assignment& assignment) const {
  invariant(assignment.size() == edit_sites.size(), "an assignment sets every edit site");
  std::vector<Slot> slots = slots_;
  for (size_t at = 0; at < edit_sites.size(); ++at) {
    if (assignment[at] == edit_sites[at].current) continue;
    for (const auto& [site, fields] : edit_sites[at].targets)
      set(slots[number(site)], fields, edit_sites[at].strength(assignment[at]));
  }
  // A removed fence orders nothing, even if another edit site sets the order in its arguments.
  for (size_t at = 0; at < slots.size(); ++at) {
    if (slots[at].extent >= slots_[at].extent) continue;
    if (slots[at].op == Op::Fence) slots[at].mode.order = Order::Relaxed;
    if (slots[at].op == Op::ProxyFence) slots[at].mode.spaces = Spaces::None;
    if (slots[at].op == Op::Commit) slots[at].commits = false;
  }
  return slots;
}

Code Candidates::code_under(const Assignment& assignment) const {
  const std::vector<Slot> slots = slots_under(assignment);
  Code edited = code;
  std::map<SiteId, ObjectId> grid_waits;
  for (size_t at = 0; at < slots.size(); ++at) {
    const auto site = make_id<SiteId>(first_slot_ + at);
    if (slots[at].op == Op::Join && slots[at].tightness != 0) grid_waits[site] = add_grid_wait(edited, site);
  }
  for (Function& function : edited.functions) {
    for (CodeBlock& block : function.blocks) {
      for (size_t at = 0; at < block.body.size(); ++at) {
        Instruction& instruction = block.body[at];
        const SiteId site = instruction.site;
        if (!is_slot(site)) continue;
        const Slot& slot = slots[number(site)];
        if (instruction.op == Op::Join) continue;
        instruction.access = slot.mode;
        const auto position = [&](size_t offset) { return block.body.begin() + static_cast<ptrdiff_t>(offset); };
        if (slot.is_optional_barrier && slot.extent != BarrierExtent::AsWritten) {
          instruction = slot.extent == BarrierExtent::None ? marker(site) : barrier(site, slot, code);
        } else if (slot.op == Op::ProxyFence) {
          instruction.op = Op::ProxyFence;
          if (slot.mode.spaces == Spaces::None) instruction = marker(site);
        } else if (slot.op == Op::Join) {
          if (slot.tightness != 0)
            block.body.insert(position(++at),
                              {.op = Op::Call, .operands = {Operand::of(grid_waits[site])}, .site = site});
        } else if (slot.op == Op::Commit || slot.is_inserted) {
          instruction = marker(site);
          for (Instruction& next : after_marker(site, slot, code)) block.body.insert(position(++at), std::move(next));
        } else if (slot.op == Op::Await) {
          instruction.awaited = slot.awaited;
          if (slot.tightness != 0) instruction.operands[0] = Operand::constant(pending_of(slot.tightness), 32);
        } else if (slot.op == Op::SetScope) {
          // SetScope has no event, so a marker shows counterexamples where the ambient scope changes.
          block.body.insert(position(++at), marker(site));
        } else if (slot.op == Op::Load && slot.is_half_of_update && is_atomic(slot.mode.order)) {
          const std::optional<FusedUpdate> fused = fused_update(block, at);
          invariant(fused.has_value(), "a promoted compound assignment is a load, an operation and a store");
          instruction.op = Op::Update;
          instruction.update = fused->update;
          instruction.operands.push_back(fused->operand);
          block.body.erase(position(fused->store));
        }
      }
    }
  }
  finish(edited);
  return edited;
}

std::vector<TextEdit> Candidates::edits_under(const Assignment& assignment) const {
  const std::vector<Slot> slots = slots_under(assignment);
  // A word that governs only what is removed stays, since code that was not checked may use its macro.
  const auto is_gone = [&](const Target& target) {
    const size_t at = number(target.slot);
    return (target.fields & kExtent) == 0 && slots[at].extent == BarrierExtent::None &&
           slots_[at].extent != BarrierExtent::None;
  };
  std::vector<TextEdit> edits;
  for (size_t at = 0; at < edit_sites.size(); ++at) {
    if (std::ranges::all_of(edit_sites[at].targets, is_gone)) continue;
    const std::vector<TextEdit>& more = edit_sites[at].settings[assignment[at]].edits;
    if (assignment[at] != edit_sites[at].current) edits.insert(edits.end(), more.begin(), more.end());
  }
  return edits;
}

}  // namespace gpubmc::repair
