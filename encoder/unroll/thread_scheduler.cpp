#include "encoder/unroll/thread_scheduler.hpp"
#include "core/execution/open_launch.hpp"

#include <algorithm>
#include <utility>

namespace gpubmc::encoder {
namespace {

constexpr int64_t kMaxSplitValues = 16;

}  // namespace

bool ThreadScheduler::run() {
  unrolling_.budget.progress().begin(Progress::Phase::Unrolling);
  add_launch({.grid = host_thread(code_, code_.entry), .start = builder_.add_node({})});
  while (!unrolling_.is_abandoned && make_runnable()) run_until_blocked();
  if (!unrolling_.is_abandoned) phases_.conclude();
  if (!unrolling_.is_abandoned) abandon_waiting_states();
  if (unrolling_.options.kinds != FindingKinds::all()) unrolling_.program.gets_through = gets_through();
  const bool was_refined = memory_.conclude();
  return !was_refined && !unrolling_.is_abandoned;
}

Term ThreadScheduler::gets_through() const {
  Term any = kFalse;
  Term each = kTrue;
  for (const LaunchState& launch : threads_.launches) {
    Term exits = kFalse;
    for (const Term exit : launch.exits) exits = terms_.either(exits, exit);
    any = terms_.either(any, exits);
    if (launch.grid.on_device) each = terms_.both(each, terms_.either(!launch.guard, exits));
  }
  return terms_.both(any, each);
}

// Unconditional barriers and joins come first, because only they extend the static order. The conditional ones are
// matched when nothing else can move, so that as many paths as possible have reached them.
bool ThreadScheduler::make_runnable() {
  using enum Matching;
  const auto matches_conditionally = [&](ThreadBlock& block) { return barriers_.match_in_block(block, Conditional); };
  return begin_block() || joins_.match(Unconditional) || barriers_.match_by_count(Unconditional) ||
         std::ranges::any_of(threads_.blocks, matches_conditionally) || barriers_.match_by_count(Conditional) ||
         joins_.match(Conditional);
}

// Nothing can release the states that still wait.
void ThreadScheduler::abandon_waiting_states() {
  while (!threads_.blocks.empty()) {
    for (Thread& thread : threads_.blocks.front().threads) {
      for (const StatePtr& state : thread.parked) wait_for_ever(*state, kTrue);
    }
    finish_block(threads_.blocks.front());
  }
}

void ThreadScheduler::add_launch(LaunchState launch) {
  launch.id = make_id<LaunchId>(threads_.launches.size());
  if (unrolling_.resolves_pipelines) launch.joined = unrolling_.order.add_fact();
  unrolling_.program.has_clusters |= launch.grid.cluster.volume() > 1;
  LaunchState& added = threads_.launches.emplace_back(std::move(launch));
  threads_.by_handle[added.grid.first] = &added;
  std::vector<ThreadId>& firsts = unrolling_.program.launches;
  firsts.insert(std::ranges::upper_bound(firsts, added.grid.first), added.grid.first);
  if (added.grid.on_device) unrolling_.budget.progress().total += added.grid.blocks.volume();
}

bool ThreadScheduler::begin_block() {
  if (next_launch_ == threads_.launches.size()) return false;
  LaunchState& launch = threads_.launches[next_launch_];
  const Grid& grid = launch.grid;
  const auto size = static_cast<uint32_t>(grid.threads.volume());
  const auto first = static_cast<uint32_t>(index(grid.first) + launch.blocks_begun * size);
  if (++launch.blocks_begun == grid.blocks.volume()) ++next_launch_;

  const uint32_t warp_size = code_.warp_size;
  ThreadBlock& block = threads_.blocks.emplace_back(
      ThreadBlock{.launch = &launch,
                  .threads = std::vector<Thread>(size),
                  .warp_intervals = std::vector<IntervalStart>((size + warp_size - 1) / warp_size),
                  .shared = std::vector<ObjectId>(code_.shared.size())});
  block.position = std::prev(threads_.blocks.end());
  const auto steps = static_cast<int64_t>(unrolling_.bounds[kStepBound]);
  for (uint32_t rank = 0; rank < size; ++rank) {
    Thread& thread = block.threads[rank];
    thread.id = make_id<ThreadId>(first + rank);
    thread.block = make_id<ThreadId>(first);
    thread.steps_left = steps;
    thread.home = &block;
    const uint32_t warp = rank - rank % warp_size;
    thread.clock = {launch.id,
                    first + rank,
                    first + warp,
                    std::min(warp_size, size - warp),
                    first,
                    size,
                    &block.warp_intervals[rank / warp_size],
                    &block.interval,
                    &launch.known};
    thread.frontier.fill(launch.start);
    threads_.runnable.push_back(
        std::make_unique<SymbolicState>(unrolling_, thread, grid.function, launch.arguments, launch.guard));
    threads_.runnable.back()->place = grid.place(thread.id, warp_size);
  }
  if (code_.is_asynchronous) enter_order(block);
  return true;
}

// Runs the blocks of the runnable states through their own unconditional barriers, as far as they get.
void ThreadScheduler::run_until_blocked() {
  std::vector<ThreadBlock*> touched;
  while (!unrolling_.is_abandoned && (!threads_.runnable.empty() || !touched.empty())) {
    unrolling_.budget.check();
    while (!unrolling_.is_abandoned && !threads_.runnable.empty()) {
      StatePtr state = std::move(threads_.runnable.front());
      threads_.runnable.pop_front();
      ThreadBlock* block = thread_of(*state).home;
      if (!std::exchange(block->has_run, true)) touched.push_back(block);
      run_state(std::move(state));
    }
    if (unrolling_.is_abandoned) return;
    ThreadBlock& block = *touched.back();
    if (barriers_.match_in_block(block, Matching::Unconditional)) continue;
    if (unrolling_.refinements.holds_paths_back && (barriers_.pass_together(block) || let_paths_run_ahead(block)))
      continue;
    block.has_run = false;
    touched.pop_back();
    if (std::ranges::all_of(block.threads, [](const Thread& thread) { return thread.live_states == 0; }))
      finish_block(block);
  }
}

// The held states leave their current paths at the barriers, and go on with the others.
bool ThreadScheduler::let_paths_run_ahead(ThreadBlock& block) {
  for (Thread& thread : block.threads) {
    for (StatePtr& state : std::exchange(thread.held, {})) {
      BarrierMatcher::park(state->fork(kTrue));
      state->restrict(kFalse);
      threads_.runnable.push_back(std::move(state));
    }
  }
  return !threads_.runnable.empty();
}

void ThreadScheduler::finish_block(ThreadBlock& block) {
  LaunchState& launch = *block.launch;
  const bool may_diverge = std::ranges::any_of(block.threads, &Thread::may_wait_for_ever);
  for (const Thread& thread : block.threads) {
    if (launch.exits.empty() || launch.exits.back() != thread.exited) launch.exits.push_back(thread.exited);
    if (launch.ends.empty() || launch.ends.back() != thread.frontier) launch.ends.push_back(thread.frontier);
    if (may_diverge && thread.exited != kFalse) {
      unrolling_.program.stops.push_back(
          {.ending = Ending::Exited, .guard = thread.exited, .thread = thread.id, .block = thread.block});
    }
    for (const ObjectId object : thread.stack) memory_.discard(object);
  }
  if (code_.is_asynchronous) leave_order(block);
  discard_shared(block);
  ++launch.blocks_finished;
  if (launch.grid.on_device) ++unrolling_.budget.progress().done;
  threads_.blocks.erase(block.position);
}

void ThreadScheduler::run_state(StatePtr state) {
  Thread& thread = thread_of(*state);
  while (const Instruction* instruction = state->next()) {
    if (code_.is_asynchronous) {
      note_exits(thread);
    } else if (state->compact().kind == CompactInstruction::Kind::PlainAccess && accesses_.settle_concretely(*state)) {
      state->advance();
      continue;
    }
    if (!unrolling_.program.reached[index(instruction->id)]) note_visit(*state, *instruction);
    if (thread.standing && must_go_alone(*state)) {
      go_alone(*state);
    } else if (instruction->op == Op::Barrier || instruction->op == Op::Join) {
      if (!split_on_steering(*state)) continue;
      // A join is usually complete by the time that it is looked at, so the other paths can wait with it.
      if (state->is_whole() || instruction->op == Op::Join) return BarrierMatcher::park(std::move(state));
      if (unrolling_.refinements.holds_paths_back && instruction->participants != Participants::Counted)
        return thread_of(*state).held.push_back(std::move(state));
      BarrierMatcher::park(state->fork(kTrue));
      state->restrict(kFalse);
    } else if (const bool is_done = perform(*state, *instruction); state->wait.is_asleep) {
      return thread.parked.push_back(std::move(state));
    } else if (is_done && state->guard() != kFalse) {
      state->advance();
    }
    if (unrolling_.is_abandoned) return;
  }
  if (code_.is_asynchronous) note_exits(thread);
  --state->thread_data().live_states;
}

void ThreadScheduler::note_visit(const SymbolicState& state, const Instruction& instruction) {
  constexpr size_t kMaxGuards = 2048;
  Program& program = unrolling_.program;
  const Term of_launch = thread_of(state).launch().guard;
  if (of_launch != kTrue && state.guard() != of_launch &&
      (is_access(instruction.op) || instruction.op == Op::Barrier)) {
    program.visits.resize(code_.instruction_count);
    std::vector<Term>& guards = program.visits[index(instruction.id)];
    if (guards.empty() || guards.back() != state.guard()) guards.push_back(state.guard());
    if (guards.size() <= kMaxGuards) return;
  }
  program.reached[index(instruction.id)] = true;
}

// Says whether the state is to step past the instruction.
bool ThreadScheduler::perform(SymbolicState& state, const Instruction& instruction) {
  const auto operand = [&](size_t at) { return state.value(instruction.operands[at]); };
  const Thread& thread = thread_of(state);
  if (instruction.access.scope == Scope::Ambient && is_atomic(instruction.access.order) && !split_on_scope(state))
    return false;
  switch (instruction.op) {
    case Op::Position:
      state.set(instruction.results[0],
                Term::constant(thread.launch().grid.position(thread.id, instruction.position, instruction.axis), 32));
      break;
    case Op::Address:
      accesses_.note_escape(operand(0));
      state.set(instruction.results[0], terms_.apply(Op::Address, 64, operand(0), operand(1)));
      break;
    case Op::Shared: accesses_.shared(state, instruction); break;
    case Op::InBlock:
    case Op::RankOf: accesses_.locate(state, instruction); break;
    case Op::ProxyFence: proxy_fence(state, instruction); break;
    case Op::Issue: issue(state, instruction); break;
    case Op::Commit: {
      Term& commits = state.commits[static_cast<size_t>(instruction.queue)];
      commits = commits.plus(1);
      state.note_effect(state.guard());
      break;
    }
    case Op::Await:
      if (!split_on_steering(state)) return false;
      if (agents_.await(state)) break;
      state.is_whole() ? void(state.wait.is_asleep = true) : go_alone(state);
      return false;
    case Op::Unknown: choose(state, instruction); break;
    case Op::Unspecified: leave_unspecified(state, instruction); break;
    case Op::SetScope: state.ambient_scope = Term::constant(static_cast<uint64_t>(instruction.access.scope), 8); break;
    case Op::SetBlock:
    case Op::SetDevice: return split_on_steering(state) && move_thread(state, instruction);
    case Op::Fence:
      thread_of(state).has_release_fence |= releases(instruction.access.order);
      if (instruction.access.order > Order::Relaxed) builder_.append(state, Node::Kind::Fence, state.guard());
      break;
    case Op::Allocate: accesses_.allocate(state, instruction); break;
    case Op::Free: accesses_.free(state); break;
    case Op::Call: call(state, instruction); return false;
    case Op::Spawn:
    case Op::Launch:
      if (!split_on_steering(state)) return false;
      start(state, instruction);
      break;
    default: accesses_.access(state, instruction);
  }
  return true;
}

// Says whether the steering operands are constants. If one is not, the path goes on as one new state for each of its
// values, and is refused if there are too many.
bool ThreadScheduler::split_on_steering(SymbolicState& state) {
  for (const Operand& operand : state.current().steering()) {
    const Term value = state.value(operand);
    if (value.is_constant()) continue;
    auto cases = terms_.cases(value);
    const Facts range = terms_.facts(value);
    const uint64_t spread = static_cast<uint64_t>(range.high) - static_cast<uint64_t>(range.low);
    if (cases.empty() && state.current().op == Op::Call) {
      for (const auto& [id, object] : memory_.escaped()) {
        if (object.info.storage == Storage::Function)
          cases.emplace_back(terms_.equal(value, Term::constant(index(id), value.width)), index(id));
      }
      cases.emplace_back(terms_.equal(value, Term::constant(0, value.width)), 0);
    } else if (cases.empty() && spread < kMaxSplitValues) {
      for (uint64_t step = 0; step <= spread; ++step) {
        const Term candidate = Term::constant(static_cast<uint64_t>(range.low) + step, value.width);
        cases.emplace_back(terms_.equal(value, candidate), candidate.addend);
      }
    }
    for (const auto& [condition, constant] : cases) {
      if (terms_.both(state.guard(), condition) == kFalse) continue;
      threads_.runnable.push_back(state.fork(condition));
      threads_.runnable.back()->set(operand, Term::constant(constant, value.width));
      state.restrict(!condition);
    }
    if (state.current().op == Op::Launch && &operand != state.current().operands.data()) {
      if (Stop* stop = state.stop(kTrue, Ending::Undecided, state.current().site)) stop->message = kOpenLaunch;
      return false;
    }
    state.refuse(kTrue, "a callee, thread or barrier that depends on an unknown or on another thread's write");
    return false;
  }
  return true;
}

// The same for the ambient scope.
bool ThreadScheduler::split_on_scope(SymbolicState& state) {
  const Term scope = terms_.under(state.guard(), state.ambient_scope);
  state.ambient_scope = scope;
  if (scope.is_constant()) return true;
  for (const Scope candidate : {Scope::Warp, Scope::Block, Scope::Device, Scope::System}) {
    const Term constant = Term::constant(static_cast<uint64_t>(candidate), scope.width);
    if (terms_.both(state.guard(), terms_.equal(scope, constant)) == kFalse) continue;
    threads_.runnable.push_back(state.fork(terms_.equal(scope, constant)));
    threads_.runnable.back()->ambient_scope = constant;
  }
  state.restrict(kFalse);
  return false;
}

void ThreadScheduler::call(SymbolicState& state, const Instruction& instruction) {
  if (!split_on_steering(state)) return;
  const FunctionId function = code_.function_at(state.value(instruction.operands[0]).addend);
  if (function == kNone<FunctionId>) {
    state.stop(kTrue, Ending::Fault, instruction.site);
  } else {
    state.call(function);
  }
}

void ThreadScheduler::choose(SymbolicState& state, const Instruction& unknown) {
  if (!unknown.is_indeterminate) state.note_chance(state.guard());
  if (!unrolling_.slice.needs_result(unknown)) return;
  const Term span = state.value(unknown.operands[1]);
  Term step = builder_.variable(state, span.width, span.is_constant() ? span.addend : UINT64_MAX);
  if (!span.is_constant()) step = terms_.select(terms_.apply(Op::Ule, step, span), step, span);
  const Term value = terms_.apply(Op::Add, state.value(unknown.operands[0]), step);
  builder_.add_choice(state, value);
  state.set(unknown.results[0], value);
}

void ThreadScheduler::leave_unspecified(SymbolicState& state, const Instruction& instruction) {
  Term value = state.value(instruction.operands[0]);
  const Term span = state.value(instruction.operands[1]);
  const Term is_specified = terms_.under(state.guard(), terms_.equal(span, Term::constant(0, span.width)));
  if (is_specified != kTrue) {
    std::vector<Term> keys;
    for (const Operand& key : std::span(instruction.operands).subspan(2)) keys.push_back(state.value(key));
    value = terms_.select(is_specified, value, terms_.unspecified(value.width, std::move(keys)));
    builder_.add_choice(state, value);
  }
  state.set(instruction.results[0], value);
}

// A Place is concrete and cannot be merged, so a path that changes it apart from the others becomes a state of its own.
bool ThreadScheduler::move_thread(SymbolicState& state, const Instruction& instruction) {
  if (!state.is_whole()) {
    threads_.runnable.push_back(state.fork(kTrue));
    state.restrict(kFalse);
    return false;
  }
  (instruction.op == Op::SetBlock ? state.place.block : state.place.device) =
      static_cast<uint32_t>(state.value(instruction.operands[0]).addend);
  state.note_effect(state.guard());
  return true;
}

void ThreadScheduler::start(SymbolicState& state, const Instruction& instruction) {
  Thread& thread = thread_of(state);
  const LaunchState& parent = thread.launch();
  LaunchState launch{.guard = state.guard(), .known = parent.known};
  std::vector<uint64_t> shape;
  for (const Operand& operand : instruction.steering()) shape.push_back(state.value(operand).addend);
  for (const Operand& operand : instruction.arguments()) launch.arguments.push_back(state.value(operand));
  if (code_.function_at(shape[0]) == kNone<FunctionId>)
    return state.refuse(kTrue, "starting a thread on something that is not a function");
  // The values that split_on_steering() tries include some that no execution has.
  const auto is_absurd = [](uint64_t extent) { return extent == 0 || extent > INT32_MAX; };
  if (instruction.op == Op::Launch && state.guard() != kTrue &&
      std::ranges::any_of(std::span(shape).subspan(1, 6), is_absurd))
    return state.refuse(kTrue, "a launch with a size of 0 or below");
  launch.grid = requested_grid(code_, instruction, shape);
  launch.grid.first = unrolling_.registry.first_thread({thread.id, state.instance()}, launch.grid.size());
  if (const auto other = threads_.by_handle.find(launch.grid.first); other != threads_.by_handle.end()) {
    const Grid& started = other->second->grid;
    if (started.blocks.extent == launch.grid.blocks.extent && started.threads.extent == launch.grid.threads.extent)
      return state.refuse(kTrue, "starting a thread after a barrier that only some paths reach");
    // Two shapes of an open launch have as many threads, and so one handle.
    if (Stop* stop = state.stop(kTrue, Ending::Undecided, instruction.site)) stop->message = kOpenLaunch;
    return;
  }
  if (!parent.grid.on_device) {
    launch.known.resize(std::max<size_t>(launch.known.size(), index(parent.id) + 1));
    launch.known[index(parent.id)] = unrolling_.intervals.tick();
  }
  if (std::optional<Standing>& standing = thread.standing) {
    launch.knows = standing->knows;
    launch.knows.raise(standing->now.component, standing->now.time, Spaces::All, true);
    launch.knows.fence(standing->now.component, standing->now.time++, Spaces::All);
  }
  builder_.append(state, Node::Kind::SyncPoint, state.guard()).fences = Spaces::All;
  launch.start = thread.frontier[0];
  state.note_effect(state.guard());
  state.set(instruction.results[0], Term::constant(index(launch.grid.first), 64));
  add_launch(std::move(launch));
}

}  // namespace gpubmc::encoder
