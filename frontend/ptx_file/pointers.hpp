// In PTX an address is an integer, and an access through an integer might reach any object. This finds the integers
// that are one pointer plus a number, and computes them as pointers, which keep their object whatever the number is.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace gpubmc::frontend::ptx_file {

using Values = llvm::SmallPtrSet<llvm::Value*, 16>;

// Follows the pointers that the function has, and takes registers and parameters out of memory.
void follow_pointers(llvm::Function& function);
// Replaces a load of 64 bits with one of a pointer.
void load_as_pointer(llvm::LoadInst& load);
// Also makes a pointer of each value that is loaded or received and that is plainly the base of an address. None of
// `numbers` is taken for the base of a sum. Returns the values that may be a base, where that is not plain.
Values infer_pointers(llvm::Function& function, llvm::function_ref<bool(llvm::Value&)> is_number);

}  // namespace gpubmc::frontend::ptx_file
