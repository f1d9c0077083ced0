// PTX gives a kernel's parameters only sizes, where a launch needs to know which are pointers and how a struct is cut
// into fields. This learns that from the source's types, from the kernel's symbol, from --arg and from the code.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include "frontend/ptx_file/source_types.hpp"

namespace gpubmc::frontend::ptx_file {

// On a kernel that cannot be launched until --arg says more, the reason.
inline constexpr const char* kDoubtTag = "gpubmc.doubt";

// `kernel` takes a pointer to each parameter, and is replaced by the result, which takes their values. `names` is
// empty if the source's types are not known. Throws InputError for a malformed --arg.
llvm::Function& type_parameters(llvm::Function& kernel, const Function& source, llvm::ArrayRef<SourceName> names,
                                const std::vector<std::string>& arguments, llvm::DIBuilder& debug);

}  // namespace gpubmc::frontend::ptx_file
