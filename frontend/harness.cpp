// The start of a program with a `main`.
#include <map>

#include "frontend/entry.hpp"
#include "frontend/markers.hpp"

namespace gpubmc::frontend {
namespace {

std::vector<llvm::Function*> constructors_of(llvm::Module& module) {
  const llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr || !list->hasInitializer()) return {};
  std::multimap<uint64_t, llvm::Function*> by_priority;
  for (const llvm::Value* entry : list->getInitializer()->operand_values()) {
    const auto* record = llvm::cast<llvm::Constant>(entry);
    if (auto* function = llvm::dyn_cast<llvm::Function>(record->getAggregateElement(1))) {
      by_priority.emplace(record->getAggregateElement(0U)->getUniqueInteger().getZExtValue(), function);
    }
  }
  const auto functions = llvm::make_second_range(by_priority);
  return {functions.begin(), functions.end()};
}

// Most programs need only the handle of a thread, and are spared the accesses to its record.
bool needs_thread_records(const llvm::Module& module) {
  if (module.getFunction("pthread_self") != nullptr) return true;
  const llvm::Function* join = module.getFunction("pthread_join");
  return join != nullptr && llvm::any_of(join->users(), [&](const llvm::User* user) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
           if (call == nullptr || callee_of(*call) != join || call->arg_size() < 2) return true;
           const auto* result = llvm::dyn_cast<llvm::Constant>(call->getArgOperand(1));
           return result == nullptr || !result->isNullValue();
         });
}

llvm::Constant* add_global(llvm::Module& module, llvm::Constant* value, const char* name) {
  return new llvm::GlobalVariable(module, value->getType(), false, llvm::GlobalValue::InternalLinkage, value, name);
}

}  // namespace

FunctionId run_main(ProgramLowering& program, llvm::Function& main) {
  llvm::Module& module = program.module;
  llvm::LLVMContext& context = module.getContext();
  if (needs_thread_records(module)) module.getOrInsertNamedMetadata(kThreadRecordsTag);
  auto* entry = llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
                                       llvm::Function::InternalLinkage, "start", module);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", entry));
  for (llvm::Function* constructor : constructors_of(module)) builder.CreateCall(entry->getFunctionType(), constructor);

  llvm::PointerType* pointer = builder.getPtrTy();
  llvm::Constant* null = llvm::ConstantPointerNull::get(pointer);
  llvm::Constant* name = add_global(module, llvm::ConstantDataArray::getString(context, "program"), "argv[0]");
  llvm::Constant* argv =
      add_global(module, llvm::ConstantArray::get(llvm::ArrayType::get(pointer, 2), {name, null}), "argv");
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty(), pointer, pointer}, false);
  builder.CreateCall(type, &main, {builder.getInt32(1), argv, add_global(module, null, "envp")});
  builder.CreateRetVoid();

  program.code.assumptions.emplace_back("the program runs from `main`, without arguments");
  const ObjectId object = program.object_of(*entry);
  return program.code.function_at(index(object));
}

}  // namespace gpubmc::frontend
