// Accesses: which objects they can reach, whether they fault, and whether they are settled here or left to the solver.
#include <algorithm>
#include <bit>

#include "encoder/unroll/thread_scheduler.hpp"

namespace gpubmc::encoder {
namespace {

// Under the guard that the access is valid.
Extent extent_of(const Terms& terms, const Object& object, Term offset, Term guard, unsigned size,
                 unsigned required_alignment) {
  const Facts facts = terms.facts(offset, guard);
  const unsigned alignment = std::min(size, std::max(required_alignment, 1U << std::min(facts.trailing_zeros(), 3U)));
  int64_t first = facts.low;
  int64_t last = std::min<int64_t>(facts.high, INT64_MAX - 8);
  if (object.size.exists()) {
    const Facts capacity = terms.facts(object.size);
    first = std::max<int64_t>(first, 0);
    if (capacity.low >= 0) last = std::min<int64_t>(last, capacity.high - size);
  }
  const auto round_down = [&](int64_t value) { return value & -static_cast<int64_t>(alignment); };
  last = round_down(last);
  first = round_down(std::min(first, last) + (alignment - 1));
  return {offset, {first, last + (size - 1)}, static_cast<uint8_t>(size), static_cast<uint8_t>(alignment)};
}

// Updates in one class give the same final value in any order. 0 is no class.
int commuting_class(const Instruction& write) {
  if (write.op != Op::Update) return 0;
  switch (write.update) {
    case Update::Add:
    case Update::Sub: return 1;
    case Update::And:
    case Update::Or:
    case Update::Xor:
    case Update::SMin:
    case Update::SMax:
    case Update::UMin:
    case Update::UMax: return static_cast<int>(write.update);
    default: return 0;
  }
}

}  // namespace

void Unroller::allocate(Strand& strand, const Instruction& instruction) {
  Thread& thread = thread_of(strand);
  const Term size = strand.value(instruction.operands[0]);
  const ObjectId id = registry_.allocation({thread.id, strand.instance()});
  const ObjectInfo info = allocation_info(instruction, size.addend, thread.home->agent->grid, thread.id);
  memory_.allocate(id, info, size, strand.guard());
  if (info.owner != kNone<ThreadId>) thread.stack.push_back(id);
  strand.set(instruction.results[0], Term::constant(index(id), kObjectWidth));
}

void Unroller::shared(Strand& strand, const Instruction& instruction) {
  const Thread& thread = thread_of(strand);
  ObjectId& id = thread.home->shared[instruction.slot];
  if (index(id) == 0) {
    id = registry_.shared_object(thread.block, instruction.slot);
    const ObjectInfo info = shared_object_info(code_.shared[instruction.slot], thread.home->agent->grid, thread.id);
    memory_.allocate(id, info, Term::constant(*info.size, 64), kTrue);
  }
  strand.set(instruction.results[0], Term::constant(index(id), kObjectWidth));
}

// An object that is not among constants came out of an address, and so has escaped already; but a choice can mix both.
void Unroller::note_escape(Term object) {
  std::vector<Term> work{object};
  std::set<Term> seen;
  while (!work.empty()) {
    const Term next = work.back();
    work.pop_back();
    if (next.is_constant()) {
      memory_.note_escape(make_id<ObjectId>(next.addend));
    } else if (terms_[next].is(Op::Select) && seen.insert(next).second) {
      work.push_back(terms_[next].arguments[1].plus(next.addend));
      work.push_back(terms_[next].arguments[2].plus(next.addend));
    }
  }
}

// A target without an object is a fault. The path is refused where the pointer is none of the targets.
std::vector<Unroller::Target> Unroller::targets(Strand& strand, Term object) {
  auto cases = terms_.cases(object);
  if (cases.empty()) {
    note_escape(object);
    Term is_known = terms_.equal(object, Term::constant(0, kObjectWidth));
    cases.emplace_back(is_known, 0);
    for (const auto& [id, escaped] : memory_.escaped()) {
      if (escaped.has_symbolic_size && memory_.find(id) == nullptr) continue;
      cases.emplace_back(terms_.equal(object, Term::constant(index(id), kObjectWidth)), index(id));
      is_known = terms_.either(is_known, cases.back().first);
    }
    refuse(strand, !is_known, "an access through a pointer of unknown origin");
  }
  std::vector<Target> found;
  for (const auto& [condition, id] : cases) {
    if (terms_.both(strand.guard(), condition) != kFalse)
      found.push_back({condition, memory_.find(make_id<ObjectId>(id))});
  }
  return found;
}

Term Unroller::is_valid(const Strand& strand, const Object* object, Term offset, unsigned size) {
  const Instruction& instruction = strand.current();
  const Thread& thread = thread_of(strand);
  if (object == nullptr || object_fault(object->id, &object->info, instruction.op != Op::Load, thread.home->agent->grid,
                                        thread.id) != Fault::None) {
    return kFalse;
  }
  const uint64_t misalignment = instruction.access.alignment - 1;
  if (offset.is_constant() && object->size.is_constant()) {
    const bool fits =
        !object->size.exists() || (size <= object->size.addend && offset.addend <= object->size.addend - size);
    return truth(fits && (offset.addend & misalignment) == 0);
  }
  const Term aligned =
      terms_.equal(terms_.apply(Op::And, offset, Term::constant(misalignment, 64)), Term::constant(0, 64));
  if (!object->size.exists()) return aligned;
  const Facts range = terms_.facts(offset, strand.guard());
  const int64_t least_size = terms_.facts(object->size).low;
  if (range.low >= 0 && least_size >= size && range.high <= least_size - size) return aligned;
  const Term has_room = terms_.apply(Op::Ule, Term::constant(size, 64), object->size);
  return terms_.both(aligned,
                     terms_.both(has_room, terms_.apply(Op::Ule, offset, object->size.plus(0 - uint64_t{size}))));
}

void Unroller::access(Strand& strand, const Instruction& instruction) {
  ++program_.accesses;
  const Term pointer = strand.value(instruction.operands[0]);
  const Term offset = strand.value(instruction.operands[1]);
  const unsigned size = (instruction.op == Op::Load ? instruction.results[0] : instruction.operands[2]).width / 8;
  Target only{kTrue, pointer.is_constant() ? memory_.find(make_id<ObjectId>(pointer.addend)) : nullptr};
  std::vector<Target> several;
  Term valid = kFalse;
  if (pointer.is_constant()) {
    valid = is_valid(strand, only.object, offset, size);
  } else {
    several = targets(strand, pointer);
    Term faults = kFalse;
    std::erase_if(several, [&](const Target& target) {
      const Term fits = is_valid(strand, target.object, offset, size);
      faults = terms_.either(faults, terms_.both(target.condition, !fits));
      return fits == kFalse;
    });
    if (!several.empty()) valid = !faults;
  }
  if (valid != kTrue) strand.stop(!valid, Ending::Fault, instruction.site);
  if (strand.guard() == kFalse) return;

  Term spurious = kFalse;
  if (instruction.op == Op::CompareExchange && instruction.access.weak) {
    spurious = variable(strand, 1);
    program_.choices.push_back({{strand.trail().id, strand.instance()}, strand.guard(), spurious});
  }
  Outcome result = touch(strand, several.empty() ? only : several[0], offset, size, spurious);
  for (size_t at = 1; at < several.size() && !is_abandoned_; ++at) {
    const Term old = touch(strand, several[at], offset, size, spurious).old;
    if (old.exists() && result.old.exists())
      result = outcome(strand, terms_.select(several[at].condition, old, result.old), spurious);
  }
  if (is_abandoned_) return;
  if (slice_.needs_result(instruction) && instruction.op != Op::Store) strand.set(instruction.results[0], result.old);
  if (instruction.op == Op::Load) return;
  const bool is_compared = instruction.op != Op::Store && result.old.exists() && result.written.exists();
  const Term changes = is_compared ? terms_.both(result.succeeds, !terms_.equal(result.old, result.written)) : kTrue;
  strand.note_effect(terms_.both(strand.guard(), changes));
  if (instruction.op != Op::CompareExchange) return;
  strand.set(instruction.results[1], result.succeeds);
  strand.note_chance(terms_.both(terms_.both(strand.guard(), spurious),
                                 terms_.equal(result.old, strand.value(instruction.operands[2]))));
}

// What the current instruction does when it reads `old`, which exists if the slice needs it.
Unroller::Outcome Unroller::outcome(Strand& strand, Term old, Term spurious) {
  const Instruction& instruction = strand.current();
  Outcome result{old, truth(instruction.op != Op::Load)};
  if (instruction.op == Op::CompareExchange) {
    result.succeeds = terms_.both(terms_.equal(old, strand.value(instruction.operands[2])), !spurious);
  }
  if (instruction.op == Op::Load || !slice_.keeps_value(instruction)) return result;
  result.written = strand.value(instruction.operands.back());
  if (instruction.op == Op::Update) result.written = terms_.updated(instruction, old, result.written);
  return result;
}

bool Unroller::may_synchronise(const Instruction& access, Object& object) {
  if (!slice_.may_synchronise(access)) return false;
  const bool is_seq_cst = access.access.order == Order::SeqCst || access.access.failure_order == Order::SeqCst;
  if (is_seq_cst || object.has_release || lessons_.released.contains(object.id)) return true;
  object.has_deaf_read = true;
  return false;
}

bool Unroller::needs_old_value(const Instruction& access) const {
  const bool combines = access.op == Op::Update && access.update != Update::Exchange && slice_.keeps_value(access);
  return access.op != Op::Store && (combines || slice_.needs_result(access));
}

Unroller::Outcome Unroller::touch(Strand& strand, const Target& target, Term offset, unsigned size, Term spurious) {
  const Instruction& instruction = strand.current();
  Thread& thread = thread_of(strand);
  Object& object = *target.object;
  const Term guard = target.condition == kTrue ? strand.guard() : terms_.both(strand.guard(), target.condition);
  const Extent extent = extent_of(terms_, object, offset, guard, size, instruction.access.alignment);
  if (instruction.op != Op::Load && !slice_.keeps_value(instruction)) object.dropped_writes.insert(instruction.id);
  if (instruction.op != Op::Load && is_atomic(instruction.access.order))
    object.has_release |= thread.has_release_fence || releases(instruction.access.order);
  if (object.is_freed) memory_.learn_contended(object, Hull::everything());
  const bool is_private = object.info.storage == Storage::Constant ||
                          (object.info.storage == Storage::Stack && object.info.owner != kNone<ThreadId>);
  if (Term& touched = thread.touched[static_cast<size_t>(space_of(object.info.storage))];
      !is_private && touched != kTrue) {
    touched = terms_.either(touched, guard);
  }
  if (object.is_contended(extent.hull)) return touch_contended(strand, object, extent, guard, spurious);
  if (!is_private) check_footprint(strand, object, extent);
  if (slice_.has_seq_cst_access()) mark_settled(strand, guard);

  Term old;
  if (needs_old_value(instruction)) {
    old = object.contents.read(terms_, extent);
    if (!old.exists()) {
      memory_.learn_values(object);
      is_abandoned_ = true;
      return {};
    }
    old = terms_.under(guard, old);
    if (terms_[old].kind == TermNode::Kind::Initial) program_.inputs.emplace_back(old.node, thread.id);
  } else if (instruction.op == Op::Load) {
    return {};
  }
  const Outcome result = outcome(strand, old, spurious);
  if (result.succeeds == kFalse) return result;
  // Whatever the static order puts after this write runs only if this thread got here, unless it has another way to go.
  const bool is_certain = thread.strands == 1 && thread.exited == kFalse && strand.is_whole();
  object.contents.write(terms_, extent, terms_.both(is_certain ? target.condition : guard, result.succeeds),
                        result.written);
  return result;
}

Unroller::Outcome Unroller::touch_contended(Strand& strand, Object& object, const Extent& extent, Term guard,
                                            Term spurious) {
  const Instruction& instruction = strand.current();
  if (!object.contended->covers(extent.hull)) memory_.learn_contended(object, extent.hull);
  object.footprints.note(phases_, thread_of(strand).view);
  const Outcome result =
      outcome(strand, needs_old_value(instruction) ? variable(strand, 8 * extent.size) : Term{}, spurious);
  const bool is_needed = instruction.op != Op::Store && slice_.needs_result(instruction);
  object.has_needed_node |= is_needed;
  object.has_dropped_node |= instruction.op != Op::Load && !result.written.exists();

  Node& node = append(strand, Node::Kind::Access, guard);
  node.object = object.id;
  node.space = space_of(object.info.storage);
  node.extent = extent;
  node.writes = terms_.both(guard, result.succeeds);
  node.loaded = result.old;
  node.stored = result.written;
  node.observed = is_needed || may_synchronise(instruction, object);
  program_.initial.try_emplace(object.id, object.contents.initial());
  return result;
}

BlindKey Unroller::blind_key(const Strand& strand, const Extent& extent, bool synchronises) {
  const Instruction& write = strand.current();
  if (!is_atomic(write.access.order) || extent.alignment != extent.size || !options_.uses(Reduction::Footprints))
    return kNotBlind;
  if (synchronises || (write.op != Op::Store && slice_.needs_result(write))) return kNotBlind;
  const int kind = slice_.keeps_value(write) ? commuting_class(write) : -1;
  if (kind == 0) return kNotBlind;
  const Scope scope = scope_of(strand);
  const Place unit{scope < Scope::System ? strand.place.device : 0, scope < Scope::Device ? strand.place.block : 0,
                   scope < Scope::Block ? strand.place.warp : 0};
  return blind_keys_.try_emplace({unit, scope, extent.size, kind}, make_id<BlindKey>(blind_keys_.size() + 1))
      .first->second;
}

void Unroller::check_footprint(Strand& strand, Object& object, const Extent& extent) {
  const Instruction& instruction = strand.current();
  const Thread& thread = thread_of(strand);
  const bool writes = instruction.op != Op::Load;
  // An access that acquires would order the other space too, so it is settled only if that is ordered already.
  const Spaces own = space_of(object.info.storage) == Space::Shared ? Spaces::Shared : Spaces::Global;
  const bool synchronises = may_synchronise(instruction, object);
  const Touch touch{extent, writes, writes ? blind_key(strand, extent, synchronises) : kNotBlind,
                    synchronises ? Spaces::All : own};
  const ThreadId rival = object.footprints.touch(phases_, thread.view, touch);
  if (rival == kNone<ThreadId>) return;
  memory_.learn_contended(object, extent.hull);
  const bool is_plain = !is_atomic(instruction.access.order);
  if (lessons_.suspects.empty() || (is_plain && !suspects_are_plain_)) {
    lessons_.suspects = {rival, thread.id};
    suspects_are_plain_ = is_plain;
    is_abandoned_ = is_plain && lessons_.hurries_suspects;
  }
}

// `scb` asks whether a thread has an event at another location between two others, and a settled seq_cst access is
// itself part of `psc`. A location with settled accesses has no contended ones, so neither needs an address.
void Unroller::mark_settled(Strand& strand, Term guard) {
  const Node& last = program_[thread_of(strand).frontier[0]];
  const bool is_covered = last.kind != Node::Kind::Access && last.order() != Order::SeqCst &&
                          last.kind != Node::Kind::Bridge && terms_.implies(guard, last.guard);
  if (strand.current().access.order == Order::SeqCst || !is_covered) append(strand, Node::Kind::Settled, guard);
}

void Unroller::free(Strand& strand) {
  const Instruction& instruction = strand.current();
  const Term at_start = terms_.equal(strand.value(instruction.operands[1]), Term::constant(0, 64));
  const Term pointer = strand.value(instruction.operands[0]);
  std::vector<Target> heap = targets(strand, pointer);
  std::erase_if(heap, [](const Target& target) {
    return target.object == nullptr || target.object->info.storage != Storage::Heap;
  });
  Term valid = terms_.equal(pointer, Term::constant(0, kObjectWidth));
  for (const Target& target : heap) valid = terms_.either(valid, target.condition);
  strand.stop(!terms_.both(valid, at_start), Ending::Fault, instruction.site);
  if (strand.guard() == kFalse) return;
  strand.note_effect(strand.guard());
  for (const auto& [condition, object] : heap) {
    if (object->contended != nullptr && object->contended->covers(Hull::everything())) {
      append(strand, Node::Kind::Free, terms_.both(strand.guard(), condition)).object = object->id;
    } else if (std::exchange(object->is_freed, true) ||
               !object->footprints.all_before(phases_, thread_of(strand).view)) {
      memory_.learn_contended(*object, Hull::everything());
    }
  }
}

}  // namespace gpubmc::encoder
