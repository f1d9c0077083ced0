// Control flow: how paths part, wait for each other and merge.
#include "encoder/unroll/symbolic_state.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/support/invariant.hpp"
#include "encoder/unroll/program_builder.hpp"

namespace gpubmc::encoder {
namespace {

// A register that was never assigned holds 0.
Term choose(Terms& terms, Term condition, Term then, Term otherwise) {
  if (then == otherwise) return then;
  then.width = otherwise.width = std::max(then.width, otherwise.width);
  return terms.select(condition, then, otherwise);
}

}  // namespace

SymbolicState::SymbolicState(UnrollContext& unrolling, ThreadData& thread_data, FunctionId function,
                             std::span<const Term> arguments, Term guard)
    : unrolling_(&unrolling), thread_(&thread_data), guard_(guard) {
  commits.fill(Term::constant(0, 64));
  push_frame(function, arguments, Instance{});
}

bool SymbolicState::Frame::is_whole() const {
  return waiting.empty() && returned.paths == 0 &&
         std::ranges::all_of(loops, [](const Iteration& iteration) { return iteration.back.paths == 0; });
}

bool SymbolicState::is_whole() const { return std::ranges::all_of(frames_, &Frame::is_whole); }

Instance SymbolicState::meeting_point() const {
  const Instruction& barrier = current();
  if (barrier.is_aligned || barrier.op != Op::Barrier || barrier.participants != Participants::Block) return instance();
  return Instance{mix(value(barrier.steering()[1]).addend, static_cast<uint64_t>(barrier.exchange))};
}

void SymbolicState::restrict(Term condition) {
  if (condition == kTrue) return;
  Terms& terms = unrolling_->terms;
  const Term kept = terms.both(guard_, condition);
  const Term lost = terms.both(guard_, !condition);
  for (Frame& frame : frames_) frame.whole = frame.whole == guard_ ? kept : terms.both(frame.whole, !lost);
  guard_ = kept;
}

void SymbolicState::strengthen(Term guard) {
  invariant(is_whole(), "only a whole state gets a new guard");
  guard_ = guard;
  for (Frame& frame : frames_) frame.whole = guard;
}

Stop* SymbolicState::stop(Term condition, Ending ending, SiteId site) {
  const Term guard = unrolling_->terms.both(guard_, condition);
  if (guard == kFalse) return nullptr;
  Stop& added = unrolling_->program.stops.emplace_back(
      Stop{.ending = ending, .guard = guard, .thread = thread_->id, .site = site, .block = thread_->block});
  if (!unrolling_->refinements.stops_are_nodes) {
    restrict(!condition);
    return &added;
  }
  added.node =
      ProgramBuilder(*unrolling_).bridge(thread_of(*this), {.guard = guard, .thread = thread_->id, .place = place});
  if (guard == guard_) guard_ = kFalse;
  return &added;
}

void SymbolicState::refuse(Term condition, std::string_view what) {
  if (Stop* refusal = stop(condition, Ending::Unsupported, current().site)) refusal->message = what;
}

std::unique_ptr<SymbolicState> SymbolicState::fork(Term condition) const {
  auto copy = std::make_unique<SymbolicState>(*this);
  ++thread_->live_states;
  for (Frame& frame : copy->frames_) {
    frame.waiting.clear();
    frame.returned = {};
    for (Iteration& iteration : frame.loops) iteration.back = {};
  }
  copy->strengthen(unrolling_->terms.both(guard_, condition));
  return copy;
}

void SymbolicState::merge(const SymbolicState& other) {
  invariant(is_whole() && other.is_whole() && thread_ == other.thread_, "only whole states of one thread merge");
  Terms& terms = unrolling_->terms;
  for (size_t depth = 0; depth < frames_.size(); ++depth) {
    Frame& mine = frames_[depth];
    const Frame& theirs = other.frames_[depth];
    for (size_t reg = 0; reg < mine.registers.size(); ++reg) {
      mine.registers[reg] = choose(terms, other.guard_, theirs.registers[reg], mine.registers[reg]);
    }
    for (size_t at = 0; at < mine.loops.size(); ++at) {
      mine.loops[at].counted = std::max(mine.loops[at].counted, theirs.loops[at].counted);
      mine.loops[at].took_exit |= theirs.loops[at].took_exit;
    }
  }
  ambient_scope = terms.select(other.guard_, other.ambient_scope, ambient_scope);
  for (size_t at = 0; at < commits.size(); ++at)
    commits[at] = choose(terms, other.guard_, other.commits[at], commits[at]);
  strengthen(terms.either(guard_, other.guard_));
  wait.is_left_over = false;
  --thread_->live_states;
}

[[gnu::noinline]] void SymbolicState::compute(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  const Operand& result = instruction.results[0];
  const Term a = value(operands[0]);
  const Term b = operands.size() > 1 ? value(operands[1]) : Term{};
  const Term c = operands.size() > 2 ? value(operands[2]) : Term{};
  if (instruction.op == Op::Float) {
    const std::array in{a, b, c};
    set(result, unrolling_->terms.floating(instruction.floating, result.width, std::span(in).first(operands.size())));
  } else if (a.is_constant() && b.is_constant() && c.is_constant()) {
    set(result,
        {evaluate(instruction.op, result.width, a.width, a.addend, b.addend, c.addend), TermId{}, result.width});
  } else {
    set(result, unrolling_->terms.apply(instruction.op, result.width, a, b, c));
  }
}

// What terminate() does in the commonest case: the condition is known, no other path waits, and no loop begins or ends.
// False if the case is another.
[[gnu::always_inline]] inline bool SymbolicState::pass_concretely(Frame& frame) {
  const CompactBlock& block = *frame.body;
  if (block.edge_count == 0 || !frame.waiting.empty()) return false;
  size_t side = 0;
  if (block.edge_count == 2) {
    const Term& condition = frame.registers[block.condition];
    if (!condition.is_constant()) return false;
    side = condition.addend == 0 ? 1 : 0;
  }
  const CompactEdge& edge = block.edges[side];
  const uint16_t not_left = block.edge_count == 2 ? block.edges[1 - side].loops_left : 0;
  if (edge.kind == CompactEdge::Kind::Other || not_left > 1) return false;
  if (edge.kind == CompactEdge::Kind::Back) {
    Iteration& iteration = frame.loops.back();
    if (iteration.back.paths != 0 || iteration.took_exit || thread_->steps_left < 0 ||
        (thread_->iterations + 1) % kIterationsPerPoll == 0)
      return false;
    ++thread_->iterations;
    iteration.context = next_iteration(iteration.context);
    iteration.passed_concrete_test = false;
  } else if (not_left == 1) {
    frame.loops.back().passed_concrete_test = true;
  }
  for (const auto& [to, from] : edge.moves) {
    const Term& moved = frame.registers[from];
    frame.registers[to] = moved.is_constant() ? moved : unrolling_->terms.under(guard_, moved);
  }
  frame.block = edge.target;
  frame.body = &frame.compact->blocks[index(edge.target)];
  frame.next = 0;
  return true;
}

[[gnu::flatten]] const Instruction* SymbolicState::next() {
  for (;;) {
    if (guard_ == kFalse && !pick_up()) return nullptr;
    if (guard_ == kFalse) continue;
    Frame& frame = frames_.back();
    Term* const registers = frame.registers.data();
    do {
      const CompactInstruction* const first = frame.body->body.data();
      const CompactInstruction* const end = first + frame.body->body.size();
      for (const CompactInstruction* at = first + frame.next; at != end; ++at) {
        using Kind = CompactInstruction::Kind;
        if (at->kind > Kind::OtherPure) {
          frame.next = at - first;
          return at->whole;
        }
        const uint64_t a = registers[at->first].addend;
        const uint64_t b = registers[at->second].addend;
        const auto assign = [&](uint64_t value) { registers[at->result] = {value, TermId{}, at->width}; };
        if (at->kind == Kind::OtherPure ||
            (index(registers[at->first].node) | index(registers[at->second].node)) != 0) {
          compute(*at->whole);
        } else if (at->kind != Kind::Integer) {
          const bool adds = at->kind == Kind::Indexed;
          const uint64_t wide = at->op == Op::SExt ? to_signed(a, at->from) : a;
          assign(wide);
          const uint64_t product = wide * registers[(++at)->second].addend;
          assign(product);
          if (adds && registers[at[1].first].is_constant()) assign(registers[(++at)->first].addend + product);
        } else if (at->op == Op::Add) {
          assign((a + b) & at->mask);
        } else {
          assign(evaluate(at->op, at->width, at->from, a, b));
        }
      }
      frame.next = end - first;
      thread_->steps_left -= frame.next + 1;
    } while (pass_concretely(frame));
    terminate((*frame.function)[frame.block].end);
  }
}

void SymbolicState::push_frame(FunctionId function, std::span<const Term> arguments, Instance context) {
  const Function& callee = unrolling_->code[function];
  std::optional<CompactFunction>& compacted = unrolling_->compacted[index(function)];
  if (!compacted) compacted = encoder::compact(unrolling_->code, function, unrolling_->slice);
  Frame& frame = frames_.emplace_back(Frame{.id = function,
                                            .function = &callee,
                                            .slice = &unrolling_->slice[function],
                                            .compact = &*compacted,
                                            .registers = compacted->registers,
                                            .context = context,
                                            .entry_guard = guard_,
                                            .whole = guard_});
  frame.body = frame.compact->blocks.data();
  for (size_t at = 0; at < std::min(arguments.size(), callee.parameters.size()); ++at) {
    set(callee.parameters[at], unrolling_->terms.resize(arguments[at], callee.parameters[at].width));
  }
}

void SymbolicState::call(FunctionId function) {
  const Instruction& instruction = current();
  spend_steps(instruction.site, instance());
  const auto earlier =
      std::find_if(frames_.rbegin(), frames_.rend(), [&](const Frame& frame) { return frame.id == function; });
  const uint64_t depth =
      earlier == frames_.rend() ? 0 : earlier->symbolic_depth + (earlier->entry_guard == guard_ ? 0 : 1);
  const BoundId bound = unrolling_->bounds.of(function);
  if (depth > unrolling_->bounds[bound]) stop_at_bound(kTrue, bound, instruction.site, instance());
  if (frames_.size() >= kMaxCallDepth) stop_at_bound(kTrue, kDepthBound, instruction.site, instance());
  if (guard_ == kFalse) return;
  scratch_.clear();
  for (const Operand& argument : instruction.arguments()) scratch_.push_back(value(argument));
  push_frame(function, scratch_, instance());
  frames_.back().symbolic_depth = depth;
}

void SymbolicState::leave() {
  Frame& callee = frames_.back();
  Waiting returned = std::move(callee.returned);
  guard_ = returned.paths > (unrolling_->refinements.stops_are_nodes ? 0 : 1) ? callee.whole : returned.guard;
  frames_.pop_back();
  if (frames_.empty() || guard_ == kFalse) return;
  take_thread_values(returned.values);
  const std::vector<Operand>& results = current().results;
  for (size_t at = 0; at < results.size(); ++at) {
    set(results[at],
        at < returned.values.size() ? unrolling_->terms.resize(returned.values[at], results[at].width) : Term{});
  }
  advance();
}

[[gnu::noinline]] void SymbolicState::terminate(const Terminator& end) {
  using Kind = Terminator::Kind;
  if (end.kind == Kind::Jump) return take(end.edges[0]);
  if (end.kind == Kind::Branch) return branch(end);
  if (end.kind == Kind::Return && frames_.size() > 1) {
    scratch_.clear();
    for (const Operand& result : end.operands) scratch_.push_back(value(result));
    gather(frames_.back().returned, std::exchange(guard_, kFalse));
  } else if (end.kind == Kind::Return || end.kind == Kind::Exit) {
    const Term exited = unrolling_->terms.either(thread_->exited, guard_);
    if (std::exchange(thread_->exited, exited) != exited) ++thread_->exit_paths;
    restrict(kFalse);
  } else {
    fail(kTrue, end);
  }
}

void SymbolicState::fail(Term condition, const Terminator& end) {
  if (Stop* failure = stop(condition, ending_of(end.kind), end.site)) failure->message = end.message;
}

void SymbolicState::branch(const Terminator& end) {
  Terms& terms = unrolling_->terms;
  Term condition = value(end.operands[0]);
  if (!condition.is_constant() && terms.both(guard_, condition) == kFalse) condition = kFalse;
  if (!condition.is_constant() && terms.both(guard_, !condition) == kFalse) condition = kTrue;
  const std::array sides{condition, !condition};
  for (size_t side = 0; side < 2; ++side) note_exit_test(end.edges[side].target, sides[side] != kFalse);
  if (condition.is_constant()) return take(end.edges[condition == kTrue ? 0 : 1]);

  // A side that only stops does so at once, so that the path that passes the check stays whole.
  for (size_t side = 0; side < 2; ++side) {
    const CodeBlock& target = (*frames_.back().function)[end.edges[side].target];
    if (target.only_stops()) {
      fail(sides[side], target.end);
    } else if (!cut_at_exit_test(sides[side], end.edges[side].target, end.edges[1 - side].target)) {
      continue;
    }
    return take(end.edges[1 - side]);
  }
  const Term before = guard_;
  for (size_t side = 0; side < 2; ++side) {
    guard_ = terms.both(before, sides[side]);
    set_aside(end.edges[side]);
  }
}

void SymbolicState::apply_moves(const Edge& edge) {
  if (edge.moves.empty()) return;
  const std::vector<bool>& live = frames_.back().slice->live;
  scratch_.clear();
  for (const Edge::Move& move : edge.moves) {
    if (live[move.to.bits]) scratch_.push_back(value(move.from));
  }
  size_t at = 0;
  for (const Edge::Move& move : edge.moves) {
    if (live[move.to.bits]) set(move.to, scratch_[at++]);
  }
}

// Whether no waiting path has to be taken before the current one goes on at `target`.
bool SymbolicState::is_next(CodeBlockId target) const {
  const Frame& frame = frames_.back();
  const CodeBlockId first_waiting = frame.waiting.empty() ? kNone<CodeBlockId> : frame.waiting.back().block;
  for (const auto& iteration : std::views::reverse(frame.loops)) {
    const Loop& loop = unrolling_->code[iteration.loop];
    if (loop.contains(target) && loop.header != target) break;
    if (iteration.back.paths != 0 || first_waiting < loop.end) return false;
    if (loop.header == target) return true;
  }
  return target < first_waiting;
}

void SymbolicState::take(const Edge& edge) {
  if (!is_next(edge.target)) return set_aside(edge);
  apply_moves(edge);
  Frame& frame = frames_.back();
  while (!frame.loops.empty() && !unrolling_->code[frame.loops.back().loop].contains(edge.target))
    frame.loops.pop_back();
  edge.target <= frame.block ? repeat() : go_to(edge.target);
}

// Takes the values from scratch_.
void SymbolicState::gather(Waiting& waiting, Term guard) {
  Terms& terms = unrolling_->terms;
  if (unrolling_->code.is_asynchronous) scratch_.insert(scratch_.end(), commits.begin(), commits.end());
  scratch_.push_back(ambient_scope);
  if (waiting.paths++ == 0) waiting.values = scratch_;
  for (size_t at = 0; at < scratch_.size(); ++at)
    waiting.values[at] = choose(terms, guard, scratch_[at], waiting.values[at]);
  waiting.guard = terms.either(waiting.guard, guard);
}

// Leaves the registers as they are, since the other edge of a branch still needs them.
void SymbolicState::set_aside(const Edge& edge) {
  Frame& frame = frames_.back();
  scratch_.clear();
  for (const Reg reg : (*frame.function)[edge.target].carried) {
    if (!frame.slice->live[index(reg)]) continue;
    const auto move = std::ranges::find(edge.moves, reg, [](const Edge::Move& m) { return m.to.reg(); });
    scratch_.push_back(move == edge.moves.end() ? frame.registers[index(reg)] : value(move->from));
  }
  Waiting* waiting = nullptr;
  if (edge.target <= frame.block) {
    const auto is_target = [&](const Iteration& iteration) {
      return unrolling_->code[iteration.loop].header == edge.target;
    };
    waiting = &std::ranges::find_if(frame.loops, is_target)->back;
  } else {
    auto at = std::ranges::lower_bound(frame.waiting, edge.target, std::greater(), &Waiting::block);
    if (at == frame.waiting.end() || at->block != edge.target) at = frame.waiting.insert(at, Waiting{});
    waiting = &*at;
  }
  waiting->block = edge.target;
  gather(*waiting, std::exchange(guard_, kFalse));
}

// Takes what gather() has put at their end.
void SymbolicState::take_thread_values(std::vector<Term>& values) {
  ambient_scope = values.back();
  values.pop_back();
  if (!unrolling_->code.is_asynchronous) return;
  std::copy(values.end() - kQueues, values.end(), commits.begin());
  values.resize(values.size() - kQueues);
}

void SymbolicState::restore(Waiting waiting) {
  Frame& frame = frames_.back();
  size_t at = 0;
  for (const Reg reg : (*frame.function)[waiting.block].carried) {
    if (frame.slice->live[index(reg)]) frame.registers[index(reg)] = waiting.values[at++];
  }
  take_thread_values(waiting.values);
  // When all paths have met again the guard is the one that they parted under, less those that stopped.
  const bool is_alone = frame.is_whole();
  guard_ = waiting.guard;
  if (waiting.paths > 1) guard_ = is_alone ? frame.whole : unrolling_->terms.both(frame.whole, guard_);
  if (is_alone && unrolling_->refinements.stops_are_nodes) guard_ = frame.whole;
  if (is_alone) frame.whole = guard_;
}

// Makes the earliest waiting path the current one. False when the state has ended.
[[gnu::noinline]] bool SymbolicState::pick_up() {
  if (frames_.empty()) return false;
  Frame& frame = frames_.back();
  const CodeBlockId first = frame.waiting.empty() ? kNone<CodeBlockId> : frame.waiting.back().block;
  for (; !frame.loops.empty() && first >= unrolling_->code[frame.loops.back().loop].end; frame.loops.pop_back()) {
    if (frame.loops.back().back.paths == 0) continue;
    restore(std::exchange(frame.loops.back().back, {}));
    repeat();
    return true;
  }
  if (frame.waiting.empty()) {
    leave();
    return !frames_.empty();
  }
  Waiting waiting = std::move(frame.waiting.back());
  frame.waiting.pop_back();
  restore(std::move(waiting));
  go_to(first);
  return true;
}

void SymbolicState::go_to(CodeBlockId block) {
  Frame& frame = frames_.back();
  frame.block = block;
  frame.body = &frame.compact->blocks[index(block)];
  frame.next = 0;
  const LoopId loop = (*frame.function)[block].loop;
  if (loop == kNone<LoopId> || unrolling_->code[loop].header != block) return;
  if (!frame.loops.empty() && frame.loops.back().loop == loop) return;
  const Instance first = first_iteration(context(), loop);
  begin(frame.loops.emplace_back(Iteration{.loop = loop, .context = first}));
}

}  // namespace gpubmc::encoder
