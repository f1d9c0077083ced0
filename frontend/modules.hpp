// Makes one LLVM module of the input files and the parts of the runtime that they use.
#pragma once

#include <llvm/IR/Module.h>

#include "frontend/clang.hpp"

namespace gpubmc::frontend {

std::unique_ptr<llvm::Module> read_program(const Request& request, Clang& clang, llvm::LLVMContext& context);

// The first CUDA file whose host code defines `main`.
std::optional<std::string> file_with_host_main(const Request& request, Clang& clang, llvm::LLVMContext& context);

// Gives IR without debug info the locations of its own text, or the first line of `file` if `text` is empty.
void locate_in_text(llvm::Module& module, const std::string& file, llvm::StringRef text);

}  // namespace gpubmc::frontend
