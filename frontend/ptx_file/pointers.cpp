#include "frontend/ptx_file/pointers.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/passes/passes.hpp"
#include "frontend/passes/shared_layout.hpp"
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx_file {
using namespace llvm;
using namespace llvm::PatternMatch;
namespace {

using llvm::Instruction;  // not that of Code

// A mask of these bits tests or changes an address's alignment, and keeps it near where it was.
constexpr unsigned kLowBits = 12;

bool is_low(const Value* value) {
  const APInt* mask = nullptr;
  return match(value, m_APInt(mask)) && mask->isIntN(kLowBits);
}

bool clears_low_bits(const Value* value) {
  const APInt* mask = nullptr;
  return match(value, m_APInt(mask)) && (~*mask).isIntN(kLowBits);
}

bool is_uninitialised(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  return call != nullptr && marker_of(*call) == Marker::Unknown && !call->arg_empty();
}

// The operands of which a phi or a select is one.
auto choices_of(Instruction& choice) { return drop_begin(choice.operands(), isa<SelectInst>(choice) ? 1 : 0); }

struct Origin {
  enum Kind : uint8_t {
    Unset,    // no value has reached it
    Number,   // no address went into it
    Pointer,  // a pointer plus a number
    Shared,   // the shared address of `variable`, plus a number
    Mixed,    // anything else, such as a difference, which may lead from one object to another
  };
  Kind kind = Unset;
  GlobalVariable* variable = nullptr;
  bool operator==(const Origin&) const = default;
};

Origin join(Origin a, Origin b) {
  if (a.kind > b.kind) std::swap(a, b);
  if (a.kind == Origin::Unset || a == b || b.kind == Origin::Pointer) return b;
  return {Origin::Mixed};
}

class Origins {
 public:
  explicit Origins(llvm::Function& function) {
    for (BasicBlock* block : ReversePostOrderTraversal<llvm::Function*>(&function))
      append_range(order, make_pointer_range(*block));
    for (bool changed = true; changed;) {
      changed = false;
      for (Instruction* instruction : order) {
        if (!is_wide(instruction)) continue;
        const Origin next = join((*this)[instruction], transfer(*instruction));
        changed |= std::exchange(origins_[instruction], next) != next;
      }
    }
  }

  Origin operator[](const Value* value) const {
    return isa<Instruction>(value) && is_wide(value) ? origins_.lookup(value) : Origin{Origin::Number};
  }
  bool is_pointer(const Value* value) const { return (*this)[value].kind == Origin::Pointer; }

  std::vector<Instruction*> order;  // each after its operands, but for phis

 private:
  static bool is_wide(const Value* value) {
    return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() >= 32;
  }

  Origin transfer(Instruction& instruction) const {
    if (isa<PtrToIntInst>(instruction))
      return {instruction.getType()->isIntegerTy(64) ? Origin::Pointer : Origin::Mixed};
    if (is_uninitialised(&instruction)) return {};
    if (marker_of(instruction) == Marker::SharedAddress) {
      auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(instruction.getOperand(0), 0));
      if (variable == nullptr || variable->getAddressSpace() != ptx::kSharedSpace) return {Origin::Mixed};
      return {Origin::Shared, variable};
    }
    if (isa<PHINode, SelectInst>(instruction)) {
      Origin all;
      for (const Value* choice : choices_of(instruction)) all = join(all, (*this)[choice]);
      return all;
    }
    if (instruction.getOpcode() == Instruction::And && any_of(instruction.operand_values(), is_low))
      return {Origin::Number};
    const Use* address = nullptr;
    for (const Use& operand : instruction.operands()) {
      const Origin::Kind kind = (*this)[operand].kind;
      if (kind == Origin::Unset) return {};
      if (kind != Origin::Number && std::exchange(address, &operand) != nullptr) return {Origin::Mixed};
    }
    if (address == nullptr) return {Origin::Number};
    const Origin origin = (*this)[*address];
    return keeps(instruction, address->getOperandNo(), origin.kind == Origin::Shared) ? origin : Origin{Origin::Mixed};
  }

  // Whether the result is still an address in the same object, if only that operand is one.
  static bool keeps(const Instruction& instruction, unsigned operand, bool is_shared) {
    if (isa<ZExtInst, SExtInst, TruncInst>(instruction)) return is_shared;
    if (!isa<BinaryOperator>(instruction)) return false;
    const Value* other = instruction.getOperand(1 - operand);
    switch (instruction.getOpcode()) {
      case Instruction::Add: return true;
      case Instruction::Sub: return operand == 0;
      case Instruction::Or:
      case Instruction::Xor: return is_shared || is_low(other);
      case Instruction::And: return clears_low_bits(other) || (is_shared && match(other, m_SpecificInt(UINT32_MAX)));
      default: return false;
    }
  }

  DenseMap<const Value*, Origin> origins_;
};

// Computes a pointer beside each integer that is one, for the uses that can take it. Other uses keep the integer.
class Rewriter {
 public:
  explicit Rewriter(llvm::Function& function) : origins_(function), function_(function) {}

  bool rewrite() {
    std::vector<std::pair<Instruction*, Value*>> conversions;
    std::vector<ICmpInst*> comparisons;
    bool changed = false;
    std::vector<Instruction*> shared;
    for (Instruction* instruction : origins_.order) {
      if (Value* address = converted(*instruction); address != nullptr && origins_.is_pointer(address)) {
        conversions.emplace_back(instruction, address);
        need(address);
      } else if (isa<ICmpInst>(instruction) && compares_pointers(*instruction)) {
        comparisons.push_back(cast<ICmpInst>(instruction));
        for (Value* operand : instruction->operand_values()) need(operand);
      } else if (marker_of(*instruction) == Marker::SharedPointer) {
        shared.push_back(instruction);
      }
    }
    build();
    for (ICmpInst* test : comparisons) {
      IRBuilder<> builder(test);
      replace(*test, builder.CreateICmp(test->getPredicate(), pointer(builder, test->getOperand(0)),
                                        pointer(builder, test->getOperand(1))));
    }
    // A conversion may itself be the pointer of another integer.
    for (const auto& [conversion, address] : conversions) conversion->replaceAllUsesWith(pointers_[address]);
    for (Instruction* conversion : make_first_range(conversions)) conversion->eraseFromParent();
    for (Instruction* call : shared) changed |= point_into_variable(*call);
    return changed || !conversions.empty();
  }

 private:
  // The integer that the instruction makes a pointer of. The low half of a generic address serves as a shared one.
  static Value* converted(Instruction& instruction) {
    if (isa<IntToPtrInst>(instruction)) return instruction.getOperand(0);
    Value* whole = nullptr;
    const bool is_shared = marker_of(instruction) == Marker::SharedPointer &&
                           match(instruction.getOperand(0),
                                 m_And(m_CombineOr(m_ZExt(m_Trunc(m_Value(whole))), m_Value(whole)), m_Value()));
    return is_shared ? whole : nullptr;
  }

  bool compares_pointers(const Instruction& test) const {
    return origins_.is_pointer(test.getOperand(0)) &&
           (origins_.is_pointer(test.getOperand(1)) || match(test.getOperand(1), m_Zero()));
  }

  void need(Value* address) {
    for (SmallVector<Value*> pending{address}; !pending.empty();) {
      Value* next = pending.pop_back_val();
      if (origins_.is_pointer(next) && pointers_.try_emplace(next).second)
        append_range(pending, cast<Instruction>(next)->operand_values());
    }
  }

  Value* pointer(IRBuilder<>& builder, Value* address) {
    if (origins_.is_pointer(address)) return pointers_[address];
    return builder.CreateIntToPtr(address, builder.getPtrTy());
  }

  void build() {
    std::vector<PHINode*> phis;
    for (Instruction* address : origins_.order) {
      if (!pointers_.contains(address)) continue;
      IRBuilder<> builder(address);
      if (auto* phi = dyn_cast<PHINode>(address)) phis.push_back(phi);
      Value* made = isa<PHINode>(address) ? builder.CreatePHI(builder.getPtrTy(), 2) : derive(builder, *address);
      pointers_[address] = made;
    }
    for (PHINode* phi : phis) {
      for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        IRBuilder<> builder(block->getTerminator());
        cast<PHINode>(*pointers_[phi]).addIncoming(pointer(builder, value), block);
      }
    }
  }

  Value* derive(IRBuilder<>& builder, Instruction& address) {
    if (isa<PtrToIntInst>(address)) return reinterpret(builder, address.getOperand(0), builder.getPtrTy());
    if (isa<SelectInst>(address)) {
      Value* first = pointer(builder, address.getOperand(1));
      return builder.CreateSelect(address.getOperand(0), first, pointer(builder, address.getOperand(2)));
    }
    const unsigned at = origins_.is_pointer(address.getOperand(0)) ? 0 : 1;
    Value* base = pointer(builder, address.getOperand(at));
    Value* step = address.getOperand(1 - at);
    if (address.getOpcode() == Instruction::Sub) step = builder.CreateNeg(step);
    if (address.isBitwiseLogicOp()) {
      Value* low = builder.CreateAnd(address.getOperand(at), maskTrailingOnes<uint64_t>(kLowBits));
      step = builder.CreateSub(builder.CreateBinOp(cast<BinaryOperator>(address).getOpcode(), low, step), low);
    }
    return builder.CreatePtrAdd(base, step);
  }

  // In a cluster, arithmetic on an address may lead to another block.
  bool point_into_variable(Instruction& call) {
    const Origin origin = origins_[call.getOperand(0)];
    if (origin.kind != Origin::Shared || function_.hasMetadata(kClusterAddressesTag)) return false;
    IRBuilder<> builder(&call);
    Value* start = reinterpret(builder, origin.variable, builder.getPtrTy());
    Value* base = call_marker(builder, Marker::SharedAddress, builder.getInt64Ty(), {start});
    Value* offset = builder.CreateSub(builder.CreateTrunc(converted(call), builder.getInt32Ty()),
                                      builder.CreateTrunc(base, builder.getInt32Ty()));
    replace(call, builder.CreatePtrAdd(start, builder.CreateSExt(offset, builder.getInt64Ty())));
    return true;
  }

  const Origins origins_;
  llvm::Function& function_;
  DenseMap<Value*, WeakTrackingVH> pointers_;
};

// A plain access at an aligned place of a local variable meets its demands, which would keep the variable in memory.
bool meets_demands(const CallInst& qualified) {
  APInt offset(64, 0);
  const auto* local = dyn_cast<AllocaInst>(
      qualified.getArgOperand(0)->stripAndAccumulateConstantOffsets(qualified.getDataLayout(), offset, true));
  const auto number = [&](unsigned at) { return cast<ConstantInt>(qualified.getArgOperand(at))->getZExtValue(); };
  return local != nullptr && (number(1) == __GPUBMC_IN_ANY || number(1) == __GPUBMC_IN_LOCAL) &&
         offset.urem(std::max<uint64_t>(number(2), 1)) == 0;
}

// Unlike fold(), it keeps the loads whose values are not used.
bool tidy(llvm::Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isa<ExtractValueInst>(instruction)) {
      const SimplifyQuery query = SimplifyQuery(function.getDataLayout()).getWithoutUndef();
      if (Value* word = simplifyInstruction(&instruction, query)) replace(instruction, word);
    } else if (marker_of(instruction) == Marker::Qualified && meets_demands(cast<CallInst>(instruction))) {
      replace(instruction, instruction.getOperand(0));
    }
  }
  // What is left of an address that was computed as an integer would count as its escape.
  SetVector<Instruction*> live;
  const auto is_arithmetic = IsaPred<BinaryOperator, CastInst, PHINode, SelectInst>;
  for (Instruction& instruction : instructions(function)) {
    if (!is_arithmetic(instruction)) live.insert(&instruction);
  }
  for (size_t at = 0; at < live.size(); ++at) {  // NOLINT(modernize-loop-convert): the list grows
    for (Value* operand : live[at]->operand_values()) {
      if (auto* instruction = dyn_cast<Instruction>(operand)) live.insert(instruction);
    }
  }
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!live.contains(&instruction)) replace(instruction, nullptr);
  }
  return promote_locals(function);
}

// Goes back from the integers that are made pointers of to the values that they start from.
class Bases {
 public:
  Bases(llvm::Function& function, function_ref<bool(Value&)> is_number) : origins_(function) {
    for (Argument& argument : function.args()) consider(argument, is_number);
    for (Instruction* instruction : origins_.order) consider(*instruction, is_number);
    for (size_t at = 0; at < candidates_.size(); ++at) {  // NOLINT(modernize-loop-convert): the list grows
      for (const Use& use : candidates_[at]->uses()) {
        if (passes_on(use)) candidates_.insert(use.getUser());
      }
    }
  }

  // Those that are plain; with `is_open`, also those behind a sum of two that may be.
  SetVector<Value*> behind(ArrayRef<Value*> addresses, bool is_open) const {
    SetVector<Value*> seen(addresses.begin(), addresses.end());
    SetVector<Value*> bases;
    for (size_t at = 0; at < seen.size(); ++at) {  // NOLINT(modernize-loop-convert): the list grows
      if (origins_[seen[at]].kind != Origin::Number) continue;
      if (is_start(*seen[at])) bases.insert(seen[at]);
      auto* instruction = dyn_cast<Instruction>(seen[at]);
      if (instruction == nullptr) continue;
      SmallVector<Value*> operands;
      for (const Use& operand : instruction->operands()) {
        if (passes_on(operand) && candidates_.contains(operand)) operands.push_back(operand);
      }
      if (is_open || operands.size() == 1 || !isa<BinaryOperator>(instruction))
        seen.insert(operands.begin(), operands.end());
    }
    return bases;
  }

 private:
  static bool is_start(const Value& value) {
    if (!value.getType()->isIntegerTy(64) || isa<IntrinsicInst>(value) || is_uninitialised(&value)) return false;
    return isa<Argument, LoadInst, CallInst, ExtractValueInst>(value);
  }

  static bool passes_on(const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    switch (user->getOpcode()) {
      case Instruction::PHI:
      case Instruction::Select:
      case Instruction::Add: return true;
      case Instruction::Sub: return use.getOperandNo() == 0;
      case Instruction::Or: return is_low(user->getOperand(1));
      case Instruction::And: return clears_low_bits(user->getOperand(1));
      default: return false;
    }
  }

  void consider(Value& value, function_ref<bool(Value&)> is_number) {
    if (is_start(value) && !is_number(value)) candidates_.insert(&value);
  }

  const Origins origins_;
  SetVector<Value*> candidates_;
};

std::vector<Value*> converted_integers(llvm::Function& function) {
  std::vector<Value*> integers;
  for (IntToPtrInst* conversion : instructions_of<IntToPtrInst>(function))
    integers.push_back(conversion->getOperand(0));
  return integers;
}

// False if it has no use that would gain.
bool make_pointer(Value& base, llvm::Function& function) {
  if (auto* load = dyn_cast<LoadInst>(&base)) {
    load_as_pointer(*load);
    return true;
  }
  if (all_of(base.users(), IsaPred<IntToPtrInst>)) return false;
  auto* instruction = dyn_cast<Instruction>(&base);
  IRBuilder<> builder(instruction != nullptr ? instruction->getNextNode() : &function.getEntryBlock().front());
  Value* pointer = builder.CreateIntToPtr(&base, builder.getPtrTy());
  base.replaceUsesWithIf(builder.CreatePtrToInt(pointer, base.getType()),
                         [&](const Use& use) { return use.getUser() != pointer; });
  return true;
}

// The integers that go where a pointer that is loaded or received might come from.
std::vector<Value*> passed_integers(llvm::Function& function) {
  std::vector<Value*> stored;
  std::vector<Value*> passed;
  bool loads_pointer = false;
  for (Instruction& instruction : instructions(function)) {
    if (auto* store = dyn_cast<StoreInst>(&instruction)) stored.push_back(store->getValueOperand());
    if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && load->getType()->isPointerTy())
      loads_pointer |= !isa<Argument>(getUnderlyingObject(load->getPointerOperand(), 0));
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && (callee_of(*call) == nullptr || !callee_of(*call)->isDeclaration()))
      append_range(passed, call->args());
  }
  if (loads_pointer) append_range(passed, stored);
  return passed;
}

}  // namespace

void follow_pointers(llvm::Function& function) {
  EliminateUnreachableBlocks(function);
  for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
  for (bool changed = true; changed;) {
    changed = tidy(function);
    changed |= Rewriter(function).rewrite();
  }
}

void load_as_pointer(LoadInst& load) {
  IRBuilder<> builder(&load);
  replace(load,
          builder.CreateAlignedLoad(builder.getPtrTy(), load.getPointerOperand(), load.getAlign(), load.isVolatile()));
}

Values infer_pointers(llvm::Function& function, function_ref<bool(Value&)> is_number) {
  while (true) {
    follow_pointers(function);
    const Bases bases(function, is_number);
    std::vector<Value*> integers = converted_integers(function);
    bool changed = false;
    for (Value* base : bases.behind(integers, false)) changed |= make_pointer(*base, function);
    if (changed) continue;
    append_range(integers, passed_integers(function));
    const SetVector<Value*> open = bases.behind(integers, true);
    return {open.begin(), open.end()};
  }
}

}  // namespace gpubmc::frontend::ptx_file
