#include "frontend/adapter.hpp"

#include "frontend/markers.hpp"
#include "frontend/passes/shared_layout.hpp"

namespace gpubmc::frontend {
namespace {

llvm::Value* assemble(llvm::IRBuilder<>& builder, const Parameter& parameter, llvm::Argument*& next) {
  if (parameter.fixed != nullptr) return parameter.fixed;
  if (!parameter.is_compound) return next++;
  llvm::Value* local = builder.CreateAlloca(parameter.type);
  for (const Leaf& leaf : parameter.leaves)
    store_to(builder, next++, byte_offset(builder, local, leaf.offset), llvm::Align(1));
  if (parameter.argument->hasByValAttr()) return reinterpret(builder, local, parameter.argument->getType());
  return builder.CreateLoad(parameter.type, local);
}

}  // namespace

std::vector<Parameter> parameters_of(llvm::Function& kernel) {
  std::vector<Parameter> parameters;
  for (llvm::Argument& argument : kernel.args()) {
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const bool is_compound = argument.hasByValAttr() || type->isAggregateType() || type->isVectorTy();
    parameters.push_back({&argument, type, is_compound, leaves_of(type, kernel.getDataLayout())});
  }
  return parameters;
}

std::string name_of(const llvm::Argument& argument) {
  const llvm::StringRef name = argument.getName().split('.').first;
  return name.empty() ? "arg" + std::to_string(argument.getArgNo()) : name.str();
}

llvm::Function& adapt_kernel(const Kernel& kernel, const std::vector<Parameter>& parameters) {
  llvm::Module& module = *kernel.function->getParent();
  llvm::LLVMContext& context = module.getContext();
  std::vector<llvm::Type*> passed;
  for (const Parameter& parameter : parameters) {
    if (parameter.fixed != nullptr) continue;
    for (const Leaf& leaf : parameter.leaves) passed.push_back(leaf.type);
  }
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), passed, false);
  auto* adapter = llvm::Function::Create(type, llvm::Function::InternalLinkage, kernel.name + ".adapter", module);
  adapter->setMetadata(kAdapterTag, llvm::MDNode::get(context, {}));
  adapter->setMetadata(kSharedLayoutTag, kernel.function->getMetadata(kSharedLayoutTag));
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", adapter));
  llvm::SmallVector<llvm::Value*> arguments;
  llvm::Argument* next = adapter->arg_begin();
  for (const Parameter& parameter : parameters) arguments.push_back(assemble(builder, parameter, next));
  // A call without a location adds no frame to the sites that it inlines.
  builder.CreateCall(kernel.function, arguments);
  llvm::Instruction* end = builder.CreateRetVoid();
  for (const llvm::ReturnInst* original : instructions_of<llvm::ReturnInst>(*kernel.function))
    end->setDebugLoc(original->getDebugLoc());
  return *adapter;
}

}  // namespace gpubmc::frontend
