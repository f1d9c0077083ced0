// Code that looks at the bits of an address. Addresses are fixed numbers here, so a hash of one, or the order of two
// objects, would come out one way only. Such uses get the object's unknown placement added. That is not possible where
// the result leads back to a pointer, or leaves sight through memory; the report then says so.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/KnownBits.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
using namespace llvm::PatternMatch;
namespace {

constexpr uint64_t kBufferAlignment = 256;
constexpr unsigned kVirtualAddressBits = 48;

using Values = SmallSetVector<Value*, 8>;

// The power of two of which the instruction takes the remainder; else 0.
uint64_t modulus(Instruction& user) {
  const APInt* constant = nullptr;
  if (match(&user, m_c_And(m_Value(), m_APInt(constant))) && constant->isIntN(32))
    return PowerOf2Ceil(constant->getZExtValue() + 1);
  const bool is_remainder =
      match(&user, m_URem(m_Value(), m_APInt(constant))) || match(&user, m_SRem(m_Value(), m_APInt(constant)));
  return is_remainder && constant->isPowerOf2() ? constant->getLimitedValue() : 0;
}

class Observation {
 public:
  explicit Observation(CallInst& cast) : pointer_(cast.getArgOperand(0)), layout_(cast.getDataLayout()) {
    addresses_.insert(&cast);
    for (size_t at = 0; at < addresses_.size(); ++at) {  // NOLINT(modernize-loop-convert): the list grows
      for (User* user : addresses_[at]->users()) {
        if (keeps_address(*llvm::cast<Instruction>(user), addresses_[at])) addresses_.insert(user);
      }
    }
  }

  // `placed` has the uses that another cast's observation has dealt with.
  void apply(SmallPtrSetImpl<const Use*>& placed) {
    bool is_fixed = false;
    for (Value* address : addresses_) {
      for (Use* use : SmallVector<Use*>(make_pointer_range(address->uses()))) {
        auto& user = *cast<Instruction>(use->getUser());
        if (!placed.insert(use).second) continue;
        if (uses_high_bits(user, *use)) require_virtual_address(user, address);
        if (addresses_.contains(&user) || isa<IntToPtrInst, ICmpInst>(user) || user.getOpcode() == Instruction::Sub)
          continue;
        if (!isa<BinaryOperator, CastInst>(user) || !can_place(user)) {
          is_fixed = is_fixed || marker_of(user) != Marker::Placement;
          continue;
        }
        IRBuilder<> builder(&user);
        use->set(builder.CreateAdd(address, call_marker(builder, Marker::Placement, address->getType(), {address})));
      }
    }
    if (!is_fixed) return;
    IRBuilder<> builder(cast<Instruction>(addresses_[0]));
    call_marker(builder, Marker::Assumes,
                "an address whose alignment is tested, or which is kept as an integer, has one value only, with its "
                "object at a multiple of 256");
  }

 private:
  static bool keeps_address(Instruction& user, const Value* address) {
    switch (user.getOpcode()) {
      case Instruction::Sub: return user.getOperand(0) == address && !is_cast(user.getOperand(1));
      case Instruction::And: return modulus(user) == 0;
      case Instruction::Add:
      case Instruction::Or:
      case Instruction::Xor:
      case Instruction::PHI:
      case Instruction::Select: return true;
      default: return false;
    }
  }

  static bool is_cast(const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    return isa<PtrToIntOperator>(value) || (instruction != nullptr && marker_of(*instruction) == Marker::AddressOf);
  }

  // As a tag in the bits that no GPU's addresses have.
  bool uses_high_bits(Instruction& user, const Use& address) const {
    if (!isa<BinaryOperator>(user)) return false;
    const KnownBits other = computeKnownBits(user.getOperand(1 - address.getOperandNo()), layout_);
    switch (user.getOpcode()) {
      case Instruction::Or:
      case Instruction::Xor: return other.countMaxActiveBits() > kVirtualAddressBits;
      case Instruction::Add: return other.countMinTrailingZeros() >= kVirtualAddressBits;
      case Instruction::And:
        return other.countMinLeadingZeros() > 0 && other.countMaxActiveBits() >= kVirtualAddressBits - 1;
      default: return user.getOpcode() == Instruction::Shl;
    }
  }

  void require_virtual_address(Instruction& user, Value* address) const {
    if (address != addresses_[0]) return;
    IRBuilder<> builder(&user);
    const unsigned bits = kVirtualAddressBits - (user.getOpcode() == Instruction::Shl ? 1 : 0);
    emit_if(builder, builder.CreateIsNotNull(builder.CreateLShr(address, bits)), [&] {
      call_marker(builder, Marker::Undecided,
                  "this uses the high bits of an address, which are free only in the first 512 variables and "
                  "allocations; check a smaller launch");
    });
  }

  // An access is judged aligned by its offset. So a test of alignment may depend on the placement only if it is the
  // same for all accesses: of the start of a variable.
  bool can_place(Instruction& user) const {
    const uint64_t tested = modulus(user);
    return (tested == 0 || tested > kBufferAlignment || is_start_of_variable(pointer_)) && !leads_back(user);
  }

  static bool is_start_of_variable(Value* pointer, unsigned depth = 3) {
    pointer = pointer->stripPointerCasts();
    const auto is_start = [&](Value* arm) { return depth > 0 && is_start_of_variable(arm, depth - 1); };
    if (auto* choice = dyn_cast<SelectInst>(pointer))
      return is_start(choice->getTrueValue()) && is_start(choice->getFalseValue());
    if (auto* phi = dyn_cast<PHINode>(pointer)) return all_of(phi->incoming_values(), is_start);
    return isa<GlobalVariable>(pointer);
  }

  // Whether the number may become part of a pointer to the same object.
  bool leads_back(Instruction& number) const {
    Values derived;
    derived.insert(&number);
    for (size_t at = 0; at < derived.size(); ++at) {
      for (User* user : derived[at]->users()) {
        if (const auto* element = dyn_cast<GetElementPtrInst>(user)) {
          if (getUnderlyingObject(element, 0) == getUnderlyingObject(pointer_, 0)) return true;
        } else if (isa<IntToPtrInst, StoreInst, ReturnInst>(user) ||
                   (isa<CallInst>(user) && !isa<IntrinsicInst>(user))) {
          return true;
        } else if (!isa<CmpInst>(user)) {
          derived.insert(user);
        }
      }
    }
    return false;
  }

  Value* pointer_;
  const DataLayout& layout_;
  Values addresses_;  // the cast, and what is still an address after it
};

// Null unless it is a pointer, or the user's cast of one.
Value* compared_pointer(Value* operand) {
  if (operand->getType()->isPointerTy()) return operand;
  auto* cast = dyn_cast<CallInst>(operand);
  return cast != nullptr && marker_of(*cast) == Marker::AddressOf ? cast->getArgOperand(0) : nullptr;
}

// Two objects lie in the order of their placements. One object has one, which leaves the comparison to the offsets.
void order_by_placement(ICmpInst& test) {
  std::array<Value*, 2> sides{compared_pointer(test.getOperand(0)), compared_pointer(test.getOperand(1))};
  const auto is_named = [](const Value* pointer) {
    return pointer != nullptr && isa<Argument, GlobalVariable, AllocaInst>(getUnderlyingObject(pointer, 0));
  };
  if (!all_of(sides, is_named) || getUnderlyingObject(sides[0], 0) == getUnderlyingObject(sides[1], 0)) return;
  IRBuilder<> builder(&test);
  for (Value*& side : sides)
    side = call_marker(builder, Marker::Placement, builder.getInt64Ty(),
                       {builder.CreatePtrToInt(side, builder.getInt64Ty())});
  Value* plain = builder.CreateICmp(test.getPredicate(), test.getOperand(0), test.getOperand(1));
  Value* placed = builder.CreateICmp(test.getPredicate(), sides[0], sides[1]);
  replace(test, builder.CreateSelect(builder.CreateICmpEQ(sides[0], sides[1]), plain, placed));
}

bool is_subtracted(const PtrToIntInst& cast) {
  return all_of(cast.users(),
                [](const User* user) { return match(user, m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value()))); });
}

void collect_casts(Value* value, SmallVectorImpl<Constant*>& pointers) {
  auto* expression = dyn_cast<ConstantExpr>(value);
  if (expression == nullptr) return;
  if (expression->getOpcode() == Instruction::PtrToInt) pointers.push_back(expression->getOperand(0));
  for (Value* operand : expression->operand_values()) collect_casts(operand, pointers);
}

}  // namespace

void mark_address_uses(Function& function) {
  SmallVector<Constant*> cast_constants;
  for (Instruction& instruction : instructions(function)) {
    for (Value* operand : instruction.operand_values()) collect_casts(operand, cast_constants);
    if (auto* test = dyn_cast<ICmpInst>(&instruction); test != nullptr && test->isRelational())
      test->setMetadata(kOrderTag, MDNode::get(function.getContext(), {}));
  }
  if (!cast_constants.empty())
    convertUsersOfConstantsToInstructions(cast_constants, &function, /*RemoveDeadConstants=*/false);
  std::vector<PtrToIntInst*> casts = instructions_of<PtrToIntInst>(function);
  erase_if(casts, [](const PtrToIntInst* cast) { return !cast->getType()->isIntegerTy() || is_subtracted(*cast); });
  for (PtrToIntInst* cast : casts) {
    IRBuilder<> builder(cast);
    replace(*cast, call_marker(builder, Marker::AddressOf, builder.getInt64Ty(), {cast->getPointerOperand()}));
  }
}

bool place_addresses(Function& function) {
  for (ICmpInst* test : instructions_of<ICmpInst>(function)) {
    if (test->hasMetadata(kOrderTag)) order_by_placement(*test);
  }
  std::vector<CallInst*> casts = instructions_of<CallInst>(function);
  erase_if(casts, [](const CallInst* call) { return marker_of(*call) != Marker::AddressOf; });
  SmallPtrSet<const Use*, 16> placed;
  for (CallInst* cast : casts) Observation(*cast).apply(placed);
  for (CallInst* cast : casts) replace(*cast, cast->getArgOperand(0));
  return !casts.empty();
}

}  // namespace gpubmc::frontend
