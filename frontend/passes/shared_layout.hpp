// PTX addresses shared memory with 32 bits, too few for an object and an offset. So each variable gets a window of
// those addresses, with room on both sides of it, and an access out of bounds stays with its variable.
#pragma once

#include <llvm/IR/Module.h>

#include <optional>
#include <vector>

namespace gpubmc::frontend {

// On a function with an instruction that can reach the shared memory of another block.
inline constexpr const char* kClusterAddressesTag = "gpubmc.cluster_addresses";
// On a function with an instruction that takes a matrix descriptor.
inline constexpr const char* kDescriptorsTag = "gpubmc.descriptors";
// On each function of a kernel that has one of those, what decides the kernel's layout.
inline constexpr const char* kSharedLayoutTag = "gpubmc.shared_layout";

// Above these bits, an address in a cluster has the rank of its block.
inline constexpr unsigned kBlockAddressBits = 24;

struct SharedWindow {
  llvm::GlobalVariable* variable = nullptr;  // null: the window of the null pointer
  uint64_t begin = 0;
  uint64_t base = 0;  // the address of the variable
  uint64_t end = 0;
};

struct SharedLayout {
  std::vector<SharedWindow> windows;  // in the order of their addresses
  bool has_ranks = false;
};

// Comes before any inlining, so that all functions of a kernel agree.
void plan_shared_layouts(llvm::Module& module);
// None if the function serves kernels whose layouts differ.
std::optional<SharedLayout> shared_layout_of(llvm::Function& function);

}  // namespace gpubmc::frontend
