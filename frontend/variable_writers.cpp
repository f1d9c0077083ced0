#include "frontend/variable_writers.hpp"

#include <llvm/IR/Instructions.h>

#include "frontend/concolic/flow.hpp"
#include "frontend/lower/program.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
namespace {

bool only_reads_through(const llvm::Instruction& use) {
  if (llvm::isa<llvm::LoadInst>(use)) return true;
  return llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(use) &&
         llvm::all_of(use.users(),
                      [](const llvm::User* user) { return only_reads_through(*llvm::cast<llvm::Instruction>(user)); });
}

bool may_host_write(const llvm::Instruction* use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return concolic::is_users(*use->getFunction()) && !only_reads_through(*use) &&
         (callee == nullptr || !callee->getName().contains("MemcpyFromSymbol"));
}

bool has_initial_value(const llvm::GlobalVariable& variable) {
  const bool is_open = variable.getAddressSpace() == kCudaConstantAddressSpace && variable.hasInitializer() &&
                       variable.getInitializer()->isNullValue() && !variable.hasMetadata(kInitialisedTag);
  return !variable.isDeclaration() && !variable.isConstant() && variable.getAddressSpace() != kSharedAddressSpace &&
         !is_open && !variable.getName().starts_with("__gpubmc");
}

}  // namespace

std::vector<std::string> variables_set_elsewhere(llvm::ArrayRef<const llvm::GlobalValue*> instances,
                                                 llvm::ArrayRef<const llvm::GlobalValue*> other_kernels,
                                                 const llvm::Module* host) {
  std::optional<llvm::DenseSet<const llvm::GlobalValue*>> of_others;
  const auto may_kernel_write = [&](const llvm::Instruction* use) {
    if (only_reads_through(*use)) return false;
    if (!of_others) {
      const std::vector<const llvm::GlobalValue*> used = all_used_by(other_kernels);
      of_others.emplace(used.begin(), used.end());
    }
    return of_others->contains(use->getFunction());
  };
  std::vector<std::string> names;
  for (const llvm::GlobalValue* used : all_used_by(instances)) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(used);
    if (variable == nullptr || !has_initial_value(*variable)) continue;
    const llvm::GlobalVariable* symbol = host != nullptr ? host->getNamedGlobal(variable->getName()) : nullptr;
    if ((symbol != nullptr && llvm::any_of(concolic::references_to(*symbol), may_host_write)) ||
        llvm::any_of(concolic::references_to(*variable), may_kernel_write))
      names.push_back(readable_name(variable->getName()));
  }
  llvm::sort(names);
  return names;
}

}  // namespace gpubmc::frontend
