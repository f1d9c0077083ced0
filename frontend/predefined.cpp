#include "frontend/predefined.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace gpubmc::frontend {
namespace {

constexpr unsigned kDefaultCuda = 12000;
constexpr unsigned kHipMajor = 10'000'000;
constexpr unsigned kHipMinor = 100'000;
constexpr unsigned kDefaultHip = 6 * kHipMajor + 2 * kHipMinor;

// The toolkits that can build for an architecture, from `since` to before `until`.
struct Support {
  unsigned capability;
  unsigned since;
  unsigned until = 99000;
};
constexpr std::array<Support, 19> kSupport{{{50, 0, 13000},
                                            {52, 0, 13000},
                                            {53, 0, 13000},
                                            {60, 0, 13000},
                                            {61, 0, 13000},
                                            {62, 0, 13000},
                                            {70, 0, 13000},
                                            {72, 0, 13000},
                                            {75, 10000},
                                            {80, 11000},
                                            {86, 11010},
                                            {87, 11040},
                                            {89, 11080},
                                            {90, 11080},
                                            {100, 12080},
                                            {103, 12090},
                                            {110, 13000},
                                            {120, 12080},
                                            {121, 12090}}};

class Macros {
 public:
  void define(const std::string& name, const std::string& value = "1") { flags.push_back("-D" + name + "=" + value); }
  void define(const std::string& name, unsigned value) { define(name, std::to_string(value)); }
  void undefine(std::initializer_list<std::string> names) {
    for (const std::string& name : names) flags.push_back("-U" + name);
  }

  std::vector<std::string> flags;
};

unsigned first_toolkit_for(const Architecture& architecture) {
  unsigned version = architecture.suffix == 'f' ? 12090 : 0;
  for (const Support& support : kSupport) {
    if (support.capability <= architecture.capability && support.capability / 10 == architecture.capability / 10)
      version = std::max(version, support.since);
  }
  return version;
}

void add_nvcc(const Unit& unit, Macros& macros) {
  const unsigned version = cuda_version(unit);
  macros.define("__NVCC__");
  macros.define("__NVCC_DIAG_PRAGMA_SUPPORT__");
  for (const std::string stem : {"__CUDACC_VER_", "__CUDA_API_VER_"}) {
    macros.define(stem + "MAJOR__", version / 1000);
    macros.define(stem + "MINOR__", version % 1000 / 10);
  }
  macros.define("__CUDACC_VER_BUILD__", 0U);
  if (version >= 12080) macros.define("__CUDACC_DEVICE_ATOMIC_BUILTINS__");
  std::set<unsigned> capabilities{architecture_of(unit).capability};
  if (unit.command) {
    for (const Architecture& other : unit.command->architectures) capabilities.insert(other.capability);
  }
  std::string list;
  for (const unsigned capability : capabilities) list += (list.empty() ? "" : ",") + std::to_string(capability * 10);
  macros.define("__CUDA_ARCH_LIST__", list);
}

void add_cuda(const Unit& unit, Side side, Macros& macros) {
  const bool is_clang_cuda = is_cuda_source(unit) && !compiler_of(unit).is_nvcc;
  if (!is_clang_cuda) macros.undefine({"__CUDA__", "__NVPTX__", "__PTX__"});
  macros.define("CUDART_VERSION", cuda_version(unit));
  // Clang includes <cuda.h> unasked, and nvcc does not.
  macros.define(is_clang_cuda ? "CUDA_VERSION" : "__GPUBMC_CUDA_VERSION", cuda_version(unit));
  if (side == Side::Host) macros.define("__GPUBMC_HOST_SIDE");
  if (!is_cuda_source(unit)) return;
  macros.define("__CUDACC__");
  if (side == Side::Host) return;
  const Architecture architecture = architecture_of(unit);
  macros.define("__CUDA_ARCH__", architecture.capability * 10);
  if (architecture.suffix == 'a')
    macros.define("__CUDA_ARCH_FEAT_SM" + std::to_string(architecture.capability) + "_ALL");
  if (is_clang_cuda) return;
  macros.define("CUDA_DOUBLE_MATH_FUNCTIONS");
  if (architecture.suffix == 'a') macros.define("__CUDA_ARCH_SPECIFIC__", architecture.capability * 10);
  if (architecture.suffix != 0) macros.define("__CUDA_ARCH_FAMILY_SPECIFIC__", architecture.capability * 10);
}

void add_hip(const Unit& unit, Side side, Macros& macros) {
  macros.undefine({"__CUDA__", "__NVPTX__", "__PTX__"});
  for (const char* name : {"__HIP__", "__HIPCC__", "__HIP_PLATFORM_AMD__", "__AMD__", "__AMDGCN__", "__AMDGPU__",
                           "__HAS_FMAF__", "__HAS_FP64__", "__HAS_LDEXPF__"})
    macros.define(name);
  const unsigned version = hip_version(unit);
  if (version < 6 * kHipMajor) macros.define("__HIP_PLATFORM_HCC__");
  macros.define("HIP_VERSION", version);
  macros.define("HIP_VERSION_MAJOR", version / kHipMajor);
  macros.define("HIP_VERSION_MINOR", version % kHipMajor / kHipMinor);
  macros.define("HIP_VERSION_PATCH", version % kHipMinor);
  macros.define("__AMDGCN_WAVEFRONT_SIZE", unit.warp_size);
  macros.define("__AMDGCN_WAVEFRONT_SIZE__", unit.warp_size);
  const std::string name = architecture_of(unit).amd_name;
  macros.define("__AMDGCN_CUMODE__", side == Side::Device && name.starts_with("gfx1") ? "0" : "1");
  if (side == Side::Host) return;
  macros.define("__HIP_DEVICE_COMPILE__");
  macros.define("__" + name + "__");
  macros.define("__GFX" + name.substr(3, name.size() - 5) + "__");
  macros.define("__amdgcn_processor__", '"' + name + '"');
  macros.define("__amdgcn_target_id__", '"' + name + '"');
}

}  // namespace

Compiler compiler_of(const Unit& unit) {
  if (unit.language == Language::Hip || unit.language == Language::OpenCl) return {};
  if (unit.command) return unit.command->compiler;
  return {.is_nvcc = unit.language == Language::Cuda,
          .is_gcc = unit.language == Language::Cuda || unit.accompanies_cuda};
}

bool is_cuda_source(const Unit& unit) {
  return unit.language == Language::Cuda && (!unit.command || unit.command->names_language);
}

unsigned cuda_version(const Unit& unit) {
  for (const char* name : {"CUDART_VERSION", "CUDA_VERSION"}) {
    if (const std::optional<unsigned> version = unit.defined_number(name)) return *version;
  }
  // A toolkit that merely is installed changes nothing for a file that needs none.
  const bool follows_toolkit = unit.toolkit && (unit.toolkit->is_named || unit.libcu != Libcu::Model);
  const unsigned usual = std::max(follows_toolkit ? unit.toolkit->version.value_or(kDefaultCuda) : kDefaultCuda,
                                  first_toolkit_for(architecture_of(unit)));
  const unsigned version = unit.command ? unit.command->cuda_version.value_or(usual) : usual;
  const std::optional<unsigned> major = unit.defined_number("__CUDACC_VER_MAJOR__");
  const std::optional<unsigned> minor = unit.defined_number("__CUDACC_VER_MINOR__");
  return major || minor ? major.value_or(version / 1000) * 1000 + minor.value_or(0) * 10 : version;
}

unsigned hip_version(const Unit& unit) {
  if (const std::optional<unsigned> version = unit.defined_number("HIP_VERSION")) return *version;
  const std::optional<unsigned> major = unit.defined_number("HIP_VERSION_MAJOR");
  const std::optional<unsigned> minor = unit.defined_number("HIP_VERSION_MINOR");
  return major || minor ? major.value_or(kDefaultHip / kHipMajor) * kHipMajor + minor.value_or(0) * kHipMinor
                        : kDefaultHip;
}

unsigned toolkit_version(const Unit& unit) {
  return unit.language == Language::Hip ? hip_version(unit) : cuda_version(unit);
}

std::string toolkit_name(const Unit& unit) {
  const unsigned version = toolkit_version(unit);
  if (unit.language == Language::Hip)
    return "HIP " + std::to_string(version / kHipMajor) + "." + std::to_string(version % kHipMajor / kHipMinor);
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::vector<Architecture> architectures_of(unsigned cuda_version, bool only_major) {
  std::vector<Architecture> found;
  for (const auto& [capability, since, until] : kSupport) {
    if (since <= cuda_version && cuda_version < until && (!only_major || found.empty() || capability % 10 == 0))
      found.push_back({capability});
  }
  return found;
}

Architecture architecture_of(const Unit& unit) {
  Architecture architecture = unit.architecture.value_or(Architecture{});
  if (unit.language == Language::Hip && architecture.amd_name.empty()) architecture.amd_name = "gfx90a";
  return architecture;
}

std::vector<std::string> compiler_macros(const Unit& unit) {
  Macros macros;
  // Of these compilers only hipcc and OpenCL's optimise unasked.
  const bool by_default = unit.language == Language::Hip || unit.language == Language::OpenCl;
  if (!(unit.command ? unit.command->optimises.value_or(by_default) : by_default)) {
    macros.undefine({"__OPTIMIZE__"});
    macros.define("__NO_INLINE__");
  }
  if (compiler_of(unit).is_nvcc) add_nvcc(unit, macros);
  return macros.flags;
}

std::vector<std::string> gcc_macros(const Unit& unit) {
  Macros macros;
  macros.undefine(
      {"__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__", "__clang_version__", "__llvm__"});
  macros.define("__GNUC__", 12);
  macros.define("__GNUC_MINOR__", 2);
  macros.define("__GNUC_PATCHLEVEL__", 0U);
  if (unit.language != Language::C) macros.define("__GNUG__", 12);
  return macros.flags;
}

std::vector<std::string> toolkit_macros(const Unit& unit, Side side) {
  Macros macros;
  macros.undefine({"__CUDA_ARCH__"});
  macros.define("__GPUBMC_TWO_SIDES");
  macros.define("__GPUBMC_TOOLKIT_VERSION", toolkit_version(unit));
  macros.define("__GPUBMC_WARP_SIZE", unit.warp_size);
  if (unit.language == Language::Hip) {
    add_hip(unit, side, macros);
  } else {
    add_cuda(unit, side, macros);
  }
  return macros.flags;
}

std::vector<std::string> without_vendor_extensions() {
  return {"-Xclang",
          "-cl-ext=-cl_amd_media_ops,-cl_amd_media_ops2,-cl_intel_subgroups,-cl_intel_subgroups_short,"
          "-cl_intel_device_side_avc_motion_estimation,-cles_khr_int64"};
}

}  // namespace gpubmc::frontend
