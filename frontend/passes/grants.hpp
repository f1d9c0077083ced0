// What a kernel can reach beyond the memory of its own device. Code fixes the home of an object when it is made, but
// cudaHostRegister and cudaDeviceEnablePeerAccess grant access later, so in a program with those a kernel asks first.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gpubmc::frontend {

// On a function that kernels run.
inline constexpr const char* kDeviceCodeTag = "gpubmc.device_code";

// Before the runtime is linked: makes honour_grants() apply to this module.
void expect_grants(llvm::Module& device);
// In a function that is otherwise ready to be lowered: lets each access reach what the runtime says it may.
void honour_grants(llvm::Function& function);
// The number of the device that runs this code.
llvm::Value* own_device(llvm::IRBuilder<>& builder);

}  // namespace gpubmc::frontend
