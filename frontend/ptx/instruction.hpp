// Each family of PTX instructions is translated to LLVM IR in a file of its own. This is what they share: the decoded
// opcode, access to the operands and registers, and the way to refuse what is not modelled.
#pragma once

#include <map>

#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/ptx/syntax.hpp"
#include "frontend/ptx_opcode/opcode.hpp"

namespace gpubmc::frontend::ptx {

using llvm::Type;  // not the gpubmc::Type of debug info

inline constexpr unsigned kSharedSpace = 3;  // as LLVM numbers it

// The names that one pair of braces declares. Each register is a local variable. In a list, the innermost is last.
struct NameScope {
  std::map<std::string, llvm::AllocaInst*> registers;
  // Of `%r<N>`, the type and N. A member enters `registers` when it is first named.
  std::map<std::string, std::pair<llvm::Type*, uint64_t>> families;
  std::map<std::string, llvm::BasicBlock*> labels;
  std::map<std::string, llvm::Value*> symbols;  // a file's variables and functions, as pointers
  std::string file;                             // in the outermost scope of a PTX file
};

// A PTX type with its counterpart in LLVM, where `f16x2` and `bf16x2` are vectors and `pred` has one bit.
struct DataType {
  llvm::Type* type = nullptr;
  bool is_signed = false;
  ptx_opcode::Type decoded;

  unsigned width() const { return type->getPrimitiveSizeInBits(); }
  bool is_float() const { return type->isFPOrFPVectorTy(); }
};

// A translation takes the qualifiers that it understands from `opcode`. If one remains the instruction is refused,
// since that qualifier might change its meaning.
class Instruction {
 public:
  Instruction(const Statement& statement, llvm::IRBuilder<>& builder, std::vector<NameScope>& scopes,
              llvm::AllocaInst*& carry)
      : opcode(statement.spelling),
        name(ptx_opcode::base_name(statement.spelling)),
        builder(builder),
        carry(carry),
        statement_(statement),
        scopes_(scopes) {}

  ptx_opcode::Opcode opcode;
  llvm::StringRef name;
  llvm::IRBuilder<>& builder;
  llvm::AllocaInst*& carry;  // the function's condition code; null until something sets it

  bool take(std::string_view qualifier) { return opcode.take(qualifier); }
  // The position in `choices` of the qualifier that was taken, or -1.
  int take_one_of(std::initializer_list<std::string_view> choices) { return opcode.take_one_of(choices); }
  void ignore(std::initializer_list<std::string_view> qualifiers);
  // The first that remains. Refuses the instruction if there is none.
  DataType take_type();
  void require_all_taken() const;
  [[noreturn]] void refuse() const;
  // Adds where the instruction is to the noun phrase.
  [[noreturn]] void refuse(const std::string& what) const;
  bool is_in_file() const { return statement_.line != 0; }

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
  // As markers and the runtime number them; see headers/gpubmc/constants.h.
  llvm::Value* number(Order order);
  llvm::Value* number(Scope scope);
  llvm::Value* number(Update update);
  llvm::Value* call_runtime(llvm::StringRef function, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments = {});
  llvm::Value* lane() { return call_runtime("lane", builder.getInt32Ty()); }
  void tag_function(const char* tag);
  // Null unless the name is that of a variable or a function.
  llvm::Value* find_symbol(const std::string& symbol) const;

 private:
  llvm::AllocaInst* find_register(const std::string& register_name);

  const Statement& statement_;
  std::vector<NameScope>& scopes_;
};

llvm::AllocaInst* new_register(llvm::IRBuilder<>& builder, llvm::Type* type);

// `use` is __GPUBMC_CONVERTED or __GPUBMC_ACCESSED.
llvm::Value* shared_pointer(Instruction& instruction, llvm::Value* address, unsigned use);
// The pointer for the operand `[base + offset]`. `is_shared`: its state space is .shared, .shared::cta or
// .shared::cluster, which have the same addresses.
llvm::Value* address_operand(Instruction& instruction, size_t position, bool is_shared);
// The same pointer, whose accesses fault unless it meets those demands (__GPUBMC_IN_SHARED and its kin).
llvm::Value* qualified(Instruction& instruction, llvm::Value* pointer, unsigned demands, unsigned alignment);

// Each returns whether the instruction is one of its family.
bool translate_memory(Instruction& instruction);
bool translate_mbarriers(Instruction& instruction);
bool translate_copies(Instruction& instruction);
bool translate_clusters(Instruction& instruction);
bool translate_bulk_copies(Instruction& instruction);
bool translate_warpgroups(Instruction& instruction);
bool translate_collectives(Instruction& instruction);
bool translate_arithmetic(Instruction& instruction);
bool translate_bits(Instruction& instruction);
bool translate_matrices(Instruction& instruction);
bool translate_small_floats(Instruction& instruction);

// Null if there is no such register, or it is not modelled.
llvm::Value* special_register(Instruction& instruction, llvm::StringRef name);

}  // namespace gpubmc::frontend::ptx
