// What depends on where objects lie. An address puts each object at a multiple of a large power of two, which is all
// that most code can tell. Where code looks at the bits themselves, as a hash does, passes/addresses.cpp adds the
// object's *placement*: an unknown multiple of its alignment, the same for every thread.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "core/ir/arithmetic.hpp"
#include "frontend/lower/function.hpp"

namespace gpubmc::frontend {
namespace {

// As powers of two.
constexpr unsigned kPlacementBits = 46;
constexpr unsigned kBufferAlignment = 8;
constexpr unsigned kDynamicSharedAlignment = 4;

unsigned alignment_of(const llvm::GlobalVariable& variable) {
  const unsigned declared = llvm::Log2(variable.getPointerAlignment(variable.getDataLayout()));
  return std::min(variable.isDeclaration() ? std::max(declared, kDynamicSharedAlignment) : declared, kBufferAlignment);
}

bool is_used_in(const llvm::Constant& value, const llvm::Function& function) {
  return llvm::any_of(value.users(), [&](const llvm::User* user) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user))
      return instruction->getFunction() == &function;
    return llvm::isa<llvm::ConstantExpr>(user) && is_used_in(*llvm::cast<llvm::Constant>(user), function);
  });
}

}  // namespace

// Adds what the Qualified markers on the way to the pointer demand.
AccessMode FunctionLowering::through(llvm::Value* pointer, AccessMode mode) {
  static_assert(__GPUBMC_IN_ANY == static_cast<unsigned>(StateSpaces::All));
  if (pointer->getType()->getPointerAddressSpace() == __GPUBMC_UNRESTRICTED_SPACE) mode.is_unrestricted = true;
  const auto* marker = llvm::dyn_cast<llvm::CallInst>(llvm::getUnderlyingObject(pointer, 0));
  if (marker != nullptr && marker_of(*marker) == Marker::Qualified) {
    const unsigned demands = selected(*marker, 1);
    mode.state_spaces = static_cast<StateSpaces>(static_cast<unsigned>(mode.state_spaces) & demands);
    mode.is_non_coherent = mode.is_non_coherent || (demands & __GPUBMC_NON_COHERENT) != 0;
    mode.needs_own_block = mode.needs_own_block || (demands & __GPUBMC_IN_OWN_BLOCK) != 0;
    mode.by_any_lane = mode.by_any_lane || (demands & __GPUBMC_BY_ANY_LANE) != 0;
    const bool is_first = pointer->stripPointerCasts() == marker;
    if (is_first) mode.alignment = std::max<unsigned>(mode.alignment, selected(*marker, 2));
    AccessMode outer = through(marker->getArgOperand(0), mode);
    if (!is_first) outer.alignment = mode.alignment;
    return outer;
  }
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(pointer, 0));
  if (variable != nullptr && !program_.is_harness && !variable->getName().starts_with("__gpubmc_") &&
      mode.alignment > 1U << alignment_of(*variable)) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> records;
    variable->getDebugInfo(records);
    const std::string name =
        records.empty() ? readable_name(variable->getName()) : records[0]->getVariable()->getName().str();
    program_.assume("`" + name +
                    "` is taken to be aligned for its widest access, though its declaration does not promise that");
  }
  return mode;
}

Operand FunctionLowering::placement(Operand address) {
  const auto [places, alignments] = program_.placement_tables();
  const Operand object = emit_.pointer(address)[0];
  const Operand entry = emit_.resize(object, 64);
  const Operand lack = emit_.emit(Op::Load, {Operand::of(alignments), entry}, {8}).results[0];
  Operand alignment = emit_(Op::Sub, Operand::constant(kBufferAlignment, 8), lack);
  for (llvm::GlobalVariable& variable : program_.module.globals()) {
    if (variable.getAddressSpace() != kSharedAddressSpace || variable.getName().starts_with("__gpubmc_")) continue;
    if (is_used_in(variable, function_))
      alignment =
          emit_.select(emit_(Op::Eq, object, global(variable)[0]), like(alignment, alignment_of(variable)), alignment);
  }
  Instruction& place = emit_.emit(Op::Load, {Operand::of(places), emit_(Op::Mul, entry, 8)}, {64});
  place.access.alignment = 8;
  const Operand steps = place.results[0];
  const Operand bytes = emit_(Op::And, emit_(Op::Shl, steps, emit_.resize(alignment, 64)), mask_of(kPlacementBits));
  return emit_.select(emit_(Op::Eq, object, 0), like(bytes, 0), bytes);
}

// The difference of two pointers, which is exact even where an address cannot hold their offsets.
std::optional<Operand> FunctionLowering::distance(llvm::Instruction& instruction) {
  using namespace llvm::PatternMatch;
  llvm::Value* to = nullptr;
  llvm::Value* from = nullptr;
  if (!instruction.getType()->isIntegerTy(64) ||
      !match(&instruction, m_Sub(m_PtrToInt(m_Value(to)), m_PtrToInt(m_Value(from)))))
    return std::nullopt;
  const Operand start = Operand::constant(0, 64);
  const Parts a = parts(to);
  const Parts b = parts(from);
  const Operand objects = emit_(Op::Sub, emit_.address({a[0], start}), emit_.address({b[0], start}));
  return emit_(Op::Add, objects, emit_(Op::Sub, a[1], b[1]));
}

ProgramLowering::PlacementTables ProgramLowering::placement_tables() {
  if (!placement_tables_) {
    const TypeId words = debug.array_of(debug.type(llvm::Type::getInt64Ty(module.getContext()), layout));
    const ObjectId places = add(StaticObject{.storage = Storage::Constant,
                                             .unknown_contents = true,
                                             .variable = debug.add(Variable{"placement of object", words})});
    placement_tables_ = {places, add(StaticObject{.storage = Storage::Constant})};
  }
  return *placement_tables_;
}

// An entry says by how many bits the alignment falls short of a buffer's.
void ProgramLowering::fill_alignments() {
  if (!placement_tables_) return;
  std::vector<uint8_t> lacks(code.objects.size());
  for (const auto& [global, id] : objects_) {
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global))
      lacks[index(id)] = kBufferAlignment - alignment_of(*variable);
  }
  code.objects[index(placement_tables_->alignments)].contents = std::move(lacks);
}

}  // namespace gpubmc::frontend
