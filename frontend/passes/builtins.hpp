// The tables that rewrite calls of undefined functions, one for each family. A function that needs no more than plain
// C belongs in the runtime, and one that only CUDA has in the replacement headers.
#pragma once

#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {

// A call under expansion, with a builder just before it.
struct Builtin {
  Builtin(llvm::CallInst& call, llvm::StringRef name) : call(call), name(name), builder(&call) {}

  llvm::CallInst& call;
  llvm::StringRef name;
  llvm::IRBuilder<> builder;

  unsigned count() const { return call.arg_size(); }
  llvm::Type* type() const { return call.getType(); }
  llvm::Value* operator[](unsigned position) const { return call.getArgOperand(position); }
  // The argument in every lane of the result, if that is a vector and the argument is not.
  llvm::Value* spread(unsigned position);
  llvm::Value* number(unsigned value) { return builder.getInt32(value); }
  // By the mangled name: whether the first parameter is, or points to, an unsigned type.
  bool is_unsigned() const;
  llvm::Value* mark(Marker marker, llvm::ArrayRef<llvm::Value*> arguments = {}) {
    return call_marker(builder, marker, builder.getVoidTy(), arguments);
  }
  llvm::Value* position(unsigned position, unsigned axis);
  // C's compare-exchange, which writes the value that it saw to `*expected` when it fails. `mode` is the marker's
  // arguments from `weak` on.
  llvm::Value* compare_exchange(llvm::Value* pointer, llvm::Value* expected, llvm::Value* desired,
                                llvm::ArrayRef<llvm::Value*> mode);
  // The GPU languages' older form, on the first three arguments: relaxed and strong, and it returns the value it saw.
  llvm::Value* compare_and_swap(llvm::Value* scope);
};

// What replaces the call, with null for zero or nothing. None, with nothing emitted, if the table lacks the function.
using Expansion = std::optional<llvm::Value*>;

Expansion expand_annotation(Builtin& builtin);      // __VERIFIER_*
Expansion expand_library(Builtin& builtin);         // C and C++
Expansion expand_console_output(Builtin& builtin);  // drops what is plainly written to std::cout, defined or not
Expansion expand_intrinsic(Builtin& builtin);       // llvm.*
Expansion expand_maths(Builtin& builtin);           // floating point, in every language
Expansion expand_opaque(Builtin& builtin);          // what no other table has, if --opaque names it
Expansion expand_opencl_concurrency(Builtin& builtin);
Expansion expand_opencl_groups(Builtin& builtin);
Expansion expand_opencl_data(Builtin& builtin);

}  // namespace gpubmc::frontend
