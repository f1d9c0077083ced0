#include "solver/dpor/steps.hpp"

#include <algorithm>
#include <utility>

#include "core/model/proxies.hpp"
#include "core/support/invariant.hpp"

namespace gpubmc::dpor {
namespace {

constexpr size_t kSnapshotBytes = size_t{8} << 20;
constexpr int64_t kFuelPerPoll = 1 << 16;
constexpr int64_t kFuelPerUnitOfLength = 64;
// A loop that polls plain memory is nearly always a counted one, so it may go much further than one that polls atomics.
constexpr uint32_t kLengthPerPlainIteration = 64;

void end(Step& step, Ending ending, Cut cut = Cut::Iterations) {
  step.kind = Kind::End;
  step.ending = ending;
  step.cut = cut;
}

Kind kind_of(Op op) {
  switch (op) {
    case Op::Store: return Kind::Write;
    case Op::Fence: return Kind::Fence;
    case Op::Barrier: return Kind::Arrive;
    case Op::Spawn:
    case Op::Launch: return Kind::Spawn;
    case Op::Join: return Kind::Join;
    case Op::Issue: return Kind::Issue;
    case Op::Await: return Kind::Await;
    case Op::ProxyFence: return Kind::ProxyFence;
    case Op::Allocate: return Kind::Allocate;
    case Op::Free: return Kind::Free;
    case Op::Unknown:
    case Op::Unspecified: return Kind::Choose;
    default: return Kind::Read;
  }
}

// The wait with which an agent that follows others begins.
const Instruction& first_wait(AgentKind kind) {
  static const auto waits = [] {
    std::array<Instruction, kAgentTraits.size()> all;
    for (size_t at = 0; at < all.size(); ++at)
      all[at] = {.op = Op::Await, .queue = kAgentTraits[at].follows, .awaited = kAgentTraits[at].followed};
    return all;
  }();
  return waits[static_cast<size_t>(kind)];
}

}  // namespace

Steps::Steps(const Setup& setup) : setup_(&setup), capacity_(setup.tuning.cached_steps) {
  spawns_[kNone<StepId>] = {host_thread(setup.code, setup.code.entry), {}, {kNone<StepId>}};
}

Steps::Runner Steps::begin(StepId spawn, ThreadId thread) const {
  const SpawnedThreads& spawned = spawns_.at(spawn);
  return {Interpreter(setup_->code, spawned.grid, thread, spawned.arguments), kNone<StepId>, spawn,
          traits(spawned.grid.origin.kind).follows != Queue::None};
}

StepId Steps::first(StepId spawn, ThreadId thread) {
  SpawnedThreads& spawned = spawns_.at(spawn);
  StepId& known = spawned.firsts[index(thread) - index(spawned.grid.first)];
  if (known == kNone<StepId>) {
    Runner& runner = runners_.insert_or_assign(thread, begin(spawn, thread)).first->second;
    known = add(runner, {.thread = thread, .parent = spawn});
  }
  return known;
}

StepId Steps::discover(StepId step, const StepResult& result) {
  Runner& runner = runner_at(step);
  resume(runner, result);
  const Step& parent = (*this)[step];
  const StepId added = add(
      runner,
      {.thread = parent.thread, .result = result, .parent = step, .sibling = parent.child, .depth = parent.depth + 1});
  steps_[index(step)].child = added;
  return added;
}

// Runs the thread again from the nearest snapshot above the step, or else from its start, unless it is there already.
Steps::Runner& Steps::runner_at(StepId step) {
  const ThreadId thread = (*this)[step].thread;
  if (const auto live = runners_.find(thread); live != runners_.end() && live->second.at == step) return live->second;
  std::vector<StepId> path;
  StepId from = step;
  for (; !snapshots_.contains(from) && (*this)[from].depth > 0; from = (*this)[from].parent) path.push_back(from);
  const auto snapshot = snapshots_.find(from);
  Runner runner = snapshot != snapshots_.end() ? snapshot->second : begin((*this)[from].parent, thread);
  if (snapshot == snapshots_.end()) run(runner, thread);
  runner.at = from;
  std::ranges::reverse(path);
  for (const StepId next : path) {
    resume(runner, (*this)[next].result);
    run(runner, thread);
    runner.at = next;
  }
  if (snapshots_.size() * setup_->interpreter_bytes > kSnapshotBytes) snapshots_.clear();
  snapshots_.try_emplace(step, runner);
  return runners_.insert_or_assign(thread, std::move(runner)).first->second;
}

void Steps::resume(Runner& runner, const StepResult& result) const {
  if (std::exchange(runner.is_following, false)) return;
  const Step& step = (*this)[runner.at];
  Value value{result.bits, result.guessed};
  if (step.kind == Kind::Spawn) value = {step.handle()};
  if (step.kind == Kind::Allocate) value = {step.allocated_object()};
  runner.interpreter.resume(value, result.succeeded);
}

ObjectId Steps::shared_object(ThreadId block, uint32_t slot) {
  const ObjectId object = setup_->registry->shared_object(block, slot);
  shared_.try_emplace(object, block, slot);
  return object;
}

// None if it is no shared variable. Of one of another launch only the owner is right, which makes any access fault.
std::optional<ObjectInfo> Steps::shared_info(ObjectId object, const Runner& runner) const {
  const auto shared = shared_.find(object);
  if (shared == shared_.end()) return std::nullopt;
  const auto [block, slot] = shared->second;
  const SpawnedThreads& spawned = spawns_.at(runner.spawn);
  const Grid& launch = spawned.grid.is_agent() ? grid(spawned.launch) : spawned.grid;
  if (launch.contains(block)) return shared_object_info(setup_->code, slot, launch, block);
  return ObjectInfo{.storage = Storage::Shared, .owner = block};
}

// Op::InBlock and Op::RankOf.
void Steps::query_cluster(Runner& runner, ThreadId thread, Op op) {
  const Grid& own = grid(runner.spawn);
  const std::optional<ObjectInfo> info = shared_info(make_id<ObjectId>(runner.interpreter.operand(0).bits), runner);
  const uint32_t found = rank_of(info ? &*info : nullptr, own, thread);
  if (op == Op::RankOf) return runner.interpreter.resume({found});
  const auto rank = static_cast<uint32_t>(runner.interpreter.operand(1).bits);
  if (!info || found == 0 || rank >= own.cluster.volume()) return runner.interpreter.resume({0});
  runner.interpreter.resume({index(shared_object(own.block_in_cluster(thread, rank), info->slot))});
}

// Performs an action that needs no event: naming shared memory, freeing null, or an unknown that takes its lowest
// value.
bool Steps::perform_locally(Runner& runner, ThreadId thread, const Action& action) {
  Interpreter& interpreter = runner.interpreter;
  const Instruction& instruction = *action.instruction;
  if (instruction.op == Op::Shared) {
    interpreter.resume({index(shared_object(grid(runner.spawn).first_in_block(thread), instruction.slot))});
    return true;
  }
  if (instruction.op == Op::InBlock || instruction.op == Op::RankOf) {
    query_cluster(runner, thread, instruction.op);
    return true;
  }
  if (instruction.op == Op::Free && interpreter.read(instruction.object()).bits == 0 &&
      interpreter.read(instruction.offset()).bits == 0) {
    interpreter.resume();
    return true;
  }
  if (kind_of(instruction.op) != Kind::Choose) return false;
  const Value low = interpreter.operand(0);
  const Value span = interpreter.operand(1);
  const bool is_choice = span.bits > 0 && is_narrow(span.bits);
  if (setup_->pass.guess != 0 || (is_choice && setup_->pass.enumerates)) return false;
  guessed_narrow_ = guessed_narrow_ || is_choice;
  interpreter.resume({low.bits, span.bits > 0 || low.guessed || span.guessed});
  return true;
}

Action Steps::run(Runner& runner, ThreadId thread) {
  if (runner.is_following) {
    const SpawnedThreads& agent = spawns_.at(runner.spawn);
    return {.kind = Action::Kind::Instruction, .instruction = &first_wait(agent.grid.origin.kind), .site = agent.site};
  }
  for (int64_t left = setup_->pass.length * kFuelPerUnitOfLength; left > 0; left -= kFuelPerPoll) {
    for (int64_t fuel = kFuelPerPoll; fuel > 0;) {
      const Action action = runner.interpreter.run(fuel);
      if (action.kind == Action::Kind::OutOfFuel) break;
      if (action.kind != Action::Kind::Instruction || !perform_locally(runner, thread, action)) return action;
    }
    setup_->budget->check();
  }
  return {.kind = Action::Kind::OutOfFuel};
}

StepId Steps::add(Runner& runner, Step step) {
  const Action action = run(runner, step.thread);
  const StepId id = free_.empty() ? make_id<StepId>(steps_.size()) : free_.back();
  step.instruction = action.instruction;
  step.stop = action.stop;
  step.instance = action.instance;
  step.site = action.site;
  step.place = runner.interpreter.place();
  if (setup_->code.is_asynchronous) step.role.agent = grid(runner.spawn).origin.kind;
  switch (action.kind) {
    case Action::Kind::Instruction: describe(step, runner, id); break;
    case Action::Kind::Idle:
      end(step, Ending::Spinning);
      step.operands[0] = action.idle_accesses;
      step.idle_by_chance = action.idle_by_chance;
      step.waits_for_members = action.waits_for_members;
      break;
    case Action::Kind::Stop: end(step, ending_of(action.stop->kind)); break;
    case Action::Kind::BadCall: end(step, Ending::Fault); break;
    case Action::Kind::Bound: end(step, Ending::Bound, Cut::Depth); break;
    case Action::Kind::Iteration: invariant_broken("only replay is told of iterations");
    case Action::Kind::OutOfFuel: end(step, Ending::Bound, Cut::Length); break;
  }
  if (step.kind != Kind::End || action.kind == Action::Kind::OutOfFuel) bound(step, runner.interpreter);
  if (!first_guess_) first_guess_ = runner.interpreter.first_guess();
  runner.at = id;
  if (step.kind == Kind::End) runners_.erase(step.thread);
  if (free_.empty()) {
    steps_.push_back(step);
  } else {
    free_.pop_back();
    steps_[index(id)] = step;
  }
  return id;
}

// Turns the step into an end if the thread is too long, or if it is a read in an open loop that has passed its bound.
// The site becomes that of the loop with the most iterations, for the message.
void Steps::bound(Step& step, const Interpreter& interpreter) const {
  const Pass& pass = setup_->pass;
  const bool too_long = step.kind == Kind::End || step.depth >= pass.length;
  if (!too_long && step.kind != Kind::Read) return;
  const bool polls = !too_long && (is_atomic(step.instruction->access.order) || step.instruction->access.is_volatile);
  const uint32_t limit = polls ? pass.bound : pass.length / kLengthPerPlainIteration;
  uint32_t most = 0;
  for (size_t depth = 0; depth < interpreter.loop_depth(); ++depth) {
    const auto [loop, repeats] = interpreter.loop_at(depth);
    if (too_long ? repeats < most : repeats <= limit || !setup_->is_open[index(loop)]) continue;
    most = repeats;
    step.site = setup_->code[loop].site;
  }
  if (too_long || most > 0) end(step, Ending::Bound, polls ? Cut::Iterations : Cut::Length);
}

void Steps::describe(Step& step, const Runner& runner, StepId id) {
  const Interpreter& interpreter = runner.interpreter;
  const Instruction& instruction = *step.instruction;
  step.kind = kind_of(instruction.op);
  // The wait with which an agent starts is no instruction of the code.
  if (!runner.is_following) reached_[index(instruction.id)] = true;
  if (step.kind == Kind::Spawn || step.kind == Kind::Issue) return describe_spawn(step, runner, id);
  step.scope = setup_->options.effective(interpreter.scope_of(instruction));
  const size_t skipped = is_access(instruction.op) ? instruction.steering().size() : 0;
  for (size_t at = skipped; at < instruction.operands.size(); ++at) {
    const Value operand = interpreter.operand(at);
    // Only the keys of an unspecified result can be more.
    if (at - skipped < step.operands.size()) step.operands[at - skipped] = operand.bits;
    step.is_guessed = step.is_guessed || operand.guessed;
  }
  if (step.kind == Kind::Allocate) step.operands[1] = index(setup_->registry->allocation(step.moment()));
  if (step.kind == Kind::Await) {
    step.operands[1] = runner.is_following ? spawns_.at(runner.spawn).commits : interpreter.commits(instruction.queue);
    step.waits_for_members = instruction.queue == Queue::Products;
  }
  if (is_access(instruction.op)) describe_access(step, runner);
}

void Steps::describe_access(Step& step, const Runner& runner) {
  const Instruction& access = *step.instruction;
  const auto object = make_id<ObjectId>(runner.interpreter.read(access.object()).bits);
  const auto offset = static_cast<int64_t>(runner.interpreter.read(access.offset()).bits);
  const unsigned size = access.access_size();
  const Grid& own_grid = grid(runner.spawn);
  const std::optional<ObjectInfo> info = index(object) < setup_->code.objects.size()
                                             ? static_object_info(setup_->code.objects[index(object)])
                                             : shared_info(object, runner);
  step.in_allocation = !info;
  if (info && (object_fault(object, &*info, access, own_grid, step.thread) != Fault::None ||
               offset_fault(*info, offset, size, access.access.alignment) != Fault::None)) {
    return end(step, Ending::Fault);
  }
  step.location = locations_.intern(object, offset, size, info ? space_of(info->storage) : Space::Global);
  step.role.barrier_use = access.access.barrier_use;
  if (step.role.is_agent()) {
    step.role.by_any_lane = access.access.by_any_lane;
    step.role.is_plain_of_agent = !is_atomic(access.access.order);
    locations_.note_agent(step.location);
  }
  if (info && info->storage == Storage::Shared) {
    step.role.is_shared_step = is_shared_step(access.access.barrier_use, Space::Shared);
    step.role.needs_running_block = needs_running_block(*info, own_grid, step.place);
    step.operands[4] = index(info->owner);
    step.place = place_of_access(*info, access.access, own_grid, step.place);
  }
  if (is_atomic(access.access.order)) locations_.note_atomic(step.location, step.scope, step.place);
}

void Steps::describe_spawn(Step& step, const Runner& runner, StepId id) {
  const Interpreter& interpreter = runner.interpreter;
  SpawnedThreads spawned{.arguments = interpreter.arguments()};
  try {
    spawned.grid = interpreter.requested_grid();
  } catch (const InputError&) {
    // An invalid launch is the input's fault only if no guessed value led to it. Otherwise drop this execution.
    if (!interpreter.first_guess()) throw;
    return end(step, Ending::Assume);
  }
  spawned.grid.first = setup_->registry->first_thread(step.moment(), spawned.grid.size());
  spawned.firsts.assign(spawned.grid.size(), kNone<StepId>);
  step.operands[0] = index(spawned.grid.first);
  if (step.kind == Kind::Issue) {
    const AgentTraits& agent = traits(step.instruction->agent);
    step.operands[1] = interpreter.commits(agent.queue);
    spawned.launch = runner.spawn;
    spawned.site = step.site;
    spawned.commits = interpreter.commits(agent.follows);
  }
  spawns_[id] = std::move(spawned);
}

bool Steps::is_zeroed_shared(ObjectId object) const {
  const auto shared = shared_.find(object);
  return shared != shared_.end() && setup_->code.shared[shared->second.second].zeroed;
}

void Steps::keep_only(const std::vector<StepId>& used) {
  std::vector<bool> kept(steps_.size());
  for (const StepId id : used) kept[index(id)] = true;
  const auto is_dropped = [&](StepId id) { return id != kNone<StepId> && !kept[index(id)]; };
  std::erase_if(spawns_, [&](const auto& entry) { return is_dropped(entry.first); });
  std::erase_if(snapshots_, [&](const auto& entry) { return is_dropped(entry.first); });
  std::erase_if(runners_, [&](const auto& entry) { return is_dropped(entry.second.at); });
  for (auto& [spawn, spawned] : spawns_) std::ranges::replace_if(spawned.firsts, is_dropped, kNone<StepId>);
  free_.clear();
  for (Step& step : steps_) step.child = kNone<StepId>;
  for (size_t at = steps_.size(); at-- > 0;) {
    Step& step = steps_[at];
    const auto id = make_id<StepId>(at);
    if (!kept[at]) free_.push_back(id);
    if (!kept[at] || step.depth == 0) continue;
    invariant(kept[index(step.parent)], "the parent of a step in use is in use");
    step.sibling = std::exchange(steps_[index(step.parent)].child, id);
  }
  capacity_ = std::max(setup_->tuning.cached_steps, 2 * (steps_.size() - free_.size()));
}

size_t Steps::bytes() const {
  return steps_.size() * sizeof(Step) + spawns_.size() * sizeof(SpawnedThreads) + locations_.bytes() +
         (runners_.size() + snapshots_.size()) * setup_->interpreter_bytes;
}

}  // namespace gpubmc::dpor
