#include "encoder/unroll/thread_scheduler.hpp"

#include <algorithm>

#include "encoder/reduce/counters.hpp"
#include "encoder/reduce/silent_updates.hpp"
#include "encoder/reduce/symmetry.hpp"
#include "encoder/reduce/value_ranges.hpp"
#include "encoder/unroll/unroll.hpp"

namespace gpubmc::encoder {
namespace {

constexpr int64_t kMaxPinnedValues = 16;

}  // namespace

std::optional<Program> unroll(const Code& code, const Options& options, const Budget& budget, Registry& registry,
                              Lessons& lessons) {
  std::optional<Program> program = Unroller(code, options, budget, registry, lessons).run();
  if (!program) return program;
  if (options.uses(Reduction::Footprints) && !lessons.copies_matter) mark_copies(*program, options);
  if (options.uses(Reduction::Symmetry)) program->turns = find_turns(*program, options, budget);
  // Constant tickets can decide the order of another counter's updates, which is better than a position for each.
  if (options.uses(Reduction::Counters)) find_counters(*program, options, budget, Counters::InTurn);
  if (options.uses(Reduction::Values)) narrow_values(*program, options, budget);
  if (options.uses(Reduction::Counters)) find_counters(*program, options, budget, Counters::Others);
  return program;
}

Unroller::Unroller(const Code& code, const Options& options, const Budget& budget, Registry& registry, Lessons& lessons)
    : code_(code),
      options_(options),
      registry_(registry),
      lessons_(lessons),
      slice_(code, options, lessons),
      bounds_(code, options, lessons),
      setting_{code, budget, slice_, bounds_, program_, terms_},
      memory_(code, terms_, lessons) {}

// Meetings that all paths of a team have reached come first: they are the ones that extend the static order.
std::optional<Program> Unroller::run() {
  setting_.budget.progress().begin(Progress::Phase::Unrolling);
  add_agent({.grid = host_thread(code_, code_.entry), .start = add_node({})});
  const auto meets_partly = [&](ThreadBlock& block) { return meet_in_block(block, false); };
  while (!is_abandoned_ && (begin_block() || try_joins(true) || meet_by_count(true) ||
                            std::ranges::any_of(blocks_, meets_partly) || meet_by_count(false) || try_joins(false))) {
    run_released();
  }
  if (!is_abandoned_) give_up_waiting();
  if (memory_.conclude() || is_abandoned_) return std::nullopt;
  return std::move(program_);
}

void Unroller::add_agent(Agent agent) {
  agent.id = make_id<AgentId>(agents_.size());
  Agent& added = agents_.emplace_back(std::move(agent));
  agent_at_[added.grid.first] = &added;
  if (added.grid.on_device) setting_.budget.progress().total += added.grid.blocks.volume();
}

bool Unroller::begin_block() {
  if (next_agent_ == agents_.size()) return false;
  Agent& agent = agents_[next_agent_];
  const Grid& grid = agent.grid;
  const auto size = static_cast<uint32_t>(grid.threads.volume());
  const auto first = static_cast<uint32_t>(index(grid.first) + agent.blocks_begun * size);
  if (++agent.blocks_begun == grid.blocks.volume()) ++next_agent_;

  const uint32_t warp_size = code_.warp_size;
  ThreadBlock& block =
      blocks_.emplace_back(ThreadBlock{.agent = &agent,
                                       .threads = std::vector<Thread>(size),
                                       .warp_phases = std::vector<PhaseStart>((size + warp_size - 1) / warp_size),
                                       .shared = std::vector<ObjectId>(code_.shared.size())});
  block.position = std::prev(blocks_.end());
  const auto steps = static_cast<int64_t>(bounds_[kStepBound]);
  for (uint32_t rank = 0; rank < size; ++rank) {
    Thread& thread = block.threads[rank];
    thread.id = make_id<ThreadId>(first + rank);
    thread.block = make_id<ThreadId>(first);
    thread.steps_left = steps;
    thread.home = &block;
    const uint32_t warp = rank - rank % warp_size;
    thread.view = {agent.id,
                   first + rank,
                   first + warp,
                   std::min(warp_size, size - warp),
                   first,
                   size,
                   &block.warp_phases[rank / warp_size],
                   &block.phase,
                   &agent.known};
    thread.frontier.fill(agent.start);
    runnable_.push_back(std::make_unique<Strand>(setting_, thread, grid.function, agent.arguments, agent.guard));
    runnable_.back()->place = grid.place(thread.id, warp_size);
  }
  return true;
}

// Runs the blocks of the runnable strands as far as they get by themselves.
void Unroller::run_released() {
  std::vector<ThreadBlock*> touched;
  while (!is_abandoned_ && (!runnable_.empty() || !touched.empty())) {
    setting_.budget.check();
    while (!is_abandoned_ && !runnable_.empty()) {
      StrandPtr strand = std::move(runnable_.front());
      runnable_.pop_front();
      ThreadBlock* block = thread_of(*strand).home;
      if (!std::exchange(block->is_touched, true)) touched.push_back(block);
      run_strand(std::move(strand));
    }
    if (is_abandoned_) return;
    ThreadBlock& block = *touched.back();
    if (meet_in_block(block, true)) continue;
    block.is_touched = false;
    touched.pop_back();
    if (std::ranges::all_of(block.threads, [](const Thread& thread) { return thread.strands == 0; }))
      finish_block(block);
  }
}

void Unroller::finish_block(ThreadBlock& block) {
  Agent& agent = *block.agent;
  const bool may_diverge = std::ranges::any_of(block.threads, &Thread::has_waited_in_vain);
  for (const Thread& thread : block.threads) {
    if (agent.exits.empty() || agent.exits.back() != thread.exited) agent.exits.push_back(thread.exited);
    if (agent.ends.empty() || agent.ends.back() != thread.frontier) agent.ends.push_back(thread.frontier);
    if (may_diverge && thread.exited != kFalse) {
      program_.stops.push_back(
          {.ending = Ending::Exited, .guard = thread.exited, .thread = thread.id, .block = thread.block});
    }
    for (const ObjectId object : thread.stack) memory_.discard(object);
  }
  for (const ObjectId object : block.shared) {
    if (index(object) != 0) memory_.discard(object);
  }
  ++agent.blocks_finished;
  if (agent.grid.on_device) ++setting_.budget.progress().done;
  blocks_.erase(block.position);
}

void Unroller::run_strand(StrandPtr strand) {
  while (const Instruction* instruction = strand->next()) {
    if (instruction->op == Op::Barrier || instruction->op == Op::Join) {
      if (!pin(*strand, instruction->op == Op::Join ? 1 : 3)) continue;
      // A join is usually complete by the time that it is looked at, so the other paths can wait with it.
      if (strand->is_whole() || instruction->op == Op::Join) return park(std::move(strand));
      park(strand->fork(kTrue));
      strand->restrict(kFalse);
    } else if (perform(*strand, *instruction) && strand->guard() != kFalse) {
      strand->advance();
    }
    if (is_abandoned_) return;
  }
  --strand->trail().strands;
}

// Says whether the strand is to step past the instruction.
bool Unroller::perform(Strand& strand, const Instruction& instruction) {
  const auto operand = [&](size_t at) { return strand.value(instruction.operands[at]); };
  const Thread& thread = thread_of(strand);
  if (instruction.access.scope == Scope::Ambient && is_atomic(instruction.access.order) && !pin_scope(strand))
    return false;
  switch (instruction.op) {
    case Op::Position:
      strand.set(
          instruction.results[0],
          Term::constant(thread.home->agent->grid.position(thread.id, instruction.position, instruction.axis), 32));
      break;
    case Op::Address:
      note_escape(operand(0));
      strand.set(instruction.results[0], terms_.apply(Op::Address, 64, operand(0), operand(1)));
      break;
    case Op::Shared: shared(strand, instruction); break;
    case Op::Unknown: choose(strand, instruction); break;
    case Op::SetScope: strand.ambient_scope = Term::constant(static_cast<uint64_t>(instruction.access.scope), 8); break;
    case Op::SetBlock:
    case Op::SetDevice: return pin(strand, 1) && move_thread(strand, instruction);
    case Op::Fence:
      thread_of(strand).has_release_fence |= releases(instruction.access.order);
      if (instruction.access.order > Order::Relaxed) append(strand, Node::Kind::Fence, strand.guard());
      break;
    case Op::Allocate: allocate(strand, instruction); break;
    case Op::Free: free(strand); break;
    case Op::Call: call(strand, instruction); return false;
    case Op::Spawn:
    case Op::Launch:
      if (!pin(strand, instruction.op == Op::Launch ? kLaunchOperands : 1)) return false;
      start(strand, instruction);
      break;
    default: access(strand, instruction);
  }
  return true;
}

void Unroller::refuse(Strand& strand, Term condition, std::string_view what) {
  if (Stop* stop = strand.stop(condition, Ending::Unsupported, strand.current().site)) stop->message = what;
}

// Says whether the first operands are constants. If one is not, the path goes on as one new strand for each value.
bool Unroller::pin(Strand& strand, size_t operands) {
  for (const Operand& operand : std::span(strand.current().operands).first(operands)) {
    const Term value = strand.value(operand);
    if (value.is_constant()) continue;
    auto cases = terms_.cases(value);
    const Facts range = terms_.facts(value);
    const uint64_t spread = static_cast<uint64_t>(range.high) - static_cast<uint64_t>(range.low);
    if (cases.empty() && strand.current().op == Op::Call) {
      for (const auto& [id, object] : memory_.escaped()) {
        if (object.info.storage == Storage::Function)
          cases.emplace_back(terms_.equal(value, Term::constant(index(id), value.width)), index(id));
      }
      cases.emplace_back(terms_.equal(value, Term::constant(0, value.width)), 0);
    } else if (cases.empty() && spread < kMaxPinnedValues) {
      for (uint64_t step = 0; step <= spread; ++step) {
        const Term candidate = Term::constant(static_cast<uint64_t>(range.low) + step, value.width);
        cases.emplace_back(terms_.equal(value, candidate), candidate.addend);
      }
    }
    for (const auto& [condition, constant] : cases) {
      if (terms_.both(strand.guard(), condition) == kFalse) continue;
      runnable_.push_back(strand.fork(condition));
      runnable_.back()->set(operand, Term::constant(constant, value.width));
      strand.restrict(!condition);
    }
    refuse(strand, kTrue,
           "a callee, thread, barrier or launch size that depends on an unknown or on another thread's write");
    return false;
  }
  return true;
}

bool Unroller::pin_scope(Strand& strand) {
  const Term scope = terms_.under(strand.guard(), strand.ambient_scope);
  strand.ambient_scope = scope;
  if (scope.is_constant()) return true;
  for (const Scope candidate : {Scope::Warp, Scope::Block, Scope::Device, Scope::System}) {
    const Term constant = Term::constant(static_cast<uint64_t>(candidate), scope.width);
    if (terms_.both(strand.guard(), terms_.equal(scope, constant)) == kFalse) continue;
    runnable_.push_back(strand.fork(terms_.equal(scope, constant)));
    runnable_.back()->ambient_scope = constant;
  }
  strand.restrict(kFalse);
  return false;
}

Scope Unroller::scope_of(const Strand& strand) const {
  const Scope scope = strand.current().access.scope;
  return options_.effective(scope == Scope::Ambient ? static_cast<Scope>(strand.ambient_scope.addend) : scope);
}

void Unroller::call(Strand& strand, const Instruction& instruction) {
  if (!pin(strand, 1)) return;
  const FunctionId function = code_.function_at(strand.value(instruction.operands[0]).addend);
  if (function == kNone<FunctionId>) {
    strand.stop(kTrue, Ending::Fault, instruction.site);
  } else {
    strand.call(function);
  }
}

Term Unroller::variable(const Strand& strand, unsigned width, uint64_t at_most) {
  const Term made = terms_.variable(width, at_most);
  if (!made.is_constant()) program_.owners.emplace_back(made.node, strand.trail().id);
  return made;
}

void Unroller::choose(Strand& strand, const Instruction& unknown) {
  strand.note_chance(strand.guard());
  if (!slice_.needs_result(unknown)) return;
  const Term span = strand.value(unknown.operands[1]);
  Term step = variable(strand, span.width, span.is_constant() ? span.addend : UINT64_MAX);
  if (!span.is_constant()) step = terms_.select(terms_.apply(Op::Ule, step, span), step, span);
  const Term value = terms_.apply(Op::Add, strand.value(unknown.operands[0]), step);
  program_.choices.push_back({{strand.trail().id, strand.instance()}, strand.guard(), value});
  strand.set(unknown.results[0], value);
}

// A place is not a term, so a path that moves by itself becomes a strand by itself.
bool Unroller::move_thread(Strand& strand, const Instruction& instruction) {
  if (!strand.is_whole()) {
    runnable_.push_back(strand.fork(kTrue));
    strand.restrict(kFalse);
    return false;
  }
  (instruction.op == Op::SetBlock ? strand.place.block : strand.place.device) =
      static_cast<uint32_t>(strand.value(instruction.operands[0]).addend);
  strand.note_effect(strand.guard());
  return true;
}

void Unroller::start(Strand& strand, const Instruction& instruction) {
  Thread& thread = thread_of(strand);
  const Agent& parent = *thread.home->agent;
  const size_t leading = instruction.op == Op::Launch ? kLaunchOperands : 1;
  Agent agent{.guard = strand.guard(), .known = parent.known};
  std::vector<uint64_t> shape;
  for (const Operand& operand : instruction.operands) {
    const Term value = strand.value(operand);
    shape.size() < leading ? shape.push_back(value.addend) : agent.arguments.push_back(value);
  }
  if (code_.function_at(shape[0]) == kNone<FunctionId>)
    return refuse(strand, kTrue, "starting a thread on something that is not a function");
  agent.grid = requested_grid(code_, instruction, shape);
  agent.grid.first = registry_.first_thread({thread.id, strand.instance()}, agent.grid.size());
  if (agent_at_.contains(agent.grid.first))
    return refuse(strand, kTrue, "starting a thread after a barrier that only some paths reach");
  if (!parent.grid.on_device) {
    agent.known.resize(std::max<size_t>(agent.known.size(), index(parent.id) + 1));
    agent.known[index(parent.id)] = phases_.tick();
  }
  append(strand, Node::Kind::SyncPoint, strand.guard());
  agent.start = thread.frontier[0];
  strand.note_effect(strand.guard());
  strand.set(instruction.results[0], Term::constant(index(agent.grid.first), 64));
  add_agent(std::move(agent));
}

NodeId Unroller::add_node(const Node& node) {
  program_.nodes.push_back(node);
  return make_id<NodeId>(program_.nodes.size() - 1);
}

void Unroller::link(const Frontier& from, NodeId to, Term guard, Spaces spaces) {
  constexpr std::array kRoles{Spaces::Global, Spaces::Shared, Spaces::None};
  const size_t before = program_.links.size();
  for (size_t role = 0; role < from.size(); ++role) {
    const Spaces wanted = kRoles[role] & spaces;
    if (wanted == Spaces::None && kRoles[role] != Spaces::None) continue;
    const auto same = std::find_if(program_.links.begin() + static_cast<ptrdiff_t>(before), program_.links.end(),
                                   [&](const Link& added) { return added.from == from[role]; });
    if (same == program_.links.end()) {
      program_.links.push_back({from[role], to, guard, wanted});
    } else if (wanted != Spaces::None) {
      same->spaces = Spaces::All;
    }
  }
}

Node& Unroller::append(Strand& strand, Node::Kind kind, Term guard) {
  Thread& thread = thread_of(strand);
  Node node{.kind = kind, .guard = guard};
  if (kind != Node::Kind::SyncPoint) {
    node = {kind, guard, thread.id, strand.place, scope_of(strand), &strand.current(), strand.instance()};
  }
  const NodeId id = add_node(node);
  link(thread.frontier, id);
  thread.frontier.fill(id);
  return program_.nodes.back();
}

}  // namespace gpubmc::encoder
