// Any text of an `asm`, with operands of each type, becomes valid IR: what cannot be translated becomes a refusal.
#include "frontend/ptx/ptx.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Verifier.h>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  llvm::LLVMContext context;
  llvm::Module module("fuzz", context);
  module.setTargetTriple("nvptx64-nvidia-cuda");
  module.setDataLayout("e-i64:64-i128:128-v16:16-v32:32-n16:32:64");
  llvm::IRBuilder<> builder(context);
  // $0 to $4 are outputs of these types, $5 to $9 inputs of the same, and $10 is a pointer.
  std::vector<llvm::Type*> types{builder.getInt32Ty(), builder.getInt64Ty(), builder.getFloatTy(),
                                 builder.getDoubleTy(), builder.getInt16Ty()};
  llvm::Type* outputs = llvm::StructType::get(context, types);
  types.push_back(builder.getPtrTy());
  llvm::FunctionType* type = llvm::FunctionType::get(outputs, types, false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "f", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  std::vector<llvm::Value*> inputs;
  for (llvm::Argument& argument : function->args()) inputs.push_back(&argument);
  auto* assembly = llvm::InlineAsm::get(type, {data, size}, "=r,=l,=f,=d,=h,r,l,f,d,h,l", true);
  builder.CreateRet(builder.CreateCall(assembly, inputs));

  gpubmc::frontend::expand_ptx(module);
  if (llvm::verifyModule(module, &llvm::errs())) std::abort();
  return 0;
}
