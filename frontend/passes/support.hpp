// Small helpers that several passes share.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

namespace gpubmc::frontend {

// A list that stays valid while the function is edited.
template <class Kind>
std::vector<Kind*> instructions_of(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  }
  return found;
}

// Of llvm.global_ctors or llvm.global_dtors, which may be null, by priority.
std::vector<llvm::Function*> functions_in(const llvm::GlobalVariable* list);
// The root, and all that its code or its initialiser names, directly or not.
std::vector<const llvm::GlobalValue*> all_used_by(llvm::ArrayRef<const llvm::GlobalValue*> roots);

// A scalar inside a type.
struct Leaf {
  llvm::Type* type = nullptr;
  uint64_t offset = 0;
};
std::vector<Leaf> leaves_of(llvm::Type* type, const llvm::DataLayout& layout);

// The bits of a scalar as another scalar type, cut or zero-extended. Poison if either is no scalar.
llvm::Value* reinterpret(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type);
llvm::Value* byte_offset(llvm::IRBuilder<>& builder, llvm::Value* pointer, uint64_t offset);

// Plain accesses that no LLVM utility will drop. They are volatile to the user if `origin` is.
llvm::LoadInst* load_from(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* pointer, llvm::Align alignment,
                          const llvm::Instruction* origin = nullptr);
llvm::StoreInst* store_to(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Value* pointer, llvm::Align alignment,
                          const llvm::Instruction* origin = nullptr);

// Emits `body` under a condition, and leaves the builder where the paths meet.
void emit_if(llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::function_ref<void()> body);

// Erases the instruction. Its users get `value`, reinterpreted, or zero if that is null.
void replace(llvm::Instruction& instruction, llvm::Value* value);

}  // namespace gpubmc::frontend
