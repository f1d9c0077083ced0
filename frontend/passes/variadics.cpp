// Functions with variable arguments, for x86-64. Its va_arg takes arguments from saved registers while the va_list says
// that some are left, and then from memory. So callers put all extra arguments in memory, and va_start says none are
// left.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr uint64_t kSlotBytes = 8;
constexpr uint64_t kListBytes = 24;
constexpr unsigned kIntegerRegistersEnd = 48;
constexpr unsigned kFloatRegistersEnd = 176;

bool is_for_x86(const Function& function) {
  return function.getFnAttribute("target-cpu").getValueAsString() == "x86-64";
}

// The two halves of a struct in registers are adjacent in memory too. A larger one is not modelled.
bool is_direct_call(const Use& use) {
  const auto* call = dyn_cast<CallBase>(use.getUser());
  if (call == nullptr || !call->isCallee(&use) || call->arg_size() < cast<Function>(use.get())->arg_size())
    return false;
  return none_of(drop_begin(call->args(), cast<Function>(use.get())->arg_size()), [&](const Use& argument) {
    return call->isByValArgument(argument.getOperandNo()) ||
           call->getDataLayout().getTypeStoreSize(argument->getType()) > kSlotBytes;
  });
}

void expand_list_operation(IntrinsicInst& operation, Value* memory) {
  IRBuilder<> builder(&operation);
  Value* list = operation.getArgOperand(0);
  if (operation.getIntrinsicID() == Intrinsic::vastart) {
    store_to(builder, builder.getInt32(kIntegerRegistersEnd), list, Align(1));
    store_to(builder, builder.getInt32(kFloatRegistersEnd), byte_offset(builder, list, 4), Align(1));
    store_to(builder, memory, byte_offset(builder, list, 8), Align(1));
  } else if (operation.getIntrinsicID() == Intrinsic::vacopy) {
    builder.CreateMemCpy(list, Align(4), operation.getArgOperand(1), Align(4), kListBytes);
  }
  operation.eraseFromParent();
}

void pass_in_memory(CallBase& call, Function& fixed) {
  const unsigned named = fixed.arg_size() - 1;
  IRBuilder<> builder(&call.getFunction()->getEntryBlock().front());
  Value* memory = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), call.arg_size() - named));
  builder.SetInsertPoint(&call);
  for (unsigned at = named; at < call.arg_size(); ++at) {
    store_to(builder, call.getArgOperand(at), byte_offset(builder, memory, (at - named) * kSlotBytes), Align(1));
  }
  SmallVector<Value*> arguments(call.arg_begin(), call.arg_begin() + named);
  arguments.push_back(memory);
  CallBase* direct = isa<InvokeInst>(call) ? changeToCall(cast<InvokeInst>(&call)) : &call;
  builder.SetInsertPoint(direct);
  replace(*direct, builder.CreateCall(&fixed, arguments));
}

void make_fixed(Function& variadic) {
  SmallVector<Type*> types(variadic.getFunctionType()->params());
  types.push_back(PointerType::getUnqual(variadic.getContext()));
  Function* fixed = Function::Create(FunctionType::get(variadic.getReturnType(), types, false),
                                     Function::InternalLinkage, "", variadic.getParent());
  fixed->takeName(&variadic);
  fixed->setAttributes(variadic.getAttributes());
  fixed->setSubprogram(variadic.getSubprogram());
  fixed->splice(fixed->begin(), &variadic);
  for (Argument& argument : variadic.args()) argument.replaceAllUsesWith(fixed->getArg(argument.getArgNo()));
  for (IntrinsicInst* call : instructions_of<IntrinsicInst>(*fixed)) {
    if (isa<VAStartInst, VAEndInst, VACopyInst>(call)) expand_list_operation(*call, fixed->getArg(types.size() - 1));
  }
  while (!variadic.use_empty()) pass_in_memory(*cast<CallBase>(variadic.user_back()), *fixed);
  variadic.eraseFromParent();
}

}  // namespace

void expand_variadics(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    if (function.isVarArg() && !function.isDeclaration() && all_of(function.uses(), is_direct_call) &&
        is_for_x86(function))
      make_fixed(function);
  }
}

}  // namespace gpubmc::frontend
