// Finds the CUDA toolkit of this machine, and tells the files of NVIDIA's libraries from the user's.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpubmc::frontend {

// What --cuda-path takes to use no toolkit.
inline constexpr std::string_view kNoToolkit = "none";

// A toolkit, or a checkout of CCCL. Paths are absolute, and each is empty if that part is not installed.
struct Toolkit {
  std::string root;
  std::string nvcc;
  std::string headers;              // the folder of cuda_runtime_api.h
  std::vector<std::string> cccl;    // the folders of libcu++, CUB and Thrust
  std::optional<unsigned> version;  // as CUDART_VERSION counts
  bool is_named = false;            // by --cuda-path

  std::vector<std::string> folders() const;
  bool has_header(std::string_view name) const;
};

// The one that `cuda_path` names, else $GPUBMC_CUDA_PATH. Else that of `compiler`, the build's nvcc, of $CUDA_PATH, of
// $CUDA_HOME or of the nvcc on the PATH, or one in a usual place. Throws InputError if a named one is no toolkit.
std::optional<Toolkit> find_toolkit(const std::optional<std::string>& cuda_path, const std::string& compiler = "");

// Such as "3.0.1", if libcu++ is in this folder of headers. Empty for one from before CCCL.
std::optional<std::string> cccl_version_in(const std::string& folder);

bool has_runtime_headers(const std::string& folder);

// These go by what lies beside the file, so they hold wherever the library is installed.
bool is_cccl_file(std::string_view path);
bool is_toolkit_file(std::string_view path);
bool is_cutlass_file(std::string_view path);

}  // namespace gpubmc::frontend
