// The control flow of PTX, in an `asm` or in a function of a file: lays labels, guards and branches out as basic
// blocks, and hands every other instruction to the file of its family.
#pragma once

#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {

class Translator {
 public:
  Translator(const Translator&) = delete;
  Translator& operator=(const Translator&) = delete;
  virtual ~Translator() = default;

 protected:
  // The code goes before `end`, and has the location that `end` has at the time.
  Translator(llvm::Instruction& end, llvm::AllocaInst*& carry) : builder_(&end), carry_(carry) {}

  void lay_out(llvm::ArrayRef<Statement> statements);
  // Called before the statement at that position.
  virtual void enter(size_t /*position*/) {}
  virtual void translate_instruction(Instruction& instruction);

  llvm::BasicBlock* label(const Instruction& branch, const std::string& name) const;
  void jump(llvm::BasicBlock* target);

  llvm::IRBuilder<> builder_;
  std::vector<NameScope> scopes_;

 private:
  void open_scope(llvm::ArrayRef<Statement> rest);
  llvm::BasicBlock* split();
  void place(const std::string& name);
  void require_async_proxy(const Instruction& instruction, llvm::StringRef spelling) const;
  void guarded(const Statement& statement);
  void refusing(llvm::function_ref<void()> body);
  void declare_registers(Instruction& declaration);

  llvm::AllocaInst*& carry_;
};

}  // namespace gpubmc::frontend::ptx
