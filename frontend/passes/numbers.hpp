// Arithmetic that LLVM's instructions cannot express, or on which LLVM would assume that its operands are in range.
// Each function works on scalars, and lane by lane on vectors.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/ir/floating.hpp"

namespace gpubmc::frontend {

// Who executes a module. Only NVIDIA says what its instructions give for operands that C leaves undefined.
enum class Processor : uint8_t { Nvidia, Other };

// Gives a value to each shift, division, conversion and count of zeros that LLVM would take for poison: the one that
// the processor gives, or an unspecified one. In the modules that clang makes of source files, a saturating conversion
// stands for a plain cast, which clang would have folded to poison.
void define_arithmetic(llvm::Module& module, Processor processor, bool is_from_source);

llvm::Value* apply(llvm::IRBuilder<>& builder, FloatOp op, llvm::ArrayRef<llvm::Value*> operands,
                   Rounding rounding = Rounding::NearestEven);
// From floating point, or from an integer of at most 64 bits.
llvm::Value* round_to(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type, Rounding rounding,
                      bool from_signed = false);

// Where the condition holds, any value: the same one whenever `operation` and `operands` are the same.
llvm::Value* unspecified_if(llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::Value* otherwise,
                            llvm::StringRef operation, llvm::ArrayRef<llvm::Value*> operands);
// A quotient or a remainder, unspecified if the divisor is zero or the quotient overflows.
llvm::Value* divide(llvm::IRBuilder<>& builder, llvm::Instruction::BinaryOps op, llvm::Value* a, llvm::Value* b);

// What a conversion to an integer gives for a number that does not fit, and for a NaN.
enum class Overflow : uint8_t {
  Unspecified,
  Saturates,       // a NaN gives 0
  SaturatesAsPtx,  // a NaN gives 0, or only the highest bit if either type has 64 bits
};
// Towards zero.
llvm::Value* to_integer(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type, bool is_signed,
                        Overflow overflow);

// Lists under the verdict that the operation at this point, which a GPU only approximates, is computed exactly.
void note_fast_form(llvm::IRBuilder<>& builder);

}  // namespace gpubmc::frontend
