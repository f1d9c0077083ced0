#include "frontend/passes/grants.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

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
      marker && is_contained({Marker::Load, Marker::Store, Marker::Update, Marker::Reduce, Marker::CompareExchange,
                              Marker::SetBarrier, Marker::PhaseStep, Marker::PhaseTest},
                             *marker);
  return is_marked || isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? &instruction.getOperandUse(0)
                                                                                   : nullptr;
}

void ask_before(Instruction& access, Use& pointer, Function& is_granted) {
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

}  // namespace

Value* own_device(IRBuilder<>& builder) {
  return call_marker(builder, Marker::Position, builder.getInt32Ty(),
                     {builder.getInt32(__GPUBMC_DEVICE_NUMBER), builder.getInt32(0)});
}

void expect_grants(Module& device) {
  IRBuilder<> builder(device.getContext());
  device.getOrInsertFunction(kIsGranted, builder.getInt1Ty(), builder.getPtrTy(), builder.getInt32Ty());
  device.getOrInsertNamedMetadata(kIsGranted);
}

void honour_grants(Function& function) {
  const Module& module = *function.getParent();
  if (!function.hasMetadata(kDeviceCodeTag) || module.getNamedMetadata(kIsGranted) == nullptr) return;
  for (Instruction* instruction : instructions_of<Instruction>(function)) {
    if (marker_of(*instruction) == Marker::Issue) {
      if (auto* agent = dyn_cast<Function>(instruction->getOperand(1)->stripPointerCasts()))
        agent->setMetadata(kDeviceCodeTag, function.getMetadata(kDeviceCodeTag));
    }
    Use* pointer = pointer_of(*instruction);
    if (pointer != nullptr && !isa<AllocaInst, GlobalVariable>(getUnderlyingObject(pointer->get())))
      ask_before(*instruction, *pointer, *module.getFunction(kIsGranted));
  }
}

}  // namespace gpubmc::frontend
