// What a device accepts of a launch, and what a kernel asks of one. runtime/cuda_launches.h applies the same limits to
// the launches of a program.
#pragma once

#include "frontend/kernels.hpp"
#include "frontend/units.hpp"

namespace gpubmc::frontend {

inline constexpr uint32_t kMostBlockThreads = 1024;

// Shared memory is counted for one block, static and dynamic together.
struct DeviceLimits {
  uint32_t block_depth = 0;          // threads along z
  uint32_t shared_bytes = 0;         // without asking for more
  uint32_t opt_in_shared_bytes = 0;  // after cudaFuncSetAttribute
  // The most of any device that the user may mean: that of the architecture, if one was named.
  uint32_t any_device_shared_bytes = 0;
  uint32_t cluster_blocks = 0;  // likewise, and after cudaFuncSetAttribute
};

// Of the GPU that a CUDA or HIP file is compiled for.
DeviceLimits limits_of(const Unit& unit);

// Whether that GPU runs the lanes of a warp in lock-step.
bool lanes_run_together(const Unit& unit);

// From __launch_bounds__, if the kernel has that.
std::optional<uint64_t> launch_bound_of(const llvm::Function& kernel);
// From OpenCL's reqd_work_group_size or PTX's .reqntid.
std::optional<Dim3> required_block(const llvm::Function& kernel);
// From __cluster_dims__, and the third argument of __launch_bounds__.
struct ClusterDemands {
  bool needs_cluster = false;
  std::optional<Dim3> size;
  uint32_t most_blocks = UINT32_MAX;
};
ClusterDemands cluster_demands_of(const llvm::Function& kernel);
// Of the shared variables that the kernel and its callees name.
uint64_t static_shared_bytes(const llvm::Function& kernel);

// Why no device would run this launch, if so. A verdict on it would say nothing.
std::optional<std::string> refusal_of(const Unit& unit, const Kernel& kernel, const Dim3& grid, const Dim3& block,
                                      uint64_t dynamic_shared_bytes);
// The same of its clusters. Without a size it is an ordinary launch.
std::optional<std::string> refusal_of_clusters(const Unit& unit, const Kernel& kernel, const Dim3& grid,
                                               const std::optional<Dim3>& cluster);

}  // namespace gpubmc::frontend
