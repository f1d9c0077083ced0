#include "core/buffering/targets.hpp"

#include <algorithm>

#include "core/ir/arithmetic.hpp"
#include "core/ir/control_flow.hpp"
#include "core/ir/liveness.hpp"

namespace gpubmc {
namespace {

constexpr size_t kMaxValues = 16;
// No register of an object's width holds these bits.
constexpr uint64_t kShared = uint64_t{1} << kObjectWidth;
constexpr uint64_t kAllocated = kShared << 1;
constexpr uint64_t kRepeated = kShared << 2;  // it stands for several objects

uint64_t object_in(uint64_t value) { return value & ~kRepeated; }

}  // namespace

bool Target::may_overlap(const Target& other) const {
  if (offset && other.offset) {
    const uint64_t gap = static_cast<uint64_t>(*offset) - static_cast<uint64_t>(*other.offset);
    if (gap >= other.size && 0 - gap >= size) return false;
  }
  return !objects || !other.objects || std::ranges::any_of(*objects, [&](uint64_t object) {
    return other.objects->contains(object_in(object)) || other.objects->contains(object | kRepeated);
  });
}

bool Target::is_one_location() const {
  return offset && objects && objects->size() == 1 && (*objects->begin() & kRepeated) == 0;
}

bool Target::is_shared() const {
  return objects &&
         std::ranges::all_of(*objects, [](uint64_t one) { return (one & (kShared | kRepeated)) == kShared; });
}

Targets::Targets(const Code& code) : code_(code) {
  for (const Function& function : code.functions)
    registers_.emplace_back(function.register_count, std::set<uint64_t>{});
  for (size_t at = 0; at < code.functions.size(); ++at) include_unassigned(make_id<FunctionId>(at));
  do {
    has_grown_ = false;
    for (size_t at = 0; at < code.functions.size(); ++at) propagate(make_id<FunctionId>(at));
  } while (has_grown_);
}

Targets::Values Targets::values(FunctionId function, const Operand& operand) const {
  return operand.is_register ? registers_[index(function)][operand.bits] : std::set{operand.bits};
}

void Targets::include(FunctionId function, const Operand& reg, const Values& more) {
  Values& known = registers_[index(function)][reg.bits];
  if (!known) return;
  const size_t count = known->size();
  if (more) known->insert(more->begin(), more->end());
  if (!more || known->size() > kMaxValues) known.reset();
  has_grown_ = has_grown_ || !known || known->size() != count;
}

// A register that may be used before it is assigned may be 0.
void Targets::include_unassigned(FunctionId id) {
  const Function& function = code_[id];
  const Definitions defined = definitions(function);
  const Dominators dominators(function);
  const auto use = [&](const Operand& operand, size_t at, const Instruction* user) {
    const auto comes_first = [&](const Definition& definition) {
      if (definition.instruction == nullptr) return false;
      if (index(definition.block) == at) return user == nullptr || definition.instruction < user;
      return dominators.dominates(definition.block, make_id<CodeBlockId>(at));
    };
    if (operand.is_register && std::ranges::count(function.parameters, operand) == 0 &&
        std::ranges::none_of(defined[operand.bits], comes_first))
      include(id, operand, std::set<uint64_t>{0});
  };
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    for (const Instruction& instruction : function.blocks[at].body) {
      for (const Operand& operand : instruction.operands) use(operand, at, &instruction);
    }
    for (const Edge& edge : function.blocks[at].end.edges) {
      for (const Edge::Move& move : edge.moves) use(move.from, at, nullptr);
    }
  }
}

Targets::Values Targets::result_of(FunctionId function, const CodeBlock& block, const Instruction& instruction) const {
  const Op op = instruction.op;
  if (op == Op::Shared) return std::set{kShared | instruction.slot};
  if (op == Op::Allocate) {
    const bool runs_once = function == code_.entry && block.loop == kNone<LoopId>;
    return std::set{kAllocated | (runs_once ? 0 : kRepeated) | index(instruction.id)};
  }
  if (op == Op::Move) return values(function, instruction.operands[0]);
  if (op == Op::InBlock) {
    const Values own = values(function, instruction.operands[0]);
    std::set<uint64_t> others;
    for (const uint64_t object : own.value_or(others)) others.insert(object | kRepeated);
    return own ? Values(others) : std::nullopt;
  }
  if (!is_arithmetic(op) && !is_cast(op)) return std::nullopt;
  std::array<uint64_t, 2> in{};
  for (size_t at = 0; at < instruction.operands.size(); ++at) {
    Values known = values(function, instruction.operands[at]);
    if (known && known->empty()) return known;
    if (!known || known->size() > 1 || *known->begin() > mask_of(instruction.operands[at].width)) return std::nullopt;
    in[at] = *known->begin();
  }
  return std::set{evaluate(op, instruction.results[0].width, instruction.operands[0].width, in[0], in[1])};
}

void Targets::propagate(FunctionId function) {
  for (const CodeBlock& block : code_[function].blocks) {
    for (const Instruction& instruction : block.body) {
      if (instruction.op == Op::Select) {
        for (const Operand& choice : std::span(instruction.operands).subspan(1))
          include(function, instruction.results[0], values(function, choice));
        continue;
      }
      for (const Operand& result : instruction.results)
        include(function, result, result_of(function, block, instruction));
      if (!is_invocation(instruction.op)) continue;
      const std::span<const Operand> arguments = instruction.arguments();
      for (const FunctionId callee : callees(function, instruction)) {
        const std::vector<Operand>& parameters = code_[callee].parameters;
        for (size_t at = 0; at < parameters.size(); ++at) {
          const bool fits = at < arguments.size() && arguments[at].width == parameters[at].width;
          include(callee, parameters[at], fits ? values(function, arguments[at]) : std::nullopt);
        }
      }
    }
    for (const Edge& edge : block.end.edges) {
      for (const Edge::Move& move : edge.moves) include(function, move.to, values(function, move.from));
    }
  }
}

Target Targets::of(FunctionId function, const Instruction& access) const {
  Target target{.objects = values(function, access.object()), .size = access.access_size()};
  if (target.objects) target.objects->erase(0);
  if (const Values offsets = values(function, access.offset()); offsets && offsets->size() == 1)
    target.offset = static_cast<int64_t>(*offsets->begin());
  return target;
}

bool Targets::is_of_barrier(FunctionId function, const Instruction& access) const {
  const Target target = of(function, access);
  const auto is_own = [&](uint64_t object) { return code_.shared[static_cast<uint32_t>(object)].zeroed; };
  return is_step(access.access.barrier_use) ||
         (code_.is_asynchronous && target.is_shared() && std::ranges::all_of(*target.objects, is_own));
}

std::vector<FunctionId> Targets::callees(FunctionId function, const Instruction& invocation) const {
  const Values objects = values(function, invocation.operands[0]);
  std::vector<FunctionId> found;
  const auto add = [&](uint64_t object) {
    if (code_.function_at(object) != kNone<FunctionId>) found.push_back(code_.function_at(object));
  };
  if (objects) std::ranges::for_each(*objects, add);
  for (size_t object = 0; !objects && object < code_.objects.size(); ++object) add(object);
  return found;
}

}  // namespace gpubmc
