// Constant folding, as far as orders, scopes and the addresses of locals need it.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// Nothing writes a constant, so a read of it cannot race. One that would fault stays.
Value* constant_read(LoadInst& load) {
  const DataLayout& layout = load.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(load.getPointerOperandType()), 0);
  auto* global = dyn_cast<GlobalVariable>(
      load.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
  if (global == nullptr || !global->isConstant() || !global->hasDefinitiveInitializer() || load.isAtomic())
    return nullptr;
  const uint64_t size = layout.getTypeAllocSize(global->getValueType());
  if (offset.uge(size) || offset.getZExtValue() + layout.getTypeStoreSize(load.getType()) > size) return nullptr;
  if (!isAligned(load.getAlign(), offset.getZExtValue())) return nullptr;
  return ConstantFoldLoadFromConst(global->getInitializer(), load.getType(), offset, layout);
}

Value* simplified(Instruction& instruction) {
  if (auto* load = dyn_cast<LoadInst>(&instruction)) return constant_read(*load);
  if (marker_of(instruction) == Marker::IsConstant && isa<ConstantInt>(instruction.getOperand(0))) {
    return ConstantInt::getTrue(instruction.getType());
  }
  if (marker_of(instruction) == Marker::Unspecified) {
    const auto* condition = dyn_cast<Constant>(instruction.getOperand(0));
    return condition != nullptr && condition->isNullValue() ? instruction.getOperand(1) : nullptr;
  }
  if (instruction.mayHaveSideEffects() || instruction.getType()->isVoidTy()) return nullptr;
  Value* value = simplifyInstruction(&instruction, SimplifyQuery(instruction.getDataLayout()).getWithoutUndef());
  // LLVM would go on to take poison for whichever value suits it.
  return isa_and_nonnull<UndefValue>(value) ? nullptr : value;
}

bool fold_instructions(Function& function) {
  bool changed = false;
  const ReversePostOrderTraversal<Function*> order(&function);
  for (BasicBlock* block : order) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (Value* value = simplified(instruction)) {
        replace(instruction, value);
        changed = true;
      }
    }
  }
  for (BasicBlock* block : reverse(order)) {
    for (Instruction& instruction : make_early_inc_range(reverse(*block))) {
      if (isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
    }
  }
  return changed;
}

bool fold_branches(Function& function) {
  bool changed = false;
  for (BasicBlock& block : function) {
    // On a switch that is not constant, LLVM would drop an unreachable default, which is an assertion here.
    auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
    if (choice == nullptr || isa<ConstantInt>(choice->getCondition())) changed |= ConstantFoldTerminator(&block);
  }
  changed |= EliminateUnreachableBlocks(function);
  for (BasicBlock& block : make_early_inc_range(function)) changed |= MergeBlockIntoPredecessor(&block);
  return changed;
}

// The value that follows from the outcome of the election alone; else null.
Constant* given(Value* value, const Instruction& election, bool elected, unsigned depth = 6) {
  if (value == &election) return ConstantInt::get(election.getType(), elected ? 1 : 0);
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return dyn_cast<Constant>(value);
  if (depth == 0 || !isa<CmpInst, SelectInst, CastInst, BinaryOperator>(instruction)) return nullptr;
  SmallVector<Constant*> operands;
  for (Value* operand : instruction->operands()) operands.push_back(given(operand, election, elected, depth - 1));
  if (is_contained(operands, nullptr)) return nullptr;
  return ConstantFoldInstOperands(instruction, operands, instruction->getDataLayout());
}

bool can_reach(BasicBlock& block, const Instruction& election, bool elected) {
  BasicBlock* before = &block == election.getParent() ? nullptr : block.getSinglePredecessor();
  auto* branch = before != nullptr ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  if (branch == nullptr || branch->isUnconditional()) return true;
  auto* taken = dyn_cast_or_null<ConstantInt>(given(branch->getCondition(), election, elected));
  return taken == nullptr || branch->getSuccessor(taken->isOne() ? 0 : 1) == &block;
}

bool fold_tests_of(Value& value, const Instruction& election) {
  bool changed = false;
  for (User* user : SmallVector<User*>(value.users())) {
    auto* test = cast<Instruction>(user);
    Constant* winner = given(test, election, true);
    Constant* loser = given(test, election, false);
    if (winner == nullptr || loser == nullptr) continue;
    if (!can_reach(*test->getParent(), election, true)) winner = loser;
    if (!can_reach(*test->getParent(), election, false)) loser = winner;
    if (winner != loser) {
      changed |= fold_tests_of(*test, election);
    } else if (!test->use_empty()) {
      test->replaceAllUsesWith(winner);
      changed = true;
    }
  }
  return changed;
}

}  // namespace

bool fold(Function& function) {
  bool changed = false;
  for (bool again = true; again; changed |= again) {
    again = fold_instructions(function);
    again |= fold_branches(function);
  }
  return changed;
}

bool fold_elections(Function& function) {
  bool changed = false;
  for (Instruction& instruction : instructions(function)) {
    if (marker_of(instruction) == Marker::CountedBarrier) changed |= fold_tests_of(instruction, instruction);
  }
  return changed;
}

}  // namespace gpubmc::frontend
