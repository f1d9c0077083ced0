// What runtime/cuda_launches.h calls a Kernel, with its Launcher, for each kernel.
#include <llvm/IR/DebugInfo.h>

#include "frontend/adapter.hpp"
#include "frontend/device_limits.hpp"
#include "frontend/host/sides.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/grants.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// The sizes of the grid and of a block, the bytes of shared memory, the device, whether it is cooperative, the size
// of a cluster, and the predecessor.
constexpr unsigned kShapeValues = kLaunchOperands - 1;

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
  llvm::Function* function = begin_function(builder, *adapter.getParent(), builder.getVoidTy(), types, "stream");
  const SmallVector<Value*> arguments(make_pointer_range(function->args()));
  call_marker(builder, Marker::Join, builder.getVoidTy(), {arguments[0]});
  call_marker(builder, Marker::Join, builder.getVoidTy(), {launch(builder, adapter, ArrayRef(arguments).drop_front())});
  builder.CreateRetVoid();
  return function;
}

llvm::Function* launcher_of(const Kernel& kernel) {
  const std::vector<Parameter> parameters = parameters_of(*kernel.function);
  llvm::Function& adapter = adapt_kernel(kernel, parameters);
  adapter.setMetadata(kDeviceCodeTag, MDNode::get(adapter.getContext(), {}));
  IRBuilder<> builder(adapter.getContext());
  SmallVector<llvm::Type*> types{builder.getPtrTy(), builder.getInt64Ty()};
  types.append(kShapeValues, builder.getInt32Ty());
  llvm::Function* launcher = begin_function(builder, *adapter.getParent(), builder.getInt64Ty(), types, "launcher");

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

Constant* description_of(const Kernel& kernel) {
  Module& program = *kernel.function->getParent();
  IRBuilder<> builder(program.getContext());
  const auto add = [&](Constant* value, bool is_constant, const char* name) {
    return new GlobalVariable(program, value->getType(), is_constant, GlobalValue::InternalLinkage, value, name);
  };
  const uint64_t most_threads = launch_bound_of(*kernel.function).value_or(kMostBlockThreads);
  Constant* settings = Constant::getNullValue(
      ArrayType::get(builder.getInt64Ty(), uint64_t{__GPUBMC_MAX_DEVICES} * __GPUBMC_KERNEL_ATTRIBUTES));
  const ClusterDemands cluster = cluster_demands_of(*kernel.function);
  SmallVector<Constant*> fields{launcher_of(kernel),
                                add(settings, false, "the attributes of a kernel"),
                                builder.getInt32(std::min<uint64_t>(most_threads, kMostBlockThreads)),
                                builder.getInt32(std::min<uint64_t>(static_shared_bytes(*kernel.function), INT32_MAX)),
                                builder.getInt32(cluster.most_blocks),
                                builder.getInt32(cluster.needs_cluster ? 1 : 0)};
  for (const uint32_t extent : cluster.size.value_or(Dim3{{0, 0, 0}}).extent)
    fields.push_back(builder.getInt32(extent));
  return add(ConstantStruct::getAnon(fields), true, "a kernel");
}

// Without debug info of its own, the stub takes the line of the launch.
void connect_stub(llvm::Function& stub, Constant& description) {
  stripDebugInfo(stub);
  for (CallInst* call : instructions_of<CallInst>(stub)) {
    if (callee_of(*call) == nullptr || callee_of(*call)->getName() != "cudaLaunchKernel") continue;
    call->setCalledFunction(stub.getParent()->getOrInsertFunction("__gpubmc_start_kernel", call->getFunctionType()));
    call->setArgOperand(0, &description);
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
  llvm::Function* lookup =
      begin_function(builder, program, builder.getPtrTy(), {builder.getPtrTy()}, "__gpubmc_kernel_at");
  lookup->setLinkage(llvm::Function::ExternalLinkage);
  Value* chosen = ConstantPointerNull::get(builder.getPtrTy());
  for (const auto& [stub, kernel] : stubs) {
    Constant* description = description_of(*kernel);
    connect_stub(*stub, *description);
    if (stub->hasAddressTaken())
      chosen = builder.CreateSelect(builder.CreateICmpEQ(lookup->getArg(0), stub), description, chosen);
  }
  builder.CreateRet(chosen);
}

}  // namespace gpubmc::frontend
