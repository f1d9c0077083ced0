// The steps that take a function from clang's output to IR that the lowering can translate one to one. None of them
// adds, drops, merges or moves an access to memory that another thread could see. prepare.cpp lists their order.
#pragma once

#include <llvm/IR/Function.h>

namespace gpubmc::frontend {

// Makes the functions with variable arguments that are only ever called directly take those in memory.
void expand_variadics(llvm::Module& module);
// Makes OpenCL's images plain pointers, and their builtins calls of the runtime, which must be linked afterwards.
void expand_opencl_images(llvm::Module& module);
// Lets expand_builtins take the undefined functions of this name as --opaque says. A call of one lists the description.
void mark_opaque(llvm::Module& module, llvm::StringRef name);
std::string describe_opaque(llvm::StringRef name);

// Strips every promise that would let LLVM exploit undefined behaviour, gives each instruction a location, and makes
// arguments passed by value explicit copies.
void normalise(llvm::Function& function);
// Of a function of the user's: hides its casts of pointers to integers from folding, and tags its comparisons.
void mark_address_uses(llvm::Function& function);
// Makes direct calls agree with the type of the function that they call, as old C need not.
void adapt_calls(llvm::Function& function);
// Tags each call that allocates with the variable that it sets, for the report.
void name_allocations(llvm::Function& function);
// Rewrites calls of builtins and library functions to markers and plain instructions.
void expand_builtins(llvm::Function& function);
// Splits loads and stores of vectors and aggregates into those of their scalars.
void split_accesses(llvm::Function& function);

// Typed leaves out the calls whose copied type is unknown: a copy is best cut at the fields of its type, which inlining
// may yet reveal.
enum class MemoryIntrinsics : uint8_t { Typed, All };
// Expands memcpy, memmove and memset. Returns whether anything changed, as the next three do.
bool expand_memory_intrinsics(llvm::Function& function, MemoryIntrinsics which);
// Moves the locals that are only accessed at constant offsets into registers.
bool promote_locals(llvm::Function& function);
// Makes the locals that stay in memory indeterminate wherever their declarations are reached again.
void forget_locals(llvm::Function& function);
// For a function that is about to be inlined: its locals begin afresh at each call, and a pointer to one that it
// returns is invalid.
void end_lifetimes(llvm::Function& function);
// Lets the uses that mark_address_uses has marked depend on where objects lie. Says whether any cast was marked.
bool place_addresses(llvm::Function& function);
// Folds constants and constant branches, and removes unused pure instructions.
bool fold(llvm::Function& function);
// Folds the tests that hold whether or not a barrier elected the thread.
bool fold_elections(llvm::Function& function);
// Replaces the markers for shared addresses, and the questions whether memory is private.
void answer_gpu_queries(llvm::Function& function);
// The part of that which concerns shared addresses.
void convert_shared_addresses(llvm::Function& function);
// Decides what each of AMD's barriers orders, from the fences and waits round it.
void settle_bare_barriers(llvm::Function& function);
// Removes the pure code, branches and counting loops that nothing observable depends on.
void remove_dead_code(llvm::Function& function);

// Keeps each instruction that `is_barrier` in all the loops that are written round it.
void hold_barriers_in_loops(llvm::Function& function, llvm::function_ref<bool(const llvm::Instruction&)> is_barrier);
// Replaces a marker whose order or scope is not constant with a choice among those whose are.
void specialise_markers(llvm::Function& function);
// Leaves only two-way branches and natural loops.
void structure_control_flow(llvm::Function& function);

}  // namespace gpubmc::frontend
