// What a kernel can reach beyond the memory of its own device. Code fixes the home of an object when it is made, but
// cudaHostRegister and cudaDeviceEnablePeerAccess grant access later, so in a program with those a kernel asks first.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/host/sides.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr const char* kIsGranted = "__gpubmc_is_granted";

// Null unless the instruction is an access.
Use* pointer_of(Instruction& instruction) {
  if (isa<StoreInst>(instruction)) return &instruction.getOperandUse(StoreInst::getPointerOperandIndex());
  const std::optional<Marker> marker = marker_of(instruction);
  const bool is_marked =
      marker &&
      is_contained({Marker::Load, Marker::Store, Marker::Update, Marker::Reduce, Marker::CompareExchange}, *marker);
  return is_marked || isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? &instruction.getOperandUse(0)
                                                                                   : nullptr;
}

void ask_before(Instruction& access, Use& pointer, llvm::Function& is_granted) {
  IRBuilder<> builder(&access);
  Value* granted =
      builder.CreateCall(&is_granted, {reinterpret(builder, pointer, builder.getPtrTy()), own_device(builder)});
  Instruction* yes = nullptr;
  Instruction* no = nullptr;
  SplitBlockAndInsertIfThenElse(granted, &access, &yes, &no);
  BasicBlock* after = access.getParent();
  builder.SetInsertPoint(yes);
  Value* unrestricted = builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(__GPUBMC_UNRESTRICTED_SPACE));
  Instruction* twin = builder.Insert(access.clone());
  twin->setOperand(pointer.getOperandNo(), unrestricted);
  access.moveBefore(no);
  if (access.use_empty()) return;
  PHINode* result = PHINode::Create(access.getType(), 2, "", after->begin());
  access.replaceAllUsesWith(result);
  result->addIncoming(twin, twin->getParent());
  result->addIncoming(&access, access.getParent());
}

void require_device_callee(CallInst& call, ArrayRef<llvm::Function*> functions) {
  IRBuilder<> builder(&call);
  Value* is_foreign = builder.CreateIsNotNull(call.getCalledOperand());
  for (llvm::Function* function : functions)
    is_foreign = builder.CreateAnd(is_foreign, builder.CreateICmpNE(call.getCalledOperand(), function));
  emit_if(builder, is_foreign, [&] {
    call_marker(builder, Marker::Misuse, "a kernel calls through a pointer that is not to a function of the device");
  });
}

}  // namespace

void confine_kernels(const Module& host, Module& device) {
  std::vector<llvm::Function*> callable;
  for (llvm::Function& function : device) {
    if (function.hasAddressTaken(nullptr, false, true, /*IngoreLLVMUsed=*/true)) callable.push_back(&function);
  }
  for (llvm::Function& function : device) {
    if (function.isDeclaration()) continue;
    function.setMetadata(kDeviceCodeTag, MDNode::get(device.getContext(), {}));
    for (CallInst* call : instructions_of<CallInst>(function)) {
      if (call->isIndirectCall()) require_device_callee(*call, callable);
    }
  }
  if (host.getFunction("cudaHostRegister") == nullptr && host.getFunction("cudaDeviceEnablePeerAccess") == nullptr)
    return;
  IRBuilder<> builder(device.getContext());
  device.getOrInsertFunction(kIsGranted, builder.getInt1Ty(), builder.getPtrTy(), builder.getInt32Ty());
  device.getOrInsertNamedMetadata(kIsGranted);
}

void honour_grants(llvm::Function& function) {
  const Module& module = *function.getParent();
  if (!function.hasMetadata(kDeviceCodeTag) || module.getNamedMetadata(kIsGranted) == nullptr) return;
  for (Instruction* instruction : instructions_of<Instruction>(function)) {
    Use* pointer = pointer_of(*instruction);
    if (pointer != nullptr && !isa<AllocaInst, GlobalVariable>(getUnderlyingObject(pointer->get())))
      ask_before(*instruction, *pointer, *module.getFunction(kIsGranted));
  }
}

}  // namespace gpubmc::frontend
