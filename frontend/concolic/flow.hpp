// What the control flow of a module says before anything is run: its loops, and where a launch can still follow.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace gpubmc::frontend::concolic {

// Whether the user wrote it.
bool is_users(const llvm::Function& function);
// The instructions that use it, also by way of constants and of the variables that those initialise.
std::vector<const llvm::Instruction*> references_to(const llvm::Value& value);

class Flow {
 public:
  struct OfFunction {
    llvm::LoopInfo loops;
    llvm::DenseMap<const llvm::Value*, unsigned> slots;  // for its arguments and instructions
    llvm::DenseSet<const llvm::BasicBlock*> may_return;
    llvm::DenseSet<const llvm::BasicBlock*> may_launch;  // without returning first
    bool is_users = false;

    bool is_doomed(const llvm::BasicBlock* block) const {
      return !may_return.contains(block) && !may_launch.contains(block);
    }
  };

  // `stubs` are the host's functions that stand for the kernel.
  explicit Flow(llvm::ArrayRef<const llvm::Function*> stubs);

  const OfFunction& of(const llvm::Function& function);
  bool is_stub(const llvm::Function& function) const { return stubs_.contains(&function); }
  bool names_kernel(const llvm::Function& function) const { return launchers_.contains(&function); }
  bool launches_in(const llvm::Loop& loop) const {
    return llvm::any_of(loop.blocks(), [&](const llvm::BasicBlock* block) { return launching_.contains(block); });
  }
  // The functions that name a stub, then those that name one of these, and so on.
  llvm::ArrayRef<const llvm::Function*> callers() const { return callers_.getArrayRef(); }

 private:
  llvm::DenseSet<const llvm::Function*> stubs_;
  llvm::DenseSet<const llvm::Function*> launchers_;
  llvm::SetVector<const llvm::Function*> callers_;
  llvm::DenseSet<const llvm::BasicBlock*> launching_;
  llvm::DenseMap<const llvm::Function*, std::unique_ptr<OfFunction>> functions_;
};

}  // namespace gpubmc::frontend::concolic
