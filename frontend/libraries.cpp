#include "frontend/libraries.hpp"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "frontend/embedded.hpp"

namespace gpubmc::frontend {
namespace {

// Each is a list of prefixes.
struct Library {
  llvm::StringRef headers;
  llvm::StringRef names;
  bool is_framework = false;   // which calls kernels, and is no part of a toolkit
  llvm::StringRef substitute;  // the text of one of its headers that is not found
};

constexpr llvm::StringRef kTorchNames = "torch at_ aten c10_ caffe2 thc cuda_kernel_ gpuAtomic py have_ sizeof_";

// A library's names are compared without regard to case and to leading underscores. A header's own name counts too.
constexpr std::array<Library, 32> kLibraries{{
    {"cuda/", "cccl libcudacxx nv_"},
    {"cuda", ""},
    {"cublas_v2.h", "cublas cuC", false, "#include <absent/cublas.h>\n"},
    {"cublas", "cublas cuC"},
    {"cusparse", "cusparse cuC"},
    {"cusolver", "cusolver cublas cusparse cuC"},
    {"cufft", "cufft cuC"},
    {"curand", "curand"},
    {"cudnn", "cudnn"},
    {"cutensor", "cutensor"},
    {"cupti", "cupti"},
    {"cuComplex.h", "cuC"},
    {"nccl", "nccl"},
    {"nvToolsExt nvtx3/", "nvtx nvToolsExt"},
    {"nvml nvrtc nvjpeg npp", "nvml nvrtc nvjpeg npp nv_npp"},
    {"thrust/ cub/", "thrust cub_ cccl libcudacxx nv_"},
    {"cooperative_groups/", "cg_ cooperative_groups"},
    {"mma.h", "cuda_mma cuda_imma cuda_subbyte cuda_ampere"},
    {"hip/", "hip_include"},
    {"hipblas hiprand hipfft hipsparse rocblas rocrand", "hipblas hiprand hipfft hipsparse rocblas rocrand rocfft"},
    {"hipcub/ rocprim/", "hipcub rocprim"},
    {"GL/", "gl_ glew glu freeglut glx"},
    {"mpi.h", "mpi_ ompi open_mpi mpich mvapich i_mpi"},
    {"omp.h", "omp_ kmp_"},
    {"ATen/cuda/Atomic.cuh THC/THCAtomics.cuh", kTorchNames, true, "#include <absent/torch_atomics.h>\n"},
    {"ATen/cuda/detail/KernelUtils.h", kTorchNames, true, "#include <absent/torch_loops.h>\n"},
    {"torch/ ATen/ c10/ THC/", kTorchNames, true, "#include <absent/torch.h>\n"},
    {"pybind11/", "py have_ sizeof_", true, "#include <absent/pybind11.h>\n"},
    {"Python.h nanobind/ numpy/", "py have_ sizeof_ nb_ nanobind npy_", true},
    {"tvm/ dlpack/", "tvm_ dlpack DLTensor DLD DLM kDL", true},
    {"tensorflow/ xla/", "tensorflow tf_ xla eigen absl", true},
    {"paddle/", "paddle pd_", true},
}};
// Of the toolkit's own headers, which any of those may include.
constexpr llvm::StringRef kToolkitNames = "cuda_version cu_ cuda_cuda_h cuda_fp cuda_bf";

constexpr llvm::StringRef kLibcuMacros = "CCCL_VERSION CCCL_M CCCL_PATCH _CCCL_ _LIBCUDACXX_ __cccl_";

constexpr llvm::StringRef kRuntimeParts =
    "builtin_types common_functions crt/common_functions crt/device_functions crt/host_config crt/host_defines "
    "crt/math_functions cuda_device_runtime_api device_double_functions device_types driver_functions host_config "
    "host_defines math_functions sm_20_atomic_functions sm_20_intrinsics sm_30_intrinsics sm_32_atomic_functions "
    "channel_descriptor cuda_surface_types cuda_texture_types surface_functions surface_indirect_functions "
    "surface_types "
    "texture_fetch_functions texture_indirect_functions texture_types "
    "sm_32_intrinsics sm_35_atomic_functions sm_35_intrinsics sm_60_atomic_functions sm_61_intrinsics";

// The macros of the real headers that gpubmc's may lack.
constexpr std::array<Library, 9> kStandIns{{
    {"gpubmc/cuda.h",
     "cudaStream cudaEvent cudaHost cudaMemAttach cudaDevice cudaCpuDevice cudaInvalidDevice cudaArray cudaOccupancy "
     "cudaIpc cudaGraph cudaTextureType cudaSurfaceType CUDA_IPC_"},
    {"cuda.h", "CU_STREAM_ CU_MEM CU_LAUNCH_ CU_IPC_ CU_DEVICE_ CU_TENSOR_ CU_TRSF_ __cuda_cuda_h__"},
    {"cuda/", kLibcuMacros},
    {"cooperative_groups", "_CG_ _COOPERATIVE_GROUPS_"},
    {"cuda_fp16.h", "__CUDA_FP16_"},
    {"cuda_bf16.h", "__CUDA_BF16_"},
    {"cuda_fp8.h", "__CUDA_FP8_"},
    {"math_constants.h", "__MATH_CONSTANTS_H__"},
    {"hip/", "hipStream hipEvent hipHost hipMem hipDevice HIP_INCLUDE_ HIP_LAUNCH_"},
}};

bool has_prefix(llvm::StringRef text, llvm::StringRef prefixes, bool heeds_case = true) {
  return llvm::any_of(llvm::split(prefixes, ' '), [&](llvm::StringRef prefix) {
    return !prefix.empty() && (heeds_case ? text.starts_with(prefix) : text.starts_with_insensitive(prefix));
  });
}

const Library* library_of(llvm::StringRef header) {
  const auto* found = llvm::find_if(kLibraries, [&](const Library& one) { return has_prefix(header, one.headers); });
  return found != kLibraries.end() ? found : nullptr;
}

}  // namespace

bool is_library_header(std::string_view header) { return library_of(header) != nullptr; }

std::string_view substitute_for(std::string_view header) { return library_of(header)->substitute; }

bool is_hip_header(std::string_view header) { return is_library_header(header) && has_prefix(header, "hip roc"); }

bool is_gpu_header(std::string_view header) {
  return (is_library_header(header) && !library_of(header)->is_framework && !has_prefix(header, "GL/ mpi.h omp.h")) ||
         has_prefix(header, "cooperative_groups device_ driver_types.h vector_");
}

bool has_stand_in(std::string_view header) {
  return llvm::any_of(replacement_headers(), [&](const EmbeddedFile& file) { return file.path == header; });
}

bool is_libcu_header(std::string_view header) { return header.starts_with("cuda/"); }

bool is_synchronisation_header(std::string_view header) {
  return has_prefix(header.substr(header.rfind('/') + 1), "atomic barrier pipeline latch semaphore");
}

bool is_libcu_macro(std::string_view name) { return has_prefix(name, kLibcuMacros); }

std::vector<std::string> runtime_parts() {
  std::vector<std::string> parts;
  for (const llvm::StringRef stem : llvm::split(kRuntimeParts, ' ')) parts.push_back(stem.str() + ".h");
  return parts;
}

std::optional<std::string> Inclusions::possible_source_of(std::string_view name) const {
  const llvm::StringRef bare = llvm::StringRef(name).ltrim('_');
  for (const std::string& header : missing) {
    const std::string stem = std::filesystem::path(header).stem().string() + "_";
    const std::string prefixes = library_of(header)->names.str() + " " + kToolkitNames.str() +
                                 (has_prefix(header, "cuda_ hip/") ? " " + stem : "");
    if (has_prefix(bare, prefixes, false)) return header;
  }
  for (const Library& library : kStandIns) {
    if (!has_prefix(name, library.names) || (has_cccl && is_libcu_header(library.headers))) continue;
    const auto found =
        llvm::find_if(stand_ins, [&](const std::string& one) { return has_prefix(one, library.headers); });
    if (found != stand_ins.end()) return found->starts_with("gpubmc/") ? "cuda_runtime.h" : *found;
  }
  return std::nullopt;
}

bool is_host_library_macro(std::string_view name) {
  return has_prefix(
      name,
      "M_E M_L M_PI M_1_ M_2_ M_SQRT NAN INFINITY HUGE_VAL FP_ MAXFLOAT RAND_MAX EXIT_ CLOCKS_PER_SEC "
      "CHAR_BIT CHAR_M SCHAR_M UCHAR_MAX SHRT_M USHRT_MAX INT_M UINT_MAX LONG_M ULONG_MAX LLONG_M ULLONG_MAX "
      "PATH_MAX BYTE_ORDER __BYTE_ORDER LITTLE_ENDIAN __LITTLE_ENDIAN BIG_ENDIAN __BIG_ENDIAN __GLIBCXX__ "
      "_GLIBCXX_ __cpp_lib_");
}

}  // namespace gpubmc::frontend
