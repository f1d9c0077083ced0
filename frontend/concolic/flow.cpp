#include "frontend/concolic/flow.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>

#include "frontend/salvage.hpp"
#include "frontend/toolkit.hpp"

namespace gpubmc::frontend::concolic {
namespace {

using llvm::BasicBlock;

// Clang leaves a successor to the block of a `__builtin_trap`.
bool traps(const BasicBlock* block) {
  return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::trap;
  });
}

void add_with_predecessors(const BasicBlock& block, llvm::DenseSet<const BasicBlock*>& found) {
  for (llvm::SmallVector<const BasicBlock*> open{&block}; !open.empty();) {
    const BasicBlock* next = open.pop_back_val();
    if (found.insert(next).second)
      llvm::copy_if(llvm::predecessors(next), std::back_inserter(open), std::not_fn(traps));
  }
}

}  // namespace

bool is_users(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source != nullptr && !is_library_file(source->getFilename()) && !is_cutlass_file(source->getFilename().str());
}

std::vector<const llvm::Instruction*> references_to(const llvm::Value& value) {
  std::vector<const llvm::Instruction*> found;
  llvm::SetVector<const llvm::Value*> carriers;
  carriers.insert(&value);
  for (size_t at = 0; at < carriers.size(); ++at) {
    for (const llvm::User* user : carriers[at]->users()) {
      if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
        found.push_back(instruction);
      } else if (!llvm::isa<llvm::Function>(user)) {
        carriers.insert(user);
      }
    }
  }
  return found;
}

Flow::Flow(llvm::ArrayRef<const llvm::Function*> stubs) : stubs_(stubs.begin(), stubs.end()) {
  const auto add_users = [&](const llvm::Function& function) {
    for (const llvm::Instruction* use : references_to(function)) {
      if (is_stub(*use->getFunction())) continue;
      launching_.insert(use->getParent());
      callers_.insert(use->getFunction());
    }
  };
  for (const llvm::Function* stub : stubs) add_users(*stub);
  launchers_.insert(callers_.begin(), callers_.end());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t at = 0; at < callers_.size(); ++at) add_users(*callers_[at]);
}

const Flow::OfFunction& Flow::of(const llvm::Function& function) {
  std::unique_ptr<OfFunction>& known = functions_[&function];
  if (known != nullptr) return *known;
  known = std::make_unique<OfFunction>();
  // NOLINTNEXTLINE(*-const-cast): the analysis changes nothing
  known->loops.analyze(llvm::DominatorTree(const_cast<llvm::Function&>(function)));
  known->is_users = concolic::is_users(function);
  for (const llvm::Argument& argument : function.args()) known->slots.try_emplace(&argument, known->slots.size());
  for (const BasicBlock& block : function) {
    for (const llvm::Instruction& instruction : block) {
      if (!instruction.getType()->isVoidTy()) known->slots.try_emplace(&instruction, known->slots.size());
    }
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) add_with_predecessors(block, known->may_return);
    if (launching_.contains(&block)) add_with_predecessors(block, known->may_launch);
  }
  return *known;
}

}  // namespace gpubmc::frontend::concolic
