#include "frontend/annotations.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr unsigned kNvptxShared = 3;

void restate_cluster(Function& kernel, const Constant* sizes) {
  LLVMContext& context = kernel.getContext();
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto* size = sizes != nullptr ? dyn_cast_or_null<ConstantInt>(sizes->getAggregateElement(axis)) : nullptr;
    const uint64_t otherwise = sizes != nullptr ? 1 : 0;
    Constant* value =
        ConstantInt::get(Type::getInt32Ty(context), size != nullptr ? size->getLimitedValue(UINT16_MAX) : otherwise);
    kernel.getParent()
        ->getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(MDNode::get(
            context, {ValueAsMetadata::get(&kernel), MDString::get(context, std::string("cluster_dim_") + "xyz"[axis]),
                      ValueAsMetadata::get(value)}));
  }
}

// Clang has made it a static variable, whose guard says whether its constructor has run.
void restate_shared(GlobalVariable& variable) {
  Module& module = *variable.getParent();
  auto* shared = new GlobalVariable(module, variable.getValueType(), false, variable.getLinkage(),
                                    UndefValue::get(variable.getValueType()), "", nullptr, GlobalValue::NotThreadLocal,
                                    kNvptxShared);
  shared->setAlignment(variable.getAlign());
  shared->copyMetadata(&variable, 0);
  if (GlobalVariable* guard = module.getNamedGlobal("_ZGV" + variable.getName().substr(2).str())) {
    for (Function& function : module) {
      for (LoadInst* load : instructions_of<LoadInst>(function)) {
        if (load->getPointerOperand()->stripPointerCasts() == guard)
          replace(*load, ConstantInt::get(load->getType(), 1));
      }
    }
  }
  shared->takeName(&variable);
  variable.replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(shared, variable.getType()));
  variable.eraseFromParent();
}

}  // namespace

void restate_annotations(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getSection() == "gpubmc.shared") restate_shared(variable);
  }
  GlobalVariable* list = module.getNamedGlobal("llvm.global.annotations");
  if (list == nullptr || !list->hasInitializer() || !list->use_empty()) return;
  for (Value* entry : list->getInitializer()->operand_values()) {
    // What is annotated, the text, the file, the line and the arguments.
    const auto* fields = dyn_cast<ConstantStruct>(entry);
    if (fields == nullptr || fields->getNumOperands() != 5 || !Triple(module.getTargetTriple()).isNVPTX()) continue;
    auto* kernel = dyn_cast<Function>(fields->getOperand(0)->stripPointerCasts());
    StringRef text;
    if (kernel == nullptr || !getConstantStringInfo(fields->getOperand(1), text) || text != "gpubmc.cluster") continue;
    const auto* sizes = dyn_cast<GlobalVariable>(fields->getOperand(4)->stripPointerCasts());
    restate_cluster(*kernel, sizes != nullptr && sizes->hasInitializer() ? sizes->getInitializer() : nullptr);
  }
  list->eraseFromParent();
  for (const Function& function : module) function.removeDeadConstantUsers();
}

}  // namespace gpubmc::frontend
