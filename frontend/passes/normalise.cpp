// Brings clang's output, and IR from elsewhere, to a form on which LLVM's utilities preserve what the user wrote.
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

bool has_line(const Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

// An instruction without a line takes a neighbour's.
void fill_locations(Function& function) {
  DISubprogram* scope = function.getSubprogram();
  if (scope == nullptr) return;
  DebugLoc last = DILocation::get(function.getContext(), scope->getLine(), 1, scope);
  for (BasicBlock& block : function) {
    if (const auto first = find_if(block, has_line); first != block.end()) last = first->getDebugLoc();
    for (Instruction& instruction : block) {
      if (has_line(instruction)) last = instruction.getDebugLoc();
      instruction.setDebugLoc(last);
    }
  }
}

void strip_promises(Instruction& instruction) {
  instruction.dropUnknownNonDebugMetadata({LLVMContext::MD_loop});
  instruction.dropPoisonGeneratingFlags();
  if (isa<FPMathOperator>(instruction)) instruction.copyFastMathFlags(FastMathFlags());
  if (instruction.isVolatile()) instruction.setMetadata(kVolatileTag, MDNode::get(instruction.getContext(), {}));
  if (auto* load = dyn_cast<LoadInst>(&instruction)) load->setVolatile(true);
  if (auto* call = dyn_cast<CallInst>(&instruction); call != nullptr && !isa<IntrinsicInst>(call)) {
    call->setAttributes({});
    call->setTailCallKind(CallInst::TCK_None);
    if (Function* callee = callee_of(*call); callee != nullptr && callee->isDeclaration() && !marker_of(*callee)) {
      callee->setAttributes({});
    }
  }
}

void copy_arguments_passed_by_value(Function& function) {
  IRBuilder<> builder(&function.getEntryBlock().front());
  for (Argument& argument : function.args()) {
    if (!argument.hasByValAttr()) continue;
    Type* type = argument.getParamByValType();
    AllocaInst* copy = builder.CreateAlloca(type);
    argument.replaceAllUsesWith(reinterpret(builder, copy, argument.getType()));
    builder.CreateMemCpy(copy, Align(1), &argument, Align(1), function.getDataLayout().getTypeAllocSize(type));
  }
}

void tag_variables(Function& function) {
  std::vector<std::pair<Instruction*, AllocaInst*>> declarations;
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      Value* address = record.isDbgDeclare() ? record.getAddress() : nullptr;
      auto* local = address != nullptr ? dyn_cast<AllocaInst>(address->stripPointerCasts()) : nullptr;
      if (local == nullptr) continue;
      local->setMetadata(kVariableTag, record.getVariable());
      // A declaration outside the entry block may be reached again. A block's phis are no place for a call.
      if (instruction.getParent()->isEntryBlock() || !local->isStaticAlloca() || isa<PHINode>(instruction)) continue;
      declarations.emplace_back(&instruction, local);
    }
    instruction.dropDbgRecords();
    // IR from elsewhere may say it so instead.
    if (auto* start = dyn_cast<IntrinsicInst>(&instruction);
        start != nullptr && start->getIntrinsicID() == Intrinsic::lifetime_start) {
      if (auto* local = dyn_cast<AllocaInst>(start->getArgOperand(1)->stripPointerCasts()))
        declarations.emplace_back(start, local);
    }
  }
  for (const auto& [before, local] : declarations) {
    IRBuilder<> builder(before);
    call_marker(builder, Marker::Forget, builder.getVoidTy(), {local});
  }
}

}  // namespace

void normalise(Function& function) {
  // Nothing that is modelled throws, so handlers cannot be reached.
  for (InvokeInst* invoke : instructions_of<InvokeInst>(function)) changeToCall(invoke);
  EliminateUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
  for (Instruction& instruction : instructions(function)) strip_promises(instruction);
  copy_arguments_passed_by_value(function);
  function.setAttributes({});
  tag_variables(function);
  fill_locations(function);
}

void adapt_calls(Function& function) {
  for (CallInst* call : instructions_of<CallInst>(function)) {
    Function* callee = callee_of(*call);
    if (callee == nullptr || callee->isDeclaration()) continue;
    call->setCalledOperand(callee);
    if (call->getFunctionType() == callee->getFunctionType()) continue;
    IRBuilder<> builder(call);
    SmallVector<Value*> arguments;
    for (const Argument& parameter : callee->args()) {
      const unsigned position = parameter.getArgNo();
      arguments.push_back(position < call->arg_size()
                              ? reinterpret(builder, call->getArgOperand(position), parameter.getType())
                              : PoisonValue::get(parameter.getType()));
    }
    replace(*call, builder.CreateCall(callee, arguments));
  }
}

}  // namespace gpubmc::frontend
