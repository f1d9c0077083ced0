// One instruction of PTX under translation, and the tables that translate each family.
#pragma once

#include <map>

#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/ptx/syntax.hpp"

namespace gpubmc::frontend::ptx {

// Each register is a local variable. The innermost pair of braces is last.
struct Scope {
  std::map<std::string, llvm::AllocaInst*> registers;
  std::map<std::string, llvm::BasicBlock*> labels;
};

// `f16x2` and `bf16x2` are vectors, and `pred` has one bit.
struct DataType {
  llvm::Type* type = nullptr;
  bool is_signed = false;

  unsigned width() const { return type->getPrimitiveSizeInBits(); }
  bool is_float() const { return type->isFPOrFPVectorTy(); }
};

// A table takes the qualifiers that it understands. If one is left over, the instruction is refused.
class Instruction {
 public:
  Instruction(const Statement& statement, llvm::IRBuilder<>& builder, const std::vector<Scope>& scopes,
              llvm::AllocaInst*& carry)
      : name(statement.name),
        builder(builder),
        carry(carry),
        statement_(statement),
        scopes_(scopes),
        qualifiers_(statement.qualifiers) {}

  llvm::StringRef name;
  llvm::IRBuilder<>& builder;
  llvm::AllocaInst*& carry;  // the function's condition code; null until something sets it

  bool take(llvm::StringRef qualifier);
  // The position in `choices` of the qualifier that was taken, or -1.
  int take_one_of(std::initializer_list<llvm::StringRef> choices);
  void ignore(std::initializer_list<llvm::StringRef> qualifiers);
  void ignore_starting(llvm::StringRef prefix);
  DataType take_type();  // the first
  void require_all_taken() const;
  [[noreturn]] void refuse() const;

  size_t count() const { return statement_.operands.size(); }
  void require_count(size_t least, size_t most) const;
  const Term& operator[](size_t position) const;

  // A wider register is cut. A narrower one is filled with zeros.
  llvm::Value* read(const Term& term, llvm::Type* type);
  llvm::Value* read(size_t position, llvm::Type* type) { return read((*this)[position], type); }
  llvm::Value* read_word(size_t position) { return read(position, builder.getInt32Ty()); }
  llvm::Value* read_predicate(size_t position) { return read(position, builder.getInt1Ty()); }
  // With the type that its register has, or as 64 bits.
  llvm::Value* read_as_it_is(const Term& term);
  void write(const Term& term, llvm::Value* value, bool is_signed = false);
  // To operand 0, which may be `result|predicate`.
  void write_pair(llvm::Value* result, llvm::Value* predicate);

  llvm::Value* number(unsigned value) { return builder.getInt32(value); }
  llvm::Value* call_runtime(llvm::StringRef function, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments = {});

 private:
  llvm::AllocaInst* find_register(const std::string& register_name) const;

  const Statement& statement_;
  const std::vector<Scope>& scopes_;
  std::vector<std::string> qualifiers_;
};

llvm::AllocaInst* new_register(llvm::IRBuilder<>& builder, llvm::Type* type);

// Each returns whether the instruction is one of its family.
bool translate_memory(Instruction& instruction);
bool translate_collectives(Instruction& instruction);
bool translate_arithmetic(Instruction& instruction);
bool translate_bits(Instruction& instruction);

// Null if there is no such register, or it is not modelled.
llvm::Value* special_register(Instruction& instruction, llvm::StringRef name);

}  // namespace gpubmc::frontend::ptx
