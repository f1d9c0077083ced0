#include "core/interpreter/interpreter.hpp"

#include <algorithm>

#include "core/ir/arithmetic.hpp"

namespace gpubmc {

Interpreter::Interpreter(const Code& code, const Grid& grid, ThreadId thread, std::span<const Value> arguments)
    : code_(&code), grid_(grid), thread_(thread), place_(grid.place(thread, code.warp_size)) {
  enter(code[grid.function], arguments, Instance{});
}

const Instruction& Interpreter::current() const {
  const Frame& frame = frames_.back();
  return (*frame.function)[frame.block].body[frame.next];
}

Value Interpreter::read(const Operand& operand) const {
  return operand.is_register ? registers_[frames_.back().registers + operand.bits] : Value{operand.bits};
}

void Interpreter::write(const Operand& reg, Value value) {
  registers_[frames_.back().registers + reg.bits] = {value.bits & mask_of(reg.width), value.guessed, value.origin};
}

Value Interpreter::operand(size_t position) const { return read(current().operands[position]); }

Instance Interpreter::context() const {
  return loops_.size() > frames_.back().loops ? loops_.back().context : frames_.back().context;
}

std::vector<SiteId> Interpreter::call_sites() const {
  std::vector<SiteId> sites;
  for (size_t at = frames_.size() - 1; at-- > 0;) {
    const Frame& frame = frames_[at];
    sites.push_back((*frame.function)[frame.block].body[frame.next].site);
  }
  return sites;
}

void Interpreter::decide(Value value, SiteId site) {
  if (value.guessed && !first_guess_) first_guess_ = site;
  depend_on(value.origin);
}

void Interpreter::compute(const Instruction& instruction) {
  std::array<Value, 3> in{};
  const size_t count = instruction.operands.size();
  for (size_t at = 0; at < count; ++at) in[at] = read(instruction.operands[at]);
  const Operand& result = instruction.results[0];
  Value value{0, in[0].guessed || in[1].guessed || in[2].guessed};
  if (instruction.op == Op::Float) {
    const std::array bits{in[0].bits, in[1].bits, in[2].bits};
    value.bits = evaluate(instruction.floating, result.width, std::span(bits).first(count));
  } else if (instruction.op == Op::Select && !in[0].guessed) {
    value = in[in[0].bits != 0 ? 1 : 2];
    in[in[0].bits != 0 ? 2 : 1] = {};
  } else {
    value.bits =
        evaluate(instruction.op, result.width, instruction.operands[0].width, in[0].bits, in[1].bits, in[2].bits);
  }
  if (dependencies_ != nullptr) value.origin = joined(in[0].origin, joined(in[1].origin, in[2].origin));
  write(result, value);
}

bool Interpreter::run_locally(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Position:
      write(instruction.results[0], {grid_.position(thread_, instruction.position, instruction.axis)});
      return true;
    case Op::Unspecified: {
      const Value low = read(instruction.operands[0]);
      const Value span = read(instruction.operands[1]);
      if (span.bits == 0)
        write(instruction.results[0], {low.bits, low.guessed || span.guessed, joined(low.origin, span.origin)});
      return span.bits == 0;
    }
    case Op::SetScope: ambient_ = instruction.access.scope; return true;
    case Op::Commit:
      ++commits_[static_cast<size_t>(instruction.queue)];
      ++progress_.effects;
      return true;
    case Op::SetBlock:
    case Op::SetDevice: {
      const Value number = read(instruction.operands[0]);
      decide(number, instruction.site);
      (instruction.op == Op::SetBlock ? place_.block : place_.device) = static_cast<uint32_t>(number.bits);
      ++progress_.effects;
      return true;
    }
    default:
      if (is_pure(instruction.op)) compute(instruction);
      return is_pure(instruction.op);
  }
}

Grid Interpreter::requested_grid(const std::optional<Selection>& selection) const {
  if (current().op == Op::Issue)
    return agent_grid(code_->function_at(operand(0).bits), current().agent, grid_, thread_, place_);
  std::vector<uint64_t> shape;
  for (const Operand& operand : current().steering()) shape.push_back(read(operand).bits);
  return gpubmc::requested_grid(*code_, current(), shape, selection);
}

std::vector<Value> Interpreter::arguments() const {
  std::vector<Value> values;
  for (const Operand& operand : current().arguments()) values.push_back(read(operand));
  return values;
}

void Interpreter::resume(Value result, bool succeeded) {
  const Instruction& instruction = current();
  bool has_effect = false;
  switch (instruction.op) {
    case Op::Update:
      has_effect = updated_value(instruction, result.bits, read(instruction.written()).bits) != result.bits;
      break;
    case Op::CompareExchange:
      decide({0, result.guessed || read(instruction.expected()).guessed}, instruction.site);
      has_effect = succeeded && read(instruction.written()).bits != result.bits;
      if (!succeeded && read(instruction.expected()).bits == result.bits) ++progress_.chances;
      write(instruction.results[1], {succeeded, false, result.origin});
      break;
    case Op::Unknown: progress_.chances += instruction.is_indeterminate ? 0 : 1; break;
    case Op::Test: {
      const Value phase = read(instruction.tested_phase());
      decide({0, result.guessed || phase.guessed}, instruction.site);
      write(instruction.results[1], {is_live(result.bits)});
      result = {passes(instruction.access.barrier_use, result.bits, phase.bits)};
      break;
    }
    case Op::Load:
    case Op::InBlock:
    case Op::RankOf:
    case Op::ProxyFence:
    case Op::Fence:
    case Op::Shared:
    case Op::Unspecified:
    case Op::Allocate: break;
    default: has_effect = true;
  }
  if (instruction.op == Op::Update || (instruction.op == Op::CompareExchange && succeeded)) {
    if (result.guessed || read(instruction.written()).guessed) ++progress_.guessed_updates;
  }
  if (has_effect) ++progress_.effects;
  if (is_access(instruction.op)) {
    ++progress_.accesses;
    last_tested_builtin_ = instruction.op == Op::Test && instruction.access.barrier_use == BarrierUse::BuiltinStep;
  }
  if (!instruction.results.empty()) write(instruction.results[0], result);
  ++frames_.back().next;
}

void Interpreter::enter(const Function& function, std::span<const Value> arguments, Instance context) {
  frames_.push_back({&function, CodeBlockId{}, 0, registers_.size(), loops_.size(), context});
  registers_.resize(registers_.size() + function.register_count);
  const size_t count = std::min(arguments.size(), function.parameters.size());
  for (size_t at = 0; at < count; ++at) write(function.parameters[at], arguments[at]);
}

std::optional<Action> Interpreter::call(const Instruction& instruction) {
  const Value callee = read(instruction.operands[0]);
  decide(callee, instruction.site);
  const FunctionId function = code_->function_at(callee.bits);
  if (function == kNone<FunctionId>) return Action{.kind = Action::Kind::BadCall, .site = instruction.site};
  const Instance instance = instance_of(context(), instruction.id);
  if (frames_.size() >= kMaxCallDepth || bound_ == instance)
    return Action{.kind = Action::Kind::Bound, .site = instruction.site};
  scratch_.clear();
  for (const Operand& argument : instruction.arguments()) scratch_.push_back(read(argument));
  enter((*code_)[function], scratch_, instance);
  return std::nullopt;
}

void Interpreter::leave(const Terminator& end) {
  scratch_.clear();
  for (const Operand& result : end.operands) scratch_.push_back(read(result));
  registers_.resize(frames_.back().registers);
  loops_.resize(frames_.back().loops);
  frames_.pop_back();
  const std::vector<Operand>& results = current().results;
  scratch_.resize(results.size());
  for (size_t at = 0; at < results.size(); ++at) write(results[at], scratch_[at]);
  ++frames_.back().next;
}

void Interpreter::begin(Iteration& iteration) {
  const Loop& loop = (*code_)[iteration.loop];
  if (!loop.can_idle) return;
  iteration.before = progress_;
  iteration.ambient = ambient_;
  iteration.state.clear();
  for (const Reg reg : loop.state) iteration.state.push_back(read(Operand::of(reg, 0)));
}

std::optional<Action> Interpreter::repeat(Iteration& iteration) {
  const Loop& loop = (*code_)[iteration.loop];
  bool idle = loop.can_idle && iteration.before.effects == progress_.effects && iteration.ambient == ambient_;
  bool guessed = iteration.before.guessed_updates != progress_.guessed_updates;
  for (size_t at = 0; idle && at < loop.state.size(); ++at) {
    const Value now = read(Operand::of(loop.state[at], 0));
    idle = now.bits == iteration.state[at].bits;
    guessed = guessed || now.guessed || iteration.state[at].guessed;
  }
  std::optional<Action> spin;
  if (idle && (!loop.needs_two_idle_iterations || iteration.last_was_idle)) {
    decide({0, guessed}, loop.site);
    spin = Action{.kind = Action::Kind::Idle,
                  .instance = iteration.context,
                  .site = loop.site,
                  .idle_accesses = progress_.accesses - iteration.before.accesses,
                  .idle_by_chance = progress_.chances != iteration.before.chances};
    spin->waits_for_members = spin->idle_accesses > 0 && last_tested_builtin_;
  }
  iteration.last_was_idle = idle;
  if (!idle) ++iteration.repeats;
  iteration.context = next_iteration(iteration.context);
  if (!spin && bound_ == iteration.context) return Action{.kind = Action::Kind::Bound, .site = loop.site};
  begin(iteration);
  if (!spin && reports_iterations_)
    return Action{.kind = Action::Kind::Iteration, .instance = iteration.context, .site = loop.site};
  return spin;
}

std::optional<Action> Interpreter::follow(const Edge& edge) {
  scratch_.clear();
  for (const Edge::Move& move : edge.moves) scratch_.push_back(read(move.from));
  for (size_t at = 0; at < edge.moves.size(); ++at) write(edge.moves[at].to, scratch_[at]);

  Frame& frame = frames_.back();
  const bool goes_back = edge.target <= frame.block;
  frame.block = edge.target;
  frame.next = 0;
  while (loops_.size() > frame.loops && !(*code_)[loops_.back().loop].contains(edge.target)) loops_.pop_back();
  if (goes_back) return repeat(loops_.back());
  const LoopId loop = (*frame.function)[edge.target].loop;
  if (loop != kNone<LoopId> && (*code_)[loop].header == edge.target) {
    const Instance first = first_iteration(context(), loop);
    loops_.push_back({.loop = loop, .context = first});
    begin(loops_.back());
    if (reports_iterations_)
      return Action{.kind = Action::Kind::Iteration, .instance = first, .site = (*code_)[loop].site};
  }
  return std::nullopt;
}

std::optional<Action> Interpreter::branch(const Terminator& end) {
  if (bound_ && *bound_ == branch_instance(context(), frames_.back().block))
    return Action{.kind = Action::Kind::Bound, .site = end.site};
  const Value condition = read(end.operands[0]);
  decide(condition, end.site);
  return follow(end.edges[condition.bits != 0 ? 0 : 1]);
}

Action Interpreter::run(int64_t& fuel) {
  for (; fuel > 0; --fuel) {
    Frame& frame = frames_.back();
    const CodeBlock& block = (*frame.function)[frame.block];
    std::optional<Action> action;
    if (frame.next < block.body.size()) {
      const Instruction& instruction = block.body[frame.next];
      if (run_locally(instruction)) {
        ++frame.next;
      } else if (instruction.op == Op::Call) {
        action = call(instruction);
      } else {
        for (const Operand& operand : instruction.steering()) decide(read(operand), instruction.site);
        if (instruction.op == Op::CompareExchange) depend_on(read(instruction.expected()).origin);
        action = Action{Action::Kind::Instruction, &instruction, nullptr, instance_of(context(), instruction.id),
                        instruction.site};
      }
    } else if (block.end.kind == Terminator::Kind::Jump) {
      action = follow(block.end.edges[0]);
    } else if (block.end.kind == Terminator::Kind::Branch) {
      action = branch(block.end);
    } else if (block.end.kind == Terminator::Kind::Return && in_call()) {
      leave(block.end);
    } else {
      action = Action{.kind = Action::Kind::Stop, .stop = &block.end, .site = block.end.site};
    }
    if (action) {
      --fuel;
      return *action;
    }
  }
  return {.kind = Action::Kind::OutOfFuel};
}

}  // namespace gpubmc
