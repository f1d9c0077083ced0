// The names and types that kernels' parameters and variables have in the source, from the DWARF in the PTX of `nvcc
// -G`.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include "frontend/ptx_file/declarations.hpp"

namespace gpubmc::frontend::ptx_file {

struct SourceName {
  std::string name;
  llvm::DIType* type = nullptr;
};

// By the symbols of PTX.
struct SourceTypes {
  std::map<std::string, std::vector<SourceName>> parameters;
  std::map<std::string, SourceName> variables;
};

SourceTypes source_types_of(const File& file, llvm::DIBuilder& builder);

}  // namespace gpubmc::frontend::ptx_file
