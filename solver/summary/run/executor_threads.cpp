// Threads and grids: their starts and their joins.
#include "solver/summary/run/executor.hpp"
#include "solver/summary/run/restorer.hpp"

namespace gpubmc::summary {
namespace {

// Stands for every thread of every grid. No other has it.
constexpr auto kAnyThread = make_id<ThreadId>(UINT32_MAX - 4096);
constexpr uint64_t kMaxBlockSize = 4096;
constexpr uint64_t kMaxClusterSize = 16;

}  // namespace

Form Executor::position(const Instruction& instruction) {
  const Launch* launch = task_->launch;
  if (instruction.position == Position::GridNumber) return words_.opaque(index(task_->id), Range{0, UINT32_MAX}, 0);
  if (launch != nullptr && instruction.position == Position::ThreadIndex) return launch->thread_index[instruction.axis];
  if (launch != nullptr && instruction.position == Position::BlockIndex) return launch->block_index[instruction.axis];
  if (launch != nullptr && instruction.position == Position::GridSize) return launch->blocks[instruction.axis];
  return {task_->grid.position(task_->id, instruction.position, instruction.axis)};
}

Step Executor::step(const Instruction& instruction) { return {&instruction, nest_, ++positions_, guard_}; }

// Handles differ in their ranges, which is all that a program can see of them.
Form Executor::handle_of(Clock ended) {
  ended_.push_back(std::move(ended));
  const Int number = std::ssize(ended_);
  return algebra_.leaf(Atom::Kind::Handle, ended_.size() - 1, {2 * number, 2 * number + 1}, {}, kApproximate);
}

// Null unless it is one handle.
const Clock* Executor::clock_of(Form handle) const {
  const Atom* atom = algebra_.as_atom(handle);
  return atom != nullptr && atom->kind == Atom::Kind::Handle ? &ended_[atom->name] : nullptr;
}

// Gives what is known once it has exited.
Clock Executor::run_thread(ThreadId id, FunctionId function, std::span<const Form> arguments, Clock knows) {
  if (depth_ > kMaxCallDepth / 10) throw Declined("threads start each other too deeply");
  Task task{.id = id, .grid = host_thread(code_, function), .guard = guard_, .attempts = attempts_};
  task.grid.first = id;
  const Restorer running(task_, &task);
  const Restorer guard(guard_, guard_);
  const Restorer clock(knows_, std::move(knows));
  const Restorer depth(depth_, depth_ + 1);
  Waiting returned = run_function(function, arguments, Instance{});
  if (returned.guard == kNever) returned.knows = task.at_exits.value_or(Clock{});
  if (task.at_exits) meet(returned.knows, *task.at_exits);
  Clock ended = order_.publish(task.turn, std::move(returned.knows));
  order_.end(task.turn);
  return ended;
}

void Executor::spawn(Frame& frame, const Instruction& instruction) {
  const FunctionId function = code_.function_at(constant(frame, instruction.operands[0]).value_or(0));
  if (task_->launch != nullptr || function == kNone<FunctionId>)
    return give_up(instruction.site, "what this starts is not known");
  require_tasks_allowed();
  const ThreadId id = registry_.first_thread({task_->id, instance_of(frame.context, instruction.id)}, 1);
  frame.registers[instruction.results[0].bits] =
      handle_of(run_thread(id, function, passed(frame, instruction.arguments(), code_[function].parameters),
                           order_.publish(task_->turn, knows_)));
}

void Executor::join_task(Frame& frame, const Instruction& instruction) {
  if (task_->launch != nullptr) return give_up(instruction.site, "a kernel waits for another");
  require_tasks_allowed();
  std::optional<Clock> learnt;
  std::vector<std::pair<Condition, Form>> open{{guard_, value(frame, instruction.operands[0])}};
  while (!open.empty()) {
    const auto [guard, choice] = open.back();
    open.pop_back();
    if (guard == kNever) continue;
    const Form handle = algebra_.under(guard, choice);
    const Atom* atom = handle.is_constant() ? nullptr : &algebra_[algebra_.summands(handle)[0].atom];
    if (atom != nullptr && atom->kind == Atom::Kind::Select) {
      open.emplace_back(algebra_.both(guard, atom->condition), handle);
      open.emplace_back(algebra_.both(guard, !atom->condition), handle);
    } else if (const Clock* ended = clock_of(handle)) {
      if (!learnt) learnt = *ended;
      meet(*learnt, *ended);
    } else {
      const Restorer on_path(guard_, guard);
      doubt(kAlways, std::nullopt, instruction.site, "what this waits for is not known");
    }
  }
  if (learnt) join(knows_, *learnt);
}

void Executor::launch(Frame& frame, const Instruction& instruction) {
  if (task_->launch != nullptr) return give_up(instruction.site, "a kernel launches another");
  require_tasks_allowed();
  std::vector<uint64_t> shape;
  std::array<Form, 3> blocks;
  for (const Operand& operand : instruction.steering()) {
    const size_t at = shape.size();
    const std::optional<uint64_t> known = at >= 1 && at <= 3 ? 1 : constant(frame, operand);
    if (!known)
      return give_up(instruction.site, "the kernel, or the size of its blocks or shared memory, is not known");
    shape.push_back(*known);
    if (at >= 1 && at <= 3) blocks[at - 1] = words_.as_unsigned(value(frame, operand), 32);
  }
  const uint64_t threads = std::min(shape[4], kMaxBlockSize + 1) * std::min(shape[5], kMaxBlockSize + 1) * shape[6];
  const auto cluster = std::span(shape).subspan(10, 3);
  if (code_.function_at(shape[0]) == kNone<FunctionId> || threads == 0 || threads > kMaxBlockSize ||
      std::ranges::any_of(cluster, [](uint64_t extent) { return extent == 0 || extent > kMaxClusterSize; }) ||
      shape[13] != 0)
    return give_up(instruction.site, "this launch overlaps another or cannot be made");
  for (size_t axis = 0; axis < 3; ++axis) {
    shape[1 + axis] = cluster[axis];
    const Condition has_clusters = algebra_.is_zero(algebra_.modulo(blocks[axis], {cluster[axis]}), guard_);
    doubt(!algebra_.at_least_zero(blocks[axis] - 1, guard_), std::nullopt, instruction.site,
          "the launch may have no blocks");
    doubt(!has_clusters, std::nullopt, instruction.site, "the grid may not be a whole number of clusters");
  }

  // One that repeats another, on the same contents, needs no second proof.
  const std::vector<Form> key = passed(frame, instruction.operands, instruction.operands);
  const auto known = known_launches_.find(key);
  const auto is_unchanged = [&](const auto& read) { return memory_.version(read.first) == read.second; };
  const bool is_repeat = known != known_launches_.end() && algebra_.implies(guard_, known->second.guard) &&
                         std::ranges::all_of(known->second.versions, is_unchanged) &&
                         std::ranges::all_of(known->second.counter_versions, is_unchanged) &&
                         std::ranges::all_of(known->second.uses, [&](const auto& used) {
                           return memory_.find(used.first)->freed == kNever;
                         });
  Effects effects;
  if (is_repeat) {
    effects = known->second;
    summary_.work += repeats_ * effects.work;
    ++context_.stats.counts["repeated launches"];
  } else {
    Launch& launch =
        summary_.launches.emplace_back(Launch{.moment = {task_->id, instance_of(frame.context, instruction.id)},
                                              .grid = requested_grid(code_, instruction, shape),
                                              .blocks = blocks,
                                              .host_loops = nest_,
                                              .work_before = summary_.work});
    effects = run_grid(launch, passed(frame, instruction.arguments(), code_[launch.grid.function].parameters));
    effects.guard = guard_;
    if (attempts_ == 0) known_launches_[key] = effects;
  }

  Task grid{.guard = guard_};
  const Clock knows = order_.publish(task_->turn, knows_);
  for (const auto& [id, used] : effects.uses) {
    if (used.read) use(grid, knows, id, *used.read, false, used.site);
    if (!used.written) continue;
    use(grid, knows, id, *used.written, true, used.site);
    memory_.forget(id, *used.written, fresh(frame, instruction, Range::of_any(64)));
    if (attempts_ > 0) fills_.push_back({id});
  }
  frame.registers[instruction.results[0].bits] = handle_of(order_.publish(grid.turn, knows));
  order_.end(grid.turn);
}

Executor::Effects Executor::run_grid(Launch& launch, std::span<const Form> arguments) {
  launch.grid.first = kAnyThread;
  Task task{
      .id = kAnyThread, .grid = launch.grid, .attempts = attempts_, .is_guess = words_.is_guessing, .launch = &launch};
  const Restorer nest(nest_, {});
  const Restorer running(task_, &task);
  const Restorer guard(guard_, guard_);
  const Restorer clock(knows_, {});
  const Restorer coordinates(words_.coordinates, words_.coordinates);
  const Restorer repeats(repeats_, repeats_ * static_cast<double>(launch.grid.threads.volume()));
  for (unsigned axis = 0; axis < 3; ++axis) {
    const Int blocks = std::max<Int>(algebra_.range(launch.blocks[axis], guard_).high, 1);
    repeats_ *= static_cast<double>(blocks);
    words_.coordinates[axis] = launch.thread_index[axis] =
        algebra_.coordinate(axis, {0, launch.grid.threads.extent[axis] - 1});
    words_.coordinates[kFirstBlockAxis + axis] = launch.block_index[axis] =
        algebra_.coordinate(kFirstBlockAxis + axis, {0, blocks - 1});
    guard_ = algebra_.both(guard_, algebra_.less(launch.block_index[axis], launch.blocks[axis]));
  }
  launch.guard = guard_;
  if (is_pipeline(launch.grid))
    launch.pipeline = Handover{.arguments = {arguments.begin(), arguments.end()}, .last_object = last_object_};
  task.commits = registry_.shared_object(kAnyThread, code_.shared.size());
  for (uint32_t slot = 0; slot < code_.shared.size(); ++slot) {
    const ObjectInfo info = shared_object_info(code_, slot, launch.grid, kAnyThread);
    memory_.allocate(registry_.shared_object(kAnyThread, slot), info,
                     info.size ? std::optional(Form{*info.size}) : std::nullopt, {});
  }
  // It runs again if it turns out to write an object whose earlier contents it has relied on, or to count or to pass
  // values on otherwise than was guessed.
  const Mark start = mark();
  const auto is_stale = [&](const auto& read) { return task.written.contains(read.first); };
  do {
    undo_to(start);
    task.effects = {};
    guard_ = launch.guard;
    memory_.allocate(task.commits, {.storage = Storage::Stack}, Form{sizeof(uint64_t)}, {});
    run_function(launch.grid.function, arguments, Instance{});
  } while (revise_counters() || revise_passed_values() || std::ranges::any_of(task.effects.versions, is_stale));
  if (!task.counters.empty()) context_.stats.counts["summarised counters"] += task.counters.size();
  task.effects.work = summary_.work - start.work;
  launch.is_whole = true;
  if (attempts_ == 0) work_ = summary_.work;
  return std::move(task.effects);
}

}  // namespace gpubmc::summary
