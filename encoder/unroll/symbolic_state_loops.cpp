// Loops: which iterations count against a bound, and when a path spins.
#include <algorithm>

#include "encoder/unroll/symbolic_state.hpp"

namespace gpubmc::encoder {

// `instance` names the point for replay; see Interpreter::stop_at.
void SymbolicState::stop_at_bound(Term condition, BoundId bound, SiteId site, Instance instance) {
  Stop* cut = stop(condition, Ending::Bound, site);
  if (cut == nullptr) return;
  cut->bound = bound;
  cut->instance = instance;
}

void SymbolicState::spend_steps(SiteId site, Instance instance) {
  if (thread_->steps_left < 0) stop_at_bound(kTrue, kStepBound, site, instance);
  if (++thread_->iterations % kIterationsPerPoll == 0) unrolling_->budget.check();
}

void SymbolicState::note_effect(Term guard) {
  for (Frame& frame : frames_) {
    for (Iteration& iteration : frame.loops) {
      if (!iteration.state.empty()) iteration.effect = unrolling_->terms.either(iteration.effect, guard);
    }
  }
}

void SymbolicState::note_chance(Term guard) {
  for (Frame& frame : frames_) {
    for (Iteration& iteration : frame.loops) {
      if (!iteration.state.empty()) iteration.chance = unrolling_->terms.either(iteration.chance, guard);
    }
  }
}

void SymbolicState::note_exit_test(CodeBlockId target, bool is_taken) {
  Frame& frame = frames_.back();
  for (auto iteration = frame.loops.rbegin(); iteration != frame.loops.rend(); ++iteration) {
    if (unrolling_->code[iteration->loop].contains(target) || (*frame.function)[target].only_stops()) return;
    (is_taken ? iteration->took_exit : iteration->passed_concrete_test) = true;
  }
}

// An iteration counts when it was open whether another would follow, unless a concrete test limits the loop as well.
bool SymbolicState::iteration_is_free(const Iteration& iteration) const {
  if (!iteration.took_exit) return unrolling_->code[iteration.loop].has_exit;
  return iteration.passed_concrete_test && iteration.excused < unrolling_->bounds.free_iterations(iteration.loop);
}

// A loop that cannot spin is cut at its exit test, so that a bound of N is N runs of a `for` loop's body.
bool SymbolicState::cut_at_exit_test(Term condition, CodeBlockId target, CodeBlockId other) {
  const Frame& frame = frames_.back();
  if (frame.loops.empty()) return false;
  const Iteration& iteration = frame.loops.back();
  const Loop& loop = unrolling_->code[iteration.loop];
  const BoundId bound = Bounds::of(iteration.loop);
  const bool is_exit_test = loop.contains(target) && !loop.contains(other) && !(*frame.function)[other].only_stops();
  if (!is_exit_test || loop.can_idle || iteration_is_free(iteration) || iteration.counted < unrolling_->bounds[bound]) {
    return false;
  }
  stop_at_bound(condition, bound, loop.site, branch_instance(context(), frame.block));
  return true;
}

void SymbolicState::begin(Iteration& iteration) {
  iteration.took_exit = iteration.passed_concrete_test = false;
  const Loop& loop = unrolling_->code[iteration.loop];
  if (!loop.can_idle) return;
  iteration.state.clear();
  for (const Reg reg : loop.state) iteration.state.push_back(frames_.back().registers[index(reg)]);
  iteration.state.push_back(ambient_scope);
  iteration.effect = iteration.chance = kFalse;
  iteration.first_node = make_id<NodeId>(unrolling_->program.nodes.size());
}

void SymbolicState::stop_if_idle(Iteration& iteration) {
  Terms& terms = unrolling_->terms;
  const Loop& loop = unrolling_->code[iteration.loop];
  Term idle = terms.under(guard_, !iteration.effect);
  for (size_t at = 0; at < iteration.state.size() && idle != kFalse; ++at) {
    Term before = terms.under(guard_, iteration.state[at]);
    Term now =
        terms.under(guard_, at < loop.state.size() ? frames_.back().registers[index(loop.state[at])] : ambient_scope);
    before.width = now.width = std::max(before.width, now.width);
    idle = terms.both(idle, terms.equal(before, now));
  }
  const Term spins = loop.needs_two_idle_iterations ? terms.both(iteration.last_was_idle, idle) : idle;
  iteration.last_was_idle = idle;
  if (Stop* spin = stop(spins, Ending::Spinning, loop.site)) {
    spin->first_node = iteration.first_node;
    spin->end_node = make_id<NodeId>(unrolling_->program.nodes.size());
    spin->by_chance = iteration.chance;
    spin->waits_for_members = thread_->last_tested_builtin && spin->first_node != spin->end_node;
  }
}

// The current path has taken a back edge of the innermost loop.
void SymbolicState::repeat() {
  Iteration& iteration = frames_.back().loops.back();
  const Loop& loop = unrolling_->code[iteration.loop];
  const Instance next = next_iteration(iteration.context);
  if (loop.can_idle) stop_if_idle(iteration);
  // Where only the solver can tell if the loop spins, a concrete exit test is no reason to go on for ever.
  if (iteration_is_free(iteration) && iteration.last_was_idle.is_constant()) {
    iteration.excused += iteration.took_exit ? 1 : 0;
  } else {
    const BoundId bound = Bounds::of(iteration.loop);
    // A loop that spins only at its second idle iteration may follow each counted one with an idle one.
    const uint64_t limit =
        loop.needs_two_idle_iterations ? 2 * unrolling_->bounds[bound] + 1 : unrolling_->bounds[bound];
    if (++iteration.counted > limit) stop_at_bound(kTrue, bound, loop.site, next);
  }
  spend_steps(loop.site, next);
  if (guard_ == kFalse) return;
  iteration.context = next;
  go_to(loop.header);
  begin(iteration);
}

}  // namespace gpubmc::encoder
