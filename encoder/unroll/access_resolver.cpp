#include "encoder/unroll/access_resolver.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpubmc::encoder {
namespace {

// The bytes that an access can touch, given that it is within the object and aligned as it must be.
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

void AccessResolver::allocate(SymbolicState& state, const Instruction& instruction) {
  Thread& thread = thread_of(state);
  const Term size = state.value(instruction.operands[0]);
  const ObjectId id = unrolling_.registry.allocation({thread.id, state.instance()});
  const ObjectInfo info = allocation_info(instruction, size.addend, thread.launch().grid, thread.id);
  memory_.allocate(id, info, size, state.guard());
  if (info.owner != kNone<ThreadId>) thread.stack.push_back(id);
  state.set(instruction.results[0], Term::constant(index(id), kObjectWidth));
}

// Another block of the cluster may be the first to name it.
ObjectId AccessResolver::shared_object(const Grid& grid, ThreadId block, uint32_t slot) {
  const ObjectId id = unrolling_.registry.shared_object(block, slot);
  const ObjectInfo info = shared_object_info(unrolling_.code, slot, grid, block);
  memory_.allocate(id, info, info.size ? Term::constant(*info.size, 64) : Term{}, kTrue);
  if (info.cluster != 0) threads_.clusters[info.cluster].shared.insert(id);
  return id;
}

void AccessResolver::locate(SymbolicState& state, const Instruction& instruction) {
  const Thread& thread = thread_of(state);
  const Grid& grid = thread.launch().grid;
  const Operand& result = instruction.results[0];
  Term found = Term::constant(0, result.width);
  for (const auto& [condition, object] : targets(state, state.value(instruction.operands[0]))) {
    uint32_t answer = rank_of(object != nullptr ? &object->info : nullptr, grid, thread.id);
    if (instruction.op == Op::InBlock && answer != 0) {
      const Term wanted = state.value(instruction.operands[1]);
      for (uint32_t rank = 0; rank < grid.cluster.volume(); ++rank) {
        const Term is_it = terms_.both(condition, terms_.equal(wanted, Term::constant(rank, 32)));
        if (is_it == kFalse) continue;
        answer = index(shared_object(grid, grid.block_in_cluster(thread.id, rank), object->info.slot));
        found = terms_.select(is_it, Term::constant(answer, result.width), found);
      }
    } else {
      found = terms_.select(condition, Term::constant(answer, result.width), found);
    }
  }
  state.set(result, found);
}

void AccessResolver::shared(SymbolicState& state, const Instruction& instruction) {
  const Thread& thread = thread_of(state);
  ObjectId& id = thread.home->shared[instruction.slot];
  if (index(id) == 0) id = shared_object(thread.launch().grid, thread.block, instruction.slot);
  state.set(instruction.results[0], Term::constant(index(id), kObjectWidth));
}

// Only the constants among the cases of the term need marking: any other case was taken from an address, and so has
// escaped already.
void AccessResolver::note_escape(Term object) {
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
std::vector<AccessResolver::Target> AccessResolver::targets(SymbolicState& state, Term object) {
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
    state.refuse(!is_known, "an access through a pointer of unknown origin");
  }
  std::vector<Target> found;
  for (const auto& [condition, id] : cases) {
    if (terms_.both(state.guard(), condition) != kFalse)
      found.push_back({condition, memory_.find(make_id<ObjectId>(id))});
  }
  return found;
}

Term AccessResolver::is_valid(const SymbolicState& state, const Object* object, Term offset, unsigned size) {
  const Instruction& instruction = state.current();
  const Thread& thread = thread_of(state);
  if (object == nullptr ||
      object_fault(object->id, &object->info, instruction, thread.grid(), thread.id) != Fault::None) {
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
  const Facts range = terms_.facts(offset, state.guard());
  const int64_t least_size = terms_.facts(object->size).low;
  if (range.low >= 0 && least_size >= size && range.high <= least_size - size) return aligned;
  const Term has_room = terms_.apply(Op::Ule, Term::constant(size, 64), object->size);
  return terms_.both(aligned,
                     terms_.both(has_room, terms_.apply(Op::Ule, offset, object->size.plus(0 - uint64_t{size}))));
}

void AccessResolver::access(SymbolicState& state, const Instruction& instruction) {
  ++program_.accesses;
  const Term pointer = state.value(instruction.object());
  const Term offset = state.value(instruction.offset());
  const unsigned size = instruction.access_size();
  Target only{kTrue, pointer.is_constant() ? memory_.find(make_id<ObjectId>(pointer.addend)) : nullptr};
  std::vector<Target> several;
  Term valid = kFalse;
  if (pointer.is_constant()) {
    valid = is_valid(state, only.object, offset, size);
  } else {
    several = targets(state, pointer);
    Term faults = kFalse;
    std::erase_if(several, [&](const Target& target) {
      const Term fits = is_valid(state, target.object, offset, size);
      faults = terms_.either(faults, terms_.both(target.condition, !fits));
      return fits == kFalse;
    });
    if (!several.empty()) valid = !faults;
  }
  if (valid != kTrue) state.stop(!valid, Ending::Fault, instruction.site);
  if (state.guard() == kFalse) return;

  Term spurious = kFalse;
  if (instruction.op == Op::CompareExchange && instruction.access.weak) {
    spurious = builder_.variable(state, 1);
    builder_.add_choice(state, spurious);
  }
  Outcome result = touch(state, several.empty() ? only : several[0], offset, size, spurious);
  for (size_t at = 1; at < several.size() && !unrolling_.is_abandoned; ++at) {
    const Term old = touch(state, several[at], offset, size, spurious).old;
    if (old.exists() && result.old.exists())
      result = outcome(state, terms_.select(several[at].condition, old, result.old), spurious);
  }
  if (unrolling_.is_abandoned) return;
  state.thread_data().last_tested_builtin =
      instruction.op == Op::Test && instruction.access.barrier_use == BarrierUse::BuiltinStep;
  if (instruction.op == Op::Test) {
    if (result.is_answered) return;
    state.set(instruction.results[0], terms_.passes(instruction, result.old, state.value(instruction.tested_phase())));
    return state.set(instruction.results[1],
                     terms_.equal(terms_.extract(result.old, phase_word::kTag.from, phase_word::kTag.width),
                                  Term::constant(1, phase_word::kTag.width)));
  }
  if (slice_.needs_result(instruction) && instruction.op != Op::Store) state.set(instruction.results[0], result.old);
  if (only_reads(instruction.op)) return;
  const bool is_compared = instruction.op != Op::Store && result.old.exists() && result.written.exists();
  const Term changes = is_compared ? terms_.both(result.succeeds, !terms_.equal(result.old, result.written)) : kTrue;
  state.note_effect(terms_.both(state.guard(), changes));
  if (instruction.op != Op::CompareExchange) return;
  state.set(instruction.results[1], result.succeeds);
  state.note_chance(
      terms_.both(terms_.both(state.guard(), spurious), terms_.equal(result.old, state.value(instruction.expected()))));
}

bool AccessResolver::settle_concretely(SymbolicState& state) {
  const CompactInstruction& access = state.compact();
  const Term& pointer = state.held(access.first);
  const Term& offset = state.held(access.second);
  if (!pointer.is_constant() || !offset.is_constant() || state.guard() != kTrue || slice_.has_seq_cst_access())
    return false;
  Object* object = memory_.find(make_id<ObjectId>(pointer.addend));
  if (object == nullptr || object->contended != nullptr || object->is_freed || !object->size.is_constant())
    return false;
  const Instruction& whole = *access.whole;
  const unsigned size = access.width;
  if ((object->size.exists() && (size > object->size.addend || offset.addend > object->size.addend - size)) ||
      (offset.addend & (std::max<unsigned>(whole.access.alignment, size) - 1)) != 0)
    return false;
  Thread& thread = thread_of(state);
  const bool writes = access.op == Op::Store;
  const bool is_own = object->info.storage == Storage::Stack && object->info.owner != kNone<ThreadId>;
  const std::pair key(object->id, is_own ? thread.id : thread.block);
  if (auto& allowed = allowed_[index(whole.id)]; allowed != key) {
    if (object_fault(object->id, &object->info, whole, thread.grid(), thread.id) != Fault::None) return false;
    if (writes) object->dropped_writes.insert(whole.id);
    allowed = key;
    program_.reached[index(whole.id)] = true;
  }
  const auto first = static_cast<int64_t>(offset.addend);
  if (!is_own && object->info.storage != Storage::Constant) {
    const Space space = space_of(object->info.storage);
    if (!object->shadow.touch_cell(unrolling_.intervals, thread.clock, first, size, writes, only(space))) return false;
    thread.touched[static_cast<size_t>(space)] = kTrue;
  }
  ++program_.accesses;
  thread.last_tested_builtin = false;
  if (!writes) return true;
  object->contents.write(terms_, concrete_extent(first, size), kTrue, {});
  state.note_effect(kTrue);
  return true;
}

// What the current instruction does when it reads `old`, which exists if the slice needs it.
AccessResolver::Outcome AccessResolver::outcome(SymbolicState& state, Term old, Term spurious) {
  const Instruction& instruction = state.current();
  Outcome result{old, truth(!only_reads(instruction.op))};
  if (instruction.op == Op::CompareExchange) {
    result.succeeds = terms_.both(terms_.equal(old, state.value(instruction.expected())), !spurious);
  }
  if (only_reads(instruction.op) || !slice_.keeps_value(instruction)) return result;
  result.written = state.value(instruction.written());
  if (instruction.op == Op::Update) result.written = terms_.updated(instruction, old, result.written);
  return result;
}

// An acquiring read synchronises only if some write to its object releases. It is assumed that none does, until one
// is seen; Memory::conclude() checks that.
bool AccessResolver::may_synchronise(const Instruction& access, Object& object) {
  if (!slice_.may_synchronise(access)) return false;
  const bool is_seq_cst = access.access.order == Order::SeqCst || access.access.failure_order == Order::SeqCst;
  if (is_seq_cst || object.has_release || unrolling_.refinements.released.contains(object.id)) return true;
  object.has_read_assumed_no_sync = true;
  return false;
}

bool AccessResolver::needs_old_value(const Instruction& access) const {
  const bool combines = access.op == Op::Update && access.update != Update::Exchange && slice_.keeps_value(access);
  return access.op != Op::Store && (combines || slice_.needs_result(access));
}

AccessResolver::Outcome AccessResolver::touch(SymbolicState& state, const Target& target, Term offset, unsigned size,
                                              Term spurious) {
  const Instruction& instruction = state.current();
  Thread& thread = thread_of(state);
  Object& object = *target.object;
  const Term guard = target.condition == kTrue ? state.guard() : terms_.both(state.guard(), target.condition);
  const Extent extent = extent_of(terms_, object, offset, guard, size, instruction.access.alignment);
  if (!only_reads(instruction.op) && !slice_.keeps_value(instruction)) object.dropped_writes.insert(instruction.id);
  if (!only_reads(instruction.op) && is_atomic(instruction.access.order))
    object.has_release |= thread.has_release_fence || releases(instruction.access.order);
  if (object.is_freed) contend_with_free(thread, object);
  const bool is_private = object.info.storage == Storage::Constant ||
                          (object.info.storage == Storage::Stack && object.info.owner != kNone<ThreadId>);
  if (Term& touched = thread.touched[static_cast<size_t>(space_of(object.info.storage))];
      !is_private && touched != kTrue) {
    touched = terms_.either(touched, guard);
  }
  // The write needs no guard if this is the only path left of its thread: whatever the static order puts after it then
  // runs only if the thread got here.
  const bool is_certain = !only_reads(instruction.op) && thread.issuer().exited == kFalse && is_only_path(state);
  if (unrolling_.code.is_asynchronous) {
    if (needs_solver(state, object, guard)) return touch_contended(state, object, extent, guard, spurious);
    if (unrolling_.resolves_pipelines && is_step(instruction.access.barrier_use)) {
      if (target.condition == kTrue) return touch_barrier(state, object, extent);
      unrolling_.decline(instruction.site, "the address of this barrier is not known", thread.block);
      return {};
    }
    if (unrolling_.resolves_pipelines && !only_reads(instruction.op) &&
        (instruction.access.barrier_use == BarrierUse::Init || object.barriers.meets(extent.range)))
      phases_.overwrite(state, object, extent.range);
  }
  if (object.is_contended(extent.range)) return touch_contended(state, object, extent, guard, spurious);
  if (!is_private)
    check_shadow(state, object, extent,
                 is_certain && target.condition == kTrue && instruction.op != Op::CompareExchange);
  if (slice_.has_seq_cst_access() && !thread.is_agent()) mark_settled(state, guard);

  Term old;
  if (needs_old_value(instruction)) {
    old = object.contents.read(terms_, extent);
    if (!old.exists()) {
      memory_.refine_values(object);
      unrolling_.is_abandoned = true;
      return {};
    }
    old = terms_.under(guard, old);
    if (terms_[old].kind == TermNode::Kind::Initial) program_.inputs.emplace_back(old.node, thread.id);
  } else if (only_reads(instruction.op)) {
    return {};
  }
  const Outcome result = outcome(state, old, spurious);
  if (result.succeeds == kFalse) return result;
  object.contents.write(terms_, extent, terms_.both(is_certain ? target.condition : guard, result.succeeds),
                        result.written);
  return result;
}

AccessResolver::Outcome AccessResolver::touch_contended(SymbolicState& state, Object& object, const Extent& extent,
                                                        Term guard, Term spurious) {
  const Instruction& instruction = state.current();
  if (object.contended == nullptr || !object.contended->covers(extent.range))
    memory_.refine_contended(object, extent.range);
  object.shadow.note(unrolling_.intervals, thread_of(state).clock);
  const Outcome result =
      outcome(state, needs_old_value(instruction) ? builder_.variable(state, 8 * extent.size) : Term{}, spurious);
  const bool is_needed = instruction.op != Op::Store && slice_.needs_result(instruction);
  object.has_needed_node |= is_needed;
  object.has_dropped_node |= !only_reads(instruction.op) && !result.written.exists();

  Node& node = builder_.append(state, Node::Kind::Access, guard);
  node.object = object.id;
  node.space = space_of(object.info.storage);
  node.extent = extent;
  const Grid& grid = thread_of(state).grid();
  node.place = place_of_access(object.info, instruction.access, grid, state.place);
  if (!unrolling_.resolves_pipelines && needs_running_block(object.info, grid, state.place))
    node.visited = object.info.owner;
  if (instruction.op == Op::Test)
    node.passes = terms_.passes(instruction, result.old, state.value(instruction.tested_phase()));
  node.writes = terms_.both(guard, result.succeeds);
  node.loaded = result.old;
  node.stored = result.written;
  node.observed = is_needed || may_synchronise(instruction, object);
  if (program_.initial.try_emplace(object.id, object.contents.initial()).second)
    program_.variables[object.id] = object.info.variable;
  return result;
}

// Part of the reduction `footprints`; see CommutingKey for what equal keys promise.
CommutingKey AccessResolver::commuting_key(const SymbolicState& state, const Extent& extent, bool synchronises) {
  const Instruction& write = state.current();
  if (!is_atomic(write.access.order) || extent.alignment != extent.size ||
      !unrolling_.options.uses(Reduction::Footprints))
    return kNoKey;
  if (synchronises || (write.op != Op::Store && slice_.needs_result(write))) return kNoKey;
  const int kind = slice_.keeps_value(write) ? commuting_class(write) : -1;
  if (kind == 0) return kNoKey;
  const Scope scope = builder_.scope_of(state);
  const Place unit = unit_of(scope, state.place);
  return commuting_keys_
      .try_emplace({unit, scope, extent.size, kind}, make_id<CommutingKey>(commuting_keys_.size() + 1))
      .first->second;
}

void AccessResolver::check_shadow(SymbolicState& state, Object& object, const Extent& extent, bool is_certain) {
  const Instruction& instruction = state.current();
  const Thread& thread = thread_of(state);
  const bool writes = !only_reads(instruction.op);
  // An access that acquires would order the other space too, so it is settled only if that is ordered already.
  const Spaces own = only(space_of(object.info.storage));
  const bool synchronises = may_synchronise(instruction, object);
  const ShadowAccess touch{extent, writes, writes ? commuting_key(state, extent, synchronises) : kNoKey,
                           synchronises ? Spaces::All : own, instruction.access.is_non_coherent};
  if (touch.commuting_key != kNoKey) ++unrolling_.commuting_atomics;
  ThreadId rival = thread.block;
  if (object.clocked) {
    if (check_clocked(state, object, touch, is_certain)) return;
  } else {
    rival = object.shadow.touch(unrolling_.intervals, thread.clock, touch);
    if (rival == kNone<ThreadId>) return;
    if (unrolling_.resolves_pipelines) return memory_.refine_clocked(object);
  }
  memory_.refine_contended(object, extent.range);
  unrolling_.refinements.has_contended_atomic |= is_atomic(instruction.access.order);
  suspect(rival, thread.issuer().id, !is_atomic(instruction.access.order));
}

// For the reduction `probe`.
void AccessResolver::suspect(ThreadId one, ThreadId other, bool is_plain) {
  if (!unrolling_.refinements.suspects.empty() && (!is_plain || suspects_are_plain_)) return;
  unrolling_.refinements.suspects = {one, other};
  suspects_are_plain_ = is_plain;
  unrolling_.is_abandoned |= is_plain && unrolling_.refinements.stops_at_first_conflict;
}

// The thread uses an object that has been freed, or frees one that may be in use.
void AccessResolver::contend_with_free(const Thread& thread, Object& object) {
  memory_.refine_contended(object, ByteRange::everything());
  suspect(thread.issuer().id, thread.issuer().id, true);
}

// `scb` asks whether a thread has an event at another location between two others, and a settled seq_cst access is
// itself part of `psc`. A location with settled accesses has no contended ones, so neither needs an address.
void AccessResolver::mark_settled(SymbolicState& state, Term guard) {
  const Node& last = program_[thread_of(state).frontier[0]];
  const bool is_covered = last.kind != Node::Kind::Access && last.order() != Order::SeqCst &&
                          last.kind != Node::Kind::Bridge && terms_.implies(guard, last.guard);
  if (state.current().access.order == Order::SeqCst || !is_covered) builder_.append(state, Node::Kind::Settled, guard);
}

void AccessResolver::free(SymbolicState& state) {
  const Instruction& instruction = state.current();
  const Term at_start = terms_.equal(state.value(instruction.offset()), Term::constant(0, 64));
  const Term pointer = state.value(instruction.object());
  std::vector<Target> heap = targets(state, pointer);
  std::erase_if(heap, [&](const Target& target) {
    return target.object == nullptr ||
           free_fault(&target.object->info, instruction, thread_of(state).launch().grid) != Fault::None;
  });
  Term valid = terms_.equal(pointer, Term::constant(0, kObjectWidth));
  for (const Target& target : heap) valid = terms_.either(valid, target.condition);
  state.stop(!terms_.both(valid, at_start), Ending::Fault, instruction.site);
  if (state.guard() == kFalse) return;
  state.note_effect(state.guard());
  for (const auto& [condition, object] : heap) {
    if (object->contended != nullptr && object->contended->covers(ByteRange::everything())) {
      builder_.append(state, Node::Kind::Free, terms_.both(state.guard(), condition)).object = object->id;
    } else if (std::exchange(object->is_freed, true) ||
               !object->shadow.all_before(unrolling_.intervals, thread_of(state).clock)) {
      contend_with_free(thread_of(state), *object);
    }
  }
}

}  // namespace gpubmc::encoder
