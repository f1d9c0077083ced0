#include "frontend/device_limits.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/lower/program.hpp"

namespace gpubmc::frontend {
namespace {

constexpr uint32_t kKibibyte = 1024;
constexpr uint32_t kNvidiaSharedBytes = 48 * kKibibyte;
constexpr uint32_t kMostNvidiaSharedBytes = 227 * kKibibyte;
constexpr uint32_t kMostAmdSharedBytes = 160 * kKibibyte;

// The table of compute capabilities in the CUDA Programming Guide.
uint32_t nvidia_opt_in_bytes(unsigned capability) {
  if (capability < 70) return kNvidiaSharedBytes;
  if (capability < 75) return 96 * kKibibyte;
  if (capability < 80) return 64 * kKibibyte;
  if (capability == 80 || capability == 87) return 163 * kKibibyte;
  return capability < 90 || capability >= 120 ? 99 * kKibibyte : kMostNvidiaSharedBytes;
}

// A program with clusters is not meant for the default architecture, which has none.
uint32_t nvidia_cluster_blocks(const std::optional<Architecture>& named) {
  if (named && named->capability < 90) return 0;
  return named && named->capability >= 120 ? 8 : 16;
}

DeviceLimits nvidia_limits(const std::optional<Architecture>& named) {
  const uint32_t opt_in = nvidia_opt_in_bytes(named.value_or(Architecture{}).capability);
  return {64, kNvidiaSharedBytes, opt_in, named ? opt_in : kMostNvidiaSharedBytes, nvidia_cluster_blocks(named)};
}

DeviceLimits amd_limits(const std::optional<Architecture>& named) {
  const uint32_t bytes = named && named->amd_name == "gfx950" ? kMostAmdSharedBytes : 64 * kKibibyte;
  return {kMostBlockThreads, bytes, bytes, named ? bytes : kMostAmdSharedBytes};
}

std::string spelled(const Dim3& size) {
  return std::to_string(size.extent[0]) + "," + std::to_string(size.extent[1]) + "," + std::to_string(size.extent[2]);
}

llvm::StringMap<uint32_t> annotations_of(const llvm::Function& kernel) {
  llvm::StringMap<uint32_t> values;
  const llvm::NamedMDNode* annotations = kernel.getParent()->getNamedMetadata("nvvm.annotations");
  if (annotations == nullptr) return values;
  for (const llvm::MDNode* annotation : annotations->operands()) {
    for (unsigned at = 1; at + 1 < annotation->getNumOperands(); at += 2) {
      const auto* key = llvm::dyn_cast_or_null<llvm::MDString>(annotation->getOperand(at));
      const auto* value = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(annotation->getOperand(at + 1));
      if (llvm::mdconst::dyn_extract_or_null<llvm::Function>(annotation->getOperand(0)) == &kernel && key != nullptr &&
          value != nullptr)
        values[key->getString()] = value->getLimitedValue(UINT16_MAX);
    }
  }
  return values;
}

std::optional<std::string> refusal_of_shape(bool is_amd, const DeviceLimits& limits, const Dim3& grid,
                                            const Dim3& block) {
  const std::string refusal = std::string("no ") + (is_amd ? "AMD" : "NVIDIA") + " GPU accepts this launch: ";
  if (block.extent[2] > limits.block_depth)
    return refusal + "a block has at most " + std::to_string(limits.block_depth) + " threads along z";
  if (std::ranges::max(block.extent) > kMostBlockThreads || block.volume() > kMostBlockThreads)
    return refusal + "a block has at most " + std::to_string(kMostBlockThreads) + " threads";
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint32_t most_for_nvidia = axis == 0 ? INT32_MAX : UINT16_MAX;
    const uint32_t most = is_amd ? UINT32_MAX / std::max(block.extent[axis], 1U) : most_for_nvidia;
    if (grid.extent[axis] > most)
      return refusal + "its grid can have at most " + std::to_string(most) + " blocks along " + "xyz"[axis];
  }
  return std::nullopt;
}

}  // namespace

bool lanes_run_together(const Unit& unit) {
  constexpr unsigned kVolta = 70;
  const bool is_nvidia = unit.language == Language::Cuda || unit.language == Language::Ptx;
  return unit.language == Language::Hip || (is_nvidia && unit.architecture && unit.architecture->capability < kVolta);
}

DeviceLimits limits_of(const Unit& unit) {
  return unit.language == Language::Hip ? amd_limits(unit.architecture) : nvidia_limits(unit.architecture);
}

std::optional<uint64_t> launch_bound_of(const llvm::Function& kernel) {
  std::optional<uint64_t> threads;
  for (const auto& [key, value] : annotations_of(kernel)) {
    if (key.starts_with("maxntid")) threads = threads.value_or(1) * value;
  }
  return threads;
}

std::optional<Dim3> required_block(const llvm::Function& kernel) {
  const llvm::MDNode* sizes = kernel.getMetadata("reqd_work_group_size");
  if (sizes == nullptr) return std::nullopt;
  Dim3 block;
  for (unsigned axis = 0; axis < std::min(sizes->getNumOperands(), 3U); ++axis) {
    if (const auto* size = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(sizes->getOperand(axis)))
      block.extent[axis] = size->getLimitedValue(UINT32_MAX);
  }
  return block;
}

ClusterDemands cluster_demands_of(const llvm::Function& kernel) {
  const llvm::StringMap<uint32_t> annotations = annotations_of(kernel);
  ClusterDemands demands;
  Dim3 size;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto found = annotations.find(std::string("cluster_dim_") + "xyz"[axis]);
    if (found == annotations.end()) continue;
    demands.needs_cluster = true;
    size.extent[axis] = found->second;
  }
  if (demands.needs_cluster && size.volume() != 0) demands.size = size;
  if (const uint32_t most = annotations.lookup("maxclusterrank"); most != 0) demands.most_blocks = most;
  return demands;
}

uint64_t static_shared_bytes(const llvm::Function& kernel) {
  llvm::SetVector<const llvm::Constant*> reached;
  reached.insert(&kernel);
  const auto reach_from = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values()) {
      if (llvm::isa<llvm::GlobalValue, llvm::ConstantExpr>(operand))
        reached.insert(llvm::cast<llvm::Constant>(operand));
    }
  };
  uint64_t bytes = 0;
  for (size_t at = 0; at < reached.size(); ++at) {  // NOLINT(modernize-loop-convert): the list grows
    if (const auto* function = llvm::dyn_cast<llvm::Function>(reached[at])) {
      llvm::for_each(llvm::instructions(*function), reach_from);
    } else if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(reached[at])) {
      if (variable->getAddressSpace() == kSharedAddressSpace && !variable->isDeclaration() &&
          !variable->getName().contains("__gpubmc_"))
        bytes += kernel.getDataLayout().getTypeAllocSize(variable->getValueType());
    } else {
      reach_from(*reached[at]);
    }
  }
  return bytes;
}

std::optional<std::string> refusal_of(const Unit& unit, const Kernel& kernel, const Dim3& grid, const Dim3& block,
                                      uint64_t dynamic_shared_bytes) {
  const std::string name = "`" + kernel.name + "`";
  const bool is_ptx = unit.language == Language::Ptx;
  if (const std::optional<Dim3> required = required_block(*kernel.function); required && required != block)
    return name + (is_ptx ? " has a .reqntid" : " has a reqd_work_group_size") + ", and so runs only with --block " +
           spelled(*required);
  // OpenCL leaves all other limits to the device.
  const llvm::Triple target(kernel.function->getParent()->getTargetTriple());
  if (!target.isNVPTX() && !target.isAMDGPU()) return std::nullopt;

  const bool is_amd = unit.language == Language::Hip || target.isAMDGPU();
  const DeviceLimits limits = is_amd ? amd_limits(unit.architecture) : nvidia_limits(unit.architecture);
  if (std::optional<std::string> refusal = refusal_of_shape(is_amd, limits, grid, block)) return refusal;
  if (const std::optional<uint64_t> bound = launch_bound_of(*kernel.function); bound && block.volume() > *bound) {
    return (is_ptx ? "the sizes in the .maxntid of " : "the __launch_bounds__ of ") + name + " allow at most " +
           std::to_string(*bound) + " in a block, so a launch with " + std::to_string(block.volume()) +
           " threads fails";
  }
  const uint64_t bytes = static_shared_bytes(*kernel.function) + dynamic_shared_bytes;
  if (bytes > limits.any_device_shared_bytes) {
    return name + " needs " + std::to_string(bytes) + " bytes of shared memory, but a block has at most " +
           std::to_string(limits.any_device_shared_bytes) + (unit.architecture ? " on this architecture" : "");
  }
  return std::nullopt;
}

std::optional<std::string> refusal_of_clusters(const Unit& unit, const Kernel& kernel, const Dim3& grid,
                                               const std::optional<Dim3>& cluster) {
  const std::string name = "`" + kernel.name + "`";
  const ClusterDemands demands = cluster_demands_of(*kernel.function);
  if (!cluster) {
    if (!demands.needs_cluster) return std::nullopt;
    return name + " has __cluster_dims__ without a size; give one with --cluster";
  }
  if (demands.size && demands.size != cluster)
    return name + " has __cluster_dims__, and so runs only with --cluster " + spelled(*demands.size);
  if (unit.language == Language::Hip || !llvm::Triple(kernel.function->getParent()->getTargetTriple()).isNVPTX())
    return "only CUDA has clusters";
  const uint32_t most = nvidia_cluster_blocks(unit.architecture);
  if (most == 0) return "clusters need --arch sm_90 or later";
  if (std::ranges::max(cluster->extent) > most || cluster->volume() > most)
    return "a cluster has at most " + std::to_string(most) + " blocks" +
           (unit.architecture ? " on this architecture" : "");
  if (cluster->volume() > demands.most_blocks)
    return "the __launch_bounds__ of " + name + " allow at most " + std::to_string(demands.most_blocks) +
           " blocks in a cluster";
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (cluster->extent[axis] == 0 || grid.extent[axis] % cluster->extent[axis] != 0)
      return "a grid of " + spelled(grid) + " blocks is not a whole number of clusters of " + spelled(*cluster);
  }
  return std::nullopt;
}

}  // namespace gpubmc::frontend
