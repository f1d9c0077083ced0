// Control flow, and the instructions that concern one thread alone.
#include "solver/summary/run/executor.hpp"

#include "solver/summary/run/loop_summariser.hpp"

namespace gpubmc::summary {
namespace {

constexpr uint64_t kMaxSteps = 20'000'000;
constexpr uint64_t kStepsPerPoll = 1 << 12;
constexpr unsigned kMaxDepth = 200;
// Of a loop that is unrolled: iterations after which it was open whether another would follow.
constexpr uint64_t kMaxOpenIterations = 70;
constexpr uint64_t kFewIterations = 32;

FindingKind kind_of(Terminator::Kind end) {
  if (end == Terminator::Kind::Assertion) return FindingKind::Assertion;
  return end == Terminator::Kind::Misuse ? FindingKind::InvalidAccess : FindingKind::BarrierDivergence;
}

}  // namespace

Summary Executor::run() {
  try {
    run_thread(ThreadId{}, code_.entry, {}, {});
  } catch (const Declined& declined) {
    // What came before may still show a finding.
    summary_.is_cut = true;
    if (!summary_.launches.empty() && !summary_.launches.back().is_whole) summary_.launches.pop_back();
    summary_.doubts.push_back({.guard = kAlways, .what = declined.what(), .launches_before = summary_.launches.size()});
  }
  return std::move(summary_);
}

Form Executor::value(const Frame& frame, const Operand& operand) {
  if (operand.is_register) return algebra_.under(guard_, frame.registers[operand.bits]);
  return {operand.width == 1 ? Int{operand.bits} : Int{to_signed(operand.bits, operand.width)}};
}

// One value for each receiver. Those that are missing are 0, and those that are narrower are widened with zeros.
std::vector<Form> Executor::passed(const Frame& frame, std::span<const Operand> operands,
                                   std::span<const Operand> receivers) {
  std::vector<Form> found(receivers.size());
  for (size_t at = 0; at < std::min(operands.size(), receivers.size()); ++at) {
    found[at] = value(frame, operands[at]);
    if (operands[at].width < receivers[at].width) found[at] = words_.as_unsigned(found[at], operands[at].width);
  }
  return found;
}

std::optional<uint64_t> Executor::constant(const Frame& frame, const Operand& operand) {
  const Range reach = algebra_.range(value(frame, operand), guard_);
  return reach.is_point() ? std::optional(static_cast<uint64_t>(reach.low) & mask_of(operand.width)) : std::nullopt;
}

void Executor::doubt(Condition condition, std::optional<FindingKind> kind, SiteId site, std::string what) {
  if (words_.is_guessing || algebra_.both(guard_, condition) == kNever) return;
  if (!kind && guard_ == kAlways && condition == kAlways && attempts_ == 0 && task_->launch == nullptr)
    throw Declined(code_.source.where(site) + ": " + what);
  doubts().push_back(
      {guard_, condition, kind, site, std::move(what), nest_, ++positions_, summary_.launches.size(), summary_.work});
}

// Ends the current path.
void Executor::give_up(SiteId site, std::string what) {
  doubt(kAlways, std::nullopt, site, std::move(what));
  guard_ = kNever;
}

void Executor::require_unrolling() const {
  if (attempts_ > task_->attempts) throw NotRepeatable{};
}

void Executor::require_tasks_allowed() const {
  if (attempts_without_tasks_ > 0) throw NotRepeatable{true};
}

bool Executor::has_gaps_since(const Mark& mark) {
  const auto has_gap = [](std::span<const Doubt> doubts) {
    return std::ranges::any_of(doubts, [](const Doubt& own) {
      return !own.kind && !own.is_caveat && !own.is_stop && own.condition == kAlways;
    });
  };
  return has_gap(std::span(doubts()).subspan(mark.doubts)) ||
         std::any_of(summary_.launches.begin() + static_cast<ptrdiff_t>(mark.launches), summary_.launches.end(),
                     [&](const Launch& launch) { return has_gap(launch.doubts); });
}

Executor::Mark Executor::mark() {
  const Launch* launch = task_->launch;
  return {launch != nullptr ? launch->accesses.size() : 0,
          launch != nullptr ? launch->barriers.size() : 0,
          launch != nullptr ? launch->waits.size() : 0,
          launch != nullptr ? launch->draws.size() : 0,
          launch != nullptr ? launch->fences.size() : 0,
          launch != nullptr ? launch->facts.size() : 0,
          pipeline() != nullptr ? pipeline()->uses.size() : 0,
          pipeline() != nullptr ? pipeline()->edges.size() : 0,
          doubts().size(),
          leaps().size(),
          fills_.size(),
          summary_.launches.size(),
          summary_.work};
}

void Executor::undo_to(const Mark& mark) {
  if (Launch* launch = task_->launch) {
    launch->accesses.resize(mark.accesses);
    launch->barriers.resize(mark.barriers);
    launch->waits.resize(mark.waits);
    launch->draws.resize(mark.draws);
    launch->fences.resize(mark.fences);
    launch->facts.resize(mark.facts);
  }
  if (Handover* handover = pipeline()) {
    handover->uses.resize(mark.uses);
    handover->edges.resize(mark.edges);
  }
  doubts().resize(mark.doubts);
  leaps().resize(mark.leaps);
  fills_.resize(mark.fills);
  summary_.launches.resize(mark.launches);
  summary_.work = mark.work;
}

Executor::Waiting Executor::run_function(FunctionId id, std::span<const Form> arguments, Instance context,
                                         std::span<const Operand> results) {
  const Function& function = code_[id];
  Frame frame{.function = &function,
              .slice = &slice_[id],
              .registers = std::vector<Form>(function.register_count),
              .context = context,
              .results = results};
  for (size_t at = 0; at < std::min(arguments.size(), function.parameters.size()); ++at)
    frame.registers[function.parameters[at].bits] = arguments[at];
  set_aside(frame, {}, guard_);
  run_region(frame, CodeBlockId{}, make_id<CodeBlockId>(function.blocks.size()));
  return std::move(frame.returned);
}

// Takes the paths that wait at those blocks, in order, until all have left them.
void Executor::run_region(Frame& frame, CodeBlockId begin, CodeBlockId end) {
  for (auto next = frame.waiting.lower_bound(begin); next != frame.waiting.end() && next->first < end;
       next = frame.waiting.lower_bound(begin)) {
    const CodeBlockId block = next->first;
    Waiting path = std::move(frame.waiting.extract(next).mapped());
    const LoopId loop = (*frame.function)[block].loop;
    if (loop != kNone<LoopId> && code_[loop].header == block) {
      run_loop(frame, loop, std::move(path));
    } else {
      run_blocks(frame, block, std::move(path));
    }
  }
}

// Gives the paths that go round again. Those that leave wait in the frame.
Executor::Waiting Executor::run_iteration(Frame& frame, const Loop& loop, Waiting entering, Instance context) {
  const Instance outer = std::exchange(frame.context, context);
  run_blocks(frame, loop.header, std::move(entering));
  run_region(frame, make_id<CodeBlockId>(index(loop.header) + 1), loop.end);
  frame.context = outer;
  auto back = frame.waiting.extract(loop.header);
  return back ? std::move(back.mapped()) : Waiting{};
}

// A summary is tried at the first iterations, and again whenever the loop has run much longer.
void Executor::run_loop(Frame& frame, LoopId id, Waiting entering) {
  using Result = LoopSummariser::Result;
  constexpr uint64_t kSettled = 2;  // iterations, after which a stream is in its steady state
  // A recursion from a guessed state, as over a tree, need not end. The attempt round it fails.
  if (attempted_.contains(id)) throw NotRepeatable{};
  const Loop& loop = code_[id];
  Instance context = first_iteration(frame.context, id);
  const bool is_eager = !unrolled_before_.contains(id);
  uint64_t open_iterations = 0;
  uint64_t next_try = start_tasks_.contains(id) ? kSettled : is_eager ? 0 : 16;
  if (const auto known = short_loops_.find(id); known != short_loops_.end()) next_try = known->second + 1;
  bool is_short = false;
  for (uint64_t done = 0;; ++done) {
    if (done == next_try || (!is_eager && open_iterations == 1 && done == 1)) {
      const bool may_start_tasks = start_tasks_.contains(id);
      const Result result = LoopSummariser(*this, frame, id, entering, context, done == 0, may_start_tasks).run();
      if (result == Result::Summarised) {
        short_loops_.erase(id);
        if (attempts_ == 0) work_ = summary_.work;
        return;
      }
      if (result == Result::NoLimit && task_->launch == nullptr && !words_.is_guessing) unrolled_before_.insert(id);
      is_short = result == Result::Short && !may_start_tasks;
      next_try = result == Result::AfterFirst ? 1 : std::max<uint64_t>(16, 16 * done);
      if (result == Result::StartsTasks && start_tasks_.insert(id).second) next_try = std::max(kSettled, done + 1);
    }
    const Condition guard = entering.guard;
    const std::vector<Form> before = loop.can_idle ? entering.values : std::vector<Form>{};
    entering = run_iteration(frame, loop, std::move(entering), context);
    context = next_iteration(context);
    if (entering.guard == kNever) {
      if (is_short && done > 0 && done <= kFewIterations && open_iterations == 0) short_loops_[id] = done;
      return;
    }
    const bool is_open = entering.guard != guard || (loop.can_idle && entering.values == before);
    if (is_open && ++open_iterations > kMaxOpenIterations) {
      guard_ = entering.guard;
      return give_up(loop.site, "no limit was found to the iterations of this loop");
    }
  }
}

// Runs a block, and those after it that no other path is on its way to.
void Executor::run_blocks(Frame& frame, CodeBlockId id, Waiting entering) {
  const Function& function = *frame.function;
  catch_up(entering);
  guard_ = entering.guard;
  knows_ = std::move(entering.knows);
  for (size_t at = 0; at < entering.values.size(); ++at)
    frame.registers[index(function[id].carried[at])] = entering.values[at];
  for (;;) {
    const CodeBlock& block = function[id];
    summary_.work += repeats_ * static_cast<double>(block.body.size() + 1);
    const uint64_t before = std::exchange(steps_, steps_ + block.body.size() + 1);
    if (before / kStepsPerPoll != steps_ / kStepsPerPoll) {
      context_.budget.check();
      if (attempts_ == 0) work_ = summary_.work;
    }
    if (steps_ > kMaxSteps)
      throw Declined(code_.source.where(block.end.site) + ": too much of the program has to be unrolled");
    for (const Instruction& instruction : block.body) {
      if (task_->launch != nullptr && !words_.is_guessing &&
          (is_access(instruction.op) || instruction.op == Op::Barrier))
        summary_.visits.emplace(instruction.id, guard_);
      if (!needs_result(instruction) && (only_yields_value(instruction.op) || instruction.only_exchanges)) continue;
      perform(frame, instruction);
      if (guard_ == kNever) return;
    }
    const Edge* edge = terminate(frame, block.end);
    if (edge == nullptr) return;
    const auto other = frame.waiting.upper_bound(id);
    const bool is_next = edge->target > id && function[edge->target].loop == block.loop &&
                         (other == frame.waiting.end() || other->first > edge->target);
    if (!is_next) return set_aside(frame, *edge, guard_);
    std::vector<Form> moved;
    moved.reserve(edge->moves.size());
    for (const Edge::Move& move : edge->moves) moved.push_back(value(frame, move.from));
    for (size_t at = 0; at < moved.size(); ++at) frame.registers[edge->moves[at].to.bits] = moved[at];
    id = edge->target;
  }
}

// Gives the edge that the whole path takes, if there is one.
const Edge* Executor::terminate(Frame& frame, const Terminator& end) {
  using Kind = Terminator::Kind;
  if (end.kind == Kind::Jump) return end.edges.data();
  if (end.kind == Kind::Return) {
    merge(frame.returned, {guard_, passed(frame, end.operands, frame.results), knows_, now()});
  } else if (end.kind == Kind::Exit) {
    require_unrolling();
    if (task_->at_exits) meet(knows_, *task_->at_exits);
    task_->at_exits = knows_;
  } else if (end.kind != Kind::Branch) {
    stop(end, kAlways);
  } else {
    const Condition holds = words_.truth(value(frame, end.operands[0]));
    const std::array sides{algebra_.both(guard_, holds), algebra_.both(guard_, !holds)};
    for (size_t side = 0; side < 2; ++side) {
      const CodeBlock& target = (*frame.function)[end.edges[side].target];
      if (sides[side] != kNever) {
        if (!target.only_stops() || sides[1 - side] == kNever) continue;
        // The guard need not say what will be proved anyway.
        stop(target.end, side == 0 ? holds : !holds, &end.edges[side]);
        if (target.end.kind == Kind::Assume && task_->launch == nullptr) guard_ = sides[1 - side];
      }
      hand_over(end.edges[1 - side]);
      return &end.edges[1 - side];
    }
    for (size_t side = 0; side < 2; ++side) {
      hand_over(end.edges[side]);
      set_aside(frame, end.edges[side], sides[side]);
    }
  }
  return nullptr;
}

void Executor::stop(const Terminator& end, Condition condition, const Edge* edge) {
  using Kind = Terminator::Kind;
  const size_t earlier = doubts().size();
  if (end.kind == Kind::Assume && task_->launch == nullptr && index(task_->id) == 0) {
    require_unrolling();
    summary_.breaks_assumption = algebra_.either(summary_.breaks_assumption, algebra_.both(guard_, condition));
  } else if (end.kind == Kind::Assume) {
    doubt(condition, std::nullopt, end.site, "an assumption may fail in a thread that others wait for");
  } else if (end.kind == Kind::Unsupported || end.kind == Kind::Undecided) {
    doubt(condition, std::nullopt, end.site, end.message + (end.kind == Kind::Unsupported ? " is not supported" : ""));
  } else {
    doubt(condition, kind_of(end.kind), end.site, "a thread may stop here with a finding");
  }
  if (pipeline() == nullptr || end.kind == Kind::Assume || doubts().size() == earlier) return;
  doubts().back().is_stop = true;
  doubts().back().edge = edge;
}

void Executor::set_aside(Frame& frame, const Edge& edge, Condition guard) {
  guard_ = guard;
  Waiting path{guard, {}, knows_, now()};
  const std::vector<Reg>& carried = (*frame.function)[edge.target].carried;
  path.values.reserve(carried.size());
  for (const Reg reg : carried) {
    if (task_->launch != nullptr && !frame.slice->live[index(reg)]) {
      path.values.emplace_back();
      continue;
    }
    const auto move = std::ranges::find(edge.moves, reg, [](const Edge::Move& own) { return own.to.reg(); });
    path.values.push_back(value(frame, move == edge.moves.end() ? Operand::of(reg, 0) : move->from));
  }
  merge(frame.waiting[edge.target], std::move(path));
}

// The guards exclude each other.
void Executor::merge(Waiting& into, Waiting path) {
  if (path.guard == kNever) return;
  if (into.guard == kNever) {
    into = std::move(path);
    return;
  }
  into.guard = algebra_.either(into.guard, path.guard);
  const Condition is_new = algebra_.simplify(path.guard, into.guard);
  for (size_t at = 0; at < path.values.size(); ++at) {
    if (path.values[at] != into.values[at]) into.values[at] = algebra_.select(is_new, path.values[at], into.values[at]);
  }
  catch_up(into);
  catch_up(path);
  meet(into.knows, path.knows);
}

// The tasks that have begun while a path waited are none of its own, so it has nothing to fear from them.
void Executor::catch_up(Waiting& path) const {
  if (!path.since) return;
  const Clock before = *std::exchange(path.since, now());
  path.knows.resize(std::max(path.knows.size(), path.since->size()));
  for (size_t chain = 0; chain < path.since->size(); ++chain) {
    if (chain >= before.size() || path.knows[chain] >= before[chain]) path.knows[chain] = (*path.since)[chain];
  }
}

// A value of this one execution of the instruction.
Form Executor::fresh(const Frame& frame, const Instruction& instruction, Range range, Marks depends_on) {
  const auto instance = static_cast<uint64_t>(instance_of(frame.context, instruction.id));
  return words_.opaque(mix(instance, index(task_->id)), range, depends_on);
}

Form Executor::unknown(const Frame& frame, const Instruction& instruction) {
  const unsigned width = instruction.results[0].width;
  const Form low = value(frame, instruction.operands[0]);
  const Form span = words_.as_unsigned(value(frame, instruction.operands[1]), width);
  if (instruction.op == Op::Unspecified)
    return algebra_.select(algebra_.is_zero(span, guard_), low, fresh(frame, instruction, Range::of_any(width)));
  const Int most = algebra_.range(span).high;
  const bool is_any = most >= Range::of_unsigned(width).high;
  const Range reach = is_any ? Range::of_any(width) : Range{0, most} + algebra_.range(low);
  if (task_->launch != nullptr || attempts_ > 0 || !low.is_constant() || !span.is_constant())
    return fresh(frame, instruction, reach);
  const Moment moment{task_->id, instance_of(frame.context, instruction.id)};
  const Form input = algebra_.leaf(Atom::Kind::Input, MomentHash()(moment), reach);
  summary_.inputs.push_back({moment, input, width});
  return input;
}

void Executor::call(Frame& frame, const Instruction& instruction) {
  const auto callees = words_.cases(value(frame, instruction.operands[0]));
  if (callees.empty()) return give_up(instruction.site, "the callee is not known");
  if (depth_ >= kMaxDepth) throw Declined(code_.source.where(instruction.site) + ": calls nest too deeply");
  const Condition guard = guard_;
  const Clock knows = knows_;
  Waiting returned;
  for (const auto& [condition, object] : callees) {
    guard_ = algebra_.both(guard, condition);
    knows_ = knows;
    const FunctionId function = code_.function_at(static_cast<uint32_t>(object));
    if (function == kNone<FunctionId>) {
      doubt(kAlways, FindingKind::InvalidAccess, instruction.site, "the callee may be no function");
      continue;
    }
    const std::vector<Form> arguments = passed(frame, instruction.arguments(), code_[function].parameters);
    ++depth_;
    merge(returned, run_function(function, arguments, instance_of(frame.context, instruction.id), instruction.results));
    --depth_;
  }
  catch_up(returned);
  guard_ = returned.guard;
  knows_ = std::move(returned.knows);
  returned.values.resize(instruction.results.size());
  for (size_t at = 0; at < returned.values.size(); ++at)
    frame.registers[instruction.results[at].bits] = returned.values[at];
}

void Executor::perform(Frame& frame, const Instruction& instruction) {
  const auto set = [&](Form result) { frame.registers[instruction.results[0].bits] = result; };
  if (is_pure(instruction.op)) {
    std::array<Form, 3> operands{};
    for (size_t at = 0; at < instruction.operands.size(); ++at) operands[at] = value(frame, instruction.operands[at]);
    if (instruction.op == Op::Address && task_->launch != nullptr && !task_->shows_stack_address) {
      const Memory::Object* object =
          operands[0].is_constant() ? memory_.find(make_id<ObjectId>(operands[0].constant)) : nullptr;
      task_->shows_own_address |= object == nullptr || object->info.owner != kNone<ThreadId>;
      task_->shows_stack_address =
          object == nullptr || (object->info.owner != kNone<ThreadId> && object->info.storage == Storage::Stack);
    }
    return set(words_.apply(instruction, operands));
  }
  if (pipeline() != nullptr && is_access(instruction.op) && leave_to_block(frame, instruction)) return;
  switch (instruction.op) {
    case Op::Position: return set(position(instruction));
    case Op::Shared:
      if (task_->launch == nullptr) return give_up(instruction.site, "a host thread names shared memory");
      return set({index(registry_.shared_object(task_->id, instruction.slot))});
    case Op::Unknown:
    case Op::Unspecified: return set(unknown(frame, instruction));
    case Op::Load:
    case Op::Store:
    case Op::Update:
    case Op::CompareExchange: return access(frame, instruction);
    case Op::Fence:
      if (task_->launch != nullptr && nest_.empty() && task_->agent == AgentKind::None && !words_.is_guessing)
        task_->launch->fences.push_back(step(instruction));
      return;
    case Op::ProxyFence: return;
    case Op::Allocate: return allocate(frame, instruction);
    case Op::Free: return free(frame, instruction);
    case Op::Barrier: return meet_others(frame, instruction);
    case Op::Issue: return issue(frame, instruction);
    case Op::Commit:
    case Op::Await: return commit_or_await(frame, instruction);
    case Op::InBlock:
      if (pipeline() == nullptr) return give_up(instruction.site, "this names the shared memory of another block");
      return set(fresh(frame, instruction, Range::of_any(kObjectWidth)));
    case Op::RankOf: {
      const Int blocks = task_->grid.cluster.volume();
      const std::optional<uint64_t> id = constant(frame, instruction.operands[0]);
      const Memory::Object* object = id ? memory_.find(make_id<ObjectId>(*id)) : nullptr;
      return set(object != nullptr && blocks == 1 ? Form{rank_of(&object->info, task_->grid, task_->id)}
                                                  : fresh(frame, instruction, {0, blocks}));
    }
    case Op::Call: return call(frame, instruction);
    case Op::Spawn: return spawn(frame, instruction);
    case Op::Launch: return launch(frame, instruction);
    case Op::Join: return join_task(frame, instruction);
    default: give_up(instruction.site, "the operation `" + std::string(name(instruction.op)) + "` has no summary");
  }
}

}  // namespace gpubmc::summary
