#include "frontend/toolkit.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <cstdlib>
#include <filesystem>

#include "core/support/errors.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRuntimeHeader = "cuda_runtime_api.h";
// For each library, a header that all its versions have.
constexpr std::array kCcclHeaders{"cuda/std/type_traits", "cub/version.cuh", "thrust/version.h", "nv/target"};
constexpr std::array kCutlassHeaders{"cute/config.hpp", "cutlass/cutlass.h"};

bool has(const fs::path& folder, std::string_view name) { return llvm::sys::fs::exists((folder / name).string()); }

std::optional<unsigned> number_in(const fs::path& header, const std::string& macro) {
  const auto buffer = llvm::MemoryBuffer::getFile(header.string());
  llvm::SmallVector<llvm::StringRef> parts;
  const llvm::StringRef text = buffer ? (*buffer)->getBuffer() : "";
  const llvm::StringRef rest = text.substr(text.find("define " + macro + " ")).take_front(80);
  unsigned number = 0;
  if (!llvm::Regex(" +([0-9]+)").match(rest, &parts) || !llvm::to_integer(parts[1], number, 10)) return std::nullopt;
  return number;
}

// NVIDIA's installers, conda, Debian and CCCL's repository each have a layout of their own.
std::optional<Toolkit> toolkit_at(const fs::path& folder) {
  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  if (error) return std::nullopt;
  Toolkit toolkit{.root = root};
  if (has(root, "bin/nvcc")) toolkit.nvcc = root / "bin/nvcc";
  for (const char* part : {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include", ".",
                           "libcudacxx/include", "cub", "thrust"}) {
    const fs::path headers = fs::canonical(root / part, error);
    if (error || !toolkit.headers.empty()) continue;
    if (has(headers, kRuntimeHeader)) toolkit.headers = headers;
    for (const fs::path& candidate : {headers / "cccl", headers}) {
      const auto is_there = [&](const char* header) { return has(candidate, header); };
      if (llvm::any_of(kCcclHeaders, is_there)) toolkit.cccl.push_back(candidate);
    }
  }
  if (!toolkit.headers.empty())
    toolkit.version = number_in(fs::path(toolkit.headers) / kRuntimeHeader, "CUDART_VERSION");
  if (toolkit.nvcc.empty() && toolkit.headers.empty() && toolkit.cccl.empty()) return std::nullopt;
  return toolkit;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string root_of_compiler(const std::string& nvcc) {
  std::error_code ignored;
  return fs::canonical(nvcc, ignored).parent_path().parent_path();
}

// Whether the path leads through the folder that `header` begins with, to where that header is too.
bool is_beside(llvm::StringRef path, llvm::StringRef header) {
  const std::string whole = "/" + path.str();
  const std::string folder = "/" + header.split('/').first.str() + "/";
  for (size_t at = 0; (at = whole.find(folder, at)) != std::string::npos; ++at) {
    if (has(path.take_front(at).str(), header)) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> Toolkit::folders() const {
  std::vector<std::string> all = cccl;
  if (!headers.empty()) all.push_back(headers);
  return all;
}

bool Toolkit::has_header(std::string_view name) const {
  return llvm::any_of(folders(), [&](const std::string& folder) { return has(folder, name); });
}

std::optional<Toolkit> find_toolkit(const std::optional<std::string>& cuda_path, const std::string& compiler) {
  if (const std::string named = cuda_path.value_or(environment("GPUBMC_CUDA_PATH")); cuda_path || !named.empty()) {
    if (named == kNoToolkit) return std::nullopt;
    std::optional<Toolkit> toolkit = toolkit_at(named);
    if (!toolkit) {
      throw InputError((cuda_path ? "--cuda-path " : "GPUBMC_CUDA_PATH=") + named +
                       (llvm::sys::fs::is_directory(named)
                            ? ": it has no bin/nvcc, no include/cuda_runtime_api.h and no CCCL"
                            : ": there is no such folder") +
                       "; name a toolkit's folder, such as /usr/local/cuda, or `none`");
    }
    toolkit->is_named = true;
    return toolkit;
  }
  const llvm::ErrorOr<std::string> nvcc = llvm::sys::findProgramByName("nvcc");
  std::optional<Toolkit> without_headers;
  for (const std::string& folder : std::initializer_list<std::string>{
           root_of_compiler(compiler), environment("CUDA_PATH"), environment("CUDA_HOME"),
           root_of_compiler(nvcc ? *nvcc : ""), "/usr/local/cuda", "/opt/cuda", "/usr"}) {
    std::optional<Toolkit> toolkit = toolkit_at(folder);
    if (toolkit && (!toolkit->headers.empty() || !toolkit->cccl.empty())) return toolkit;
    if (!without_headers) without_headers = std::move(toolkit);
  }
  return without_headers;
}

std::optional<std::string> cccl_version_in(const std::string& folder) {
  if (!has(folder, kCcclHeaders.front())) return std::nullopt;
  const std::optional<unsigned> number = number_in(fs::path(folder) / "cuda/std/__cccl/version.h", "CCCL_VERSION");
  if (!number) return "";
  return std::to_string(*number / 1000000) + "." + std::to_string(*number / 1000 % 1000) + "." +
         std::to_string(*number % 1000);
}

bool has_runtime_headers(const std::string& folder) { return has(folder, kRuntimeHeader); }

bool is_cccl_file(std::string_view path) {
  return llvm::any_of(kCcclHeaders, [&](const char* header) { return is_beside(path, header); });
}

bool is_toolkit_file(std::string_view path) { return is_beside(path, "include/channel_descriptor.h"); }

bool is_cutlass_file(std::string_view path) {
  return llvm::any_of(kCutlassHeaders, [&](const char* header) { return is_beside(path, header); });
}

}  // namespace gpubmc::frontend
