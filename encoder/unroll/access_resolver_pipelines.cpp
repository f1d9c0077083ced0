// What agents, split barriers and clusters add to an access.
#include "encoder/unroll/access_resolver.hpp"

namespace gpubmc::encoder {
namespace {

Stamp stamp_of(const Standing& standing, const Instruction& access) {
  if (access.access.by_any_lane && !standing.lanes.empty()) return standing.by_any_lane;
  return access.op == Op::Load && standing.reads.time != 0 ? standing.reads : standing.now;
}

}  // namespace

// Whether the access must be a node even if no other conflicts with it.
bool AccessResolver::needs_solver(SymbolicState& state, Object& object, Term guard) {
  const Instruction& access = state.current();
  const Thread& thread = thread_of(state);
  const bool is_visit = needs_running_block(object.info, thread.grid(), state.place);
  if (!unrolling_.resolves_pipelines) return is_visit || access.access.barrier_use != BarrierUse::None;
  if (is_visit &&
      !threads_.lifetimes[object.info.owner].visit(*thread.standing, stamp_of(*thread.standing, access), guard))
    unrolling_.decline(access.site, "the block whose shared memory this touches may not be running", thread.block);
  return false;
}

bool AccessResolver::check_clocked(SymbolicState& state, Object& object, const ShadowAccess& touch, bool is_certain) {
  const Instruction& access = state.current();
  const Thread& thread = thread_of(state);
  const Standing& standing = *thread.standing;
  if (object.info.storage == Storage::Heap) object.shadow.note(unrolling_.intervals, thread.clock);
  const Accessor accessor{path_of(thread.grid().origin.kind, access.access.barrier_use), touch.writes,
                          state.place.block, space_of(object.info.storage)};
  const OrderedAccess order{standing,
                            accessor,
                            space_of(object.info.storage),
                            access.access.by_any_lane && !standing.lanes.empty(),
                            touch.spaces == Spaces::All,
                            access.op == Op::Update};
  return object.clocked->touch(unrolling_.order, {touch.extent, order, stamp_of(standing, access), touch.commuting_key,
                                                  is_certain, touch.is_non_coherent});
}

AccessResolver::Outcome AccessResolver::touch_barrier(SymbolicState& state, Object& object, const Extent& extent) {
  const Instruction& step = state.current();
  const auto decline = [&](std::string_view why) {
    unrolling_.decline(step.site, why, thread_of(state).block);
    return Outcome{};
  };
  if (!object.clocked) {
    memory_.refine_clocked(object);
    unrolling_.is_abandoned = true;
    return {};
  }
  if (!extent.offset.is_constant()) return decline("the address of this barrier is not known");
  const Spaces own = only(space_of(object.info.storage));
  if (object.is_contended(extent.range) || !check_clocked(state, object, {extent, true, kStepKey, own}, false))
    return decline("this barrier is used beside another access to its word");
  Term word = object.contents.read(terms_, extent);
  if (word.exists()) word = terms_.under(state.guard(), word);
  if (!word.exists() || !word.is_constant()) return decline("this barrier may not be initialised");
  const auto offset = static_cast<int64_t>(extent.offset.addend);
  if (step.op == Op::Test) {
    phases_.test(state, object, offset, word.addend);
    return {.is_answered = true};
  }
  phases_.step(state, object, offset, word.addend);
  const Term written = terms_.updated(step, word, state.value(step.written()));
  object.contents.write(terms_, extent, kTrue, written);
  return {word, kTrue, written};
}

}  // namespace gpubmc::encoder
