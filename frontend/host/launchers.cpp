// The functions that runtime/cuda_streams.h calls Launchers, one for each kernel.
#include <llvm/IR/DebugInfo.h>

#include "frontend/adapter.hpp"
#include "frontend/host/sides.hpp"
#include "frontend/markers.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// The sizes of the grid and of a block, the bytes of shared memory, and the device.
constexpr unsigned kShapeValues = kLaunchOperands - 1;

llvm::Function* new_function(Module& module, llvm::Type* result, ArrayRef<llvm::Type*> parameters, const Twine& name) {
  llvm::Function* function = llvm::Function::Create(FunctionType::get(result, parameters, false),
                                                    llvm::Function::InternalLinkage, name, module);
  BasicBlock::Create(module.getContext(), "", function);
  return function;
}

// `values` are the shape, then the adapter's arguments.
Value* launch(IRBuilder<>& builder, llvm::Function& adapter, ArrayRef<Value*> values) {
  SmallVector<Value*> arguments{&adapter};
  append_range(arguments, values);
  return call_marker(builder, Marker::Launch, builder.getInt64Ty(), arguments);
}

// The body of a host thread that joins its first argument, launches, and ends when the grid has.
llvm::Function* deferred_launch(llvm::Function& adapter) {
  IRBuilder<> builder(adapter.getContext());
  SmallVector<llvm::Type*> types{builder.getInt64Ty()};
  types.append(kShapeValues, builder.getInt32Ty());
  append_range(types, adapter.getFunctionType()->params());
  llvm::Function* function = new_function(*adapter.getParent(), builder.getVoidTy(), types, "stream");
  builder.SetInsertPoint(&function->getEntryBlock());
  const SmallVector<Value*> arguments(make_pointer_range(function->args()));
  call_marker(builder, Marker::Join, builder.getVoidTy(), {arguments[0]});
  call_marker(builder, Marker::Join, builder.getVoidTy(), {launch(builder, adapter, ArrayRef(arguments).drop_front())});
  builder.CreateRetVoid();
  return function;
}

llvm::Function* launcher_of(const Kernel& kernel) {
  const std::vector<Parameter> parameters = parameters_of(*kernel.function);
  llvm::Function& adapter = adapt_kernel(kernel, parameters);
  IRBuilder<> builder(adapter.getContext());
  SmallVector<llvm::Type*> types{builder.getPtrTy(), builder.getInt64Ty()};
  types.append(kShapeValues, builder.getInt32Ty());
  llvm::Function* launcher = new_function(*adapter.getParent(), builder.getInt64Ty(), types, "launcher");
  builder.SetInsertPoint(&launcher->getEntryBlock());

  SmallVector<Value*> values(make_pointer_range(drop_begin(launcher->args(), 2)));
  for (const Parameter& parameter : parameters) {
    Value* slot = byte_offset(builder, launcher->getArg(0), sizeof(uint64_t) * parameter.argument->getArgNo());
    Value* address = load_from(builder, builder.getPtrTy(), slot, Align(1));
    for (const Leaf& leaf : parameter.leaves)
      values.push_back(load_from(builder, leaf.type, byte_offset(builder, address, leaf.offset), Align(1)));
  }
  Value* after = launcher->getArg(1);
  BasicBlock* now = BasicBlock::Create(builder.getContext(), "now", launcher);
  BasicBlock* later = BasicBlock::Create(builder.getContext(), "later", launcher);
  builder.CreateCondBr(builder.CreateIsNull(after), now, later);
  builder.SetInsertPoint(now);
  builder.CreateRet(launch(builder, adapter, values));
  builder.SetInsertPoint(later);
  values.insert(values.begin(), {deferred_launch(adapter), ConstantPointerNull::get(builder.getPtrTy()), after});
  builder.CreateRet(call_marker(builder, Marker::Spawn, builder.getInt64Ty(), values));
  return launcher;
}

// Without debug info of its own, the stub takes the line of the launch.
void connect_stub(llvm::Function& stub, llvm::Function& launcher) {
  stripDebugInfo(stub);
  for (CallInst* call : instructions_of<CallInst>(stub)) {
    if (callee_of(*call) == nullptr || callee_of(*call)->getName() != "cudaLaunchKernel") continue;
    call->setCalledFunction(stub.getParent()->getOrInsertFunction("__gpubmc_start_kernel", call->getFunctionType()));
    call->setArgOperand(0, &launcher);
  }
}

}  // namespace

void generate_launchers(Module& program) {
  StringMap<Kernel> kernels;
  for (const Kernel& kernel : kernels_of(program)) kernels[kernel.function->getName()] = kernel;
  std::vector<std::pair<llvm::Function*, const Kernel*>> stubs;
  for (llvm::Function& stub : program) {
    const MDNode* tag = stub.getMetadata(kKernelTag);
    const auto found = tag != nullptr ? kernels.find(cast<MDString>(tag->getOperand(0))->getString()) : kernels.end();
    if (found != kernels.end()) stubs.emplace_back(&stub, &found->second);
  }
  IRBuilder<> builder(program.getContext());
  llvm::Function* lookup = new_function(program, builder.getPtrTy(), {builder.getPtrTy()}, "__gpubmc_launcher_of");
  lookup->setLinkage(llvm::Function::ExternalLinkage);
  builder.SetInsertPoint(&lookup->getEntryBlock());
  Value* chosen = ConstantPointerNull::get(builder.getPtrTy());
  for (const auto& [stub, kernel] : stubs) {
    llvm::Function* launcher = launcher_of(*kernel);
    connect_stub(*stub, *launcher);
    if (stub->hasAddressTaken())
      chosen = builder.CreateSelect(builder.CreateICmpEQ(lookup->getArg(0), stub), launcher, chosen);
  }
  builder.CreateRet(chosen);
}

}  // namespace gpubmc::frontend
