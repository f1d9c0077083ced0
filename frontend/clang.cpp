#include "frontend/clang.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "frontend/embedded.hpp"
#include "frontend/process.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

void append(std::vector<std::string>& flags, const std::vector<std::string>& more) {
  flags.insert(flags.end(), more.begin(), more.end());
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Clang would take a leading dash for an option and a leading @ for a file of options.
std::string as_operand(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

std::string opencl_standard(const std::string& standard) {
  return !standard.empty() && std::isdigit(static_cast<unsigned char>(standard[0])) != 0 ? "CL" + standard : standard;
}

}  // namespace

Language language_of(const std::string& file) {
  const std::string extension = lower_case(fs::path(file).extension().string());
  if (extension == ".cu" || extension == ".cuh") return Language::Cuda;
  if (extension == ".cl") return Language::OpenCl;
  if (extension == ".c") return Language::C;
  if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return Language::Cpp;
  if (extension == ".ll") return Language::Assembly;
  if (extension == ".bc") return Language::Bitcode;
  throw InputError(file +
                   ": unknown kind of input; the extension must be .cu, .cuh, .cl, .c, .cpp, .cc, .cxx, .ll or .bc");
}

Clang::~Clang() {
  std::error_code ignored;
  if (!headers_.empty()) fs::remove_all(headers_, ignored);
}

void Clang::unpack_headers() {
  std::error_code error;
  fs::path parent = fs::temp_directory_path(error);
  if (error) parent = "/tmp";
  std::string folder = (fs::absolute(parent) / "gpubmc-XXXXXX").string();
  if (mkdtemp(folder.data()) == nullptr) {
    throw InputError("cannot make a temporary folder in " + parent.string() + ": " +
                     std::generic_category().message(errno) + "; set TMPDIR");
  }
  headers_ = folder;
  for (const EmbeddedFile& header : replacement_headers()) {
    const fs::path path = fs::path(headers_) / header.path;
    fs::create_directories(path.parent_path(), error);
    std::ofstream stream(path, std::ios::binary);
    if (!(stream << header.contents << std::flush)) throw InputError("cannot write " + path.string() + "; set TMPDIR");
  }
}

Clang::Flags Clang::common_flags() const {
  // -O1 makes clang emit the bodies of inline functions; no pass runs, since optimisation hides bugs. An atomic
  // operation with an order that it cannot have is an error, because clang would drop the access.
  Flags flags{access(GPUBMC_CLANG, X_OK) == 0 ? GPUBMC_CLANG : "clang-19"};
  append(flags, {"-O1", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"});
  append(flags, {"-fno-strict-aliasing", "-fno-finite-loops", "-ffp-contract=off", "-D__NO_INLINE__", "-D__GPUBMC__"});
  append(flags, {"-g", "-fstandalone-debug", "-fno-discard-value-names", "-fdebug-compilation-dir=."});
  append(flags, {"-Wno-everything", "-Werror=atomic-memory-ordering", "-fno-color-diagnostics"});
  append(flags, {"-fno-crash-diagnostics", "-emit-llvm", "-c", "-o", "-", "-I" + headers_});
  flags.push_back("-fdebug-prefix-map=" + headers_ + "=" + std::string(kHeaderFolderName));
  for (const std::string& define : request_.defines) {
    if (define.empty()) throw InputError("-D needs the name of a macro");
    flags.push_back("-D" + define);
  }
  for (const std::string& path : request_.include_paths)
    flags.push_back("-I" + (path.empty() ? "." : as_operand(path)));
  return flags;
}

Clang::Flags Clang::language_flags(Language language, Side side) const {
  const auto standard = [&](const char* fallback) { return "-std=" + request_.standard.value_or(fallback); };
  const std::string prelude = headers_ + "/gpubmc/";
  if (language == Language::C) return {"-x", "c", standard("gnu17"), "-include", prelude + "harness.h"};
  if (language == Language::Cpp) {
    return {"-x", "c++", standard("gnu++20"), "-fignore-exceptions", "-include", prelude + "harness.h"};
  }
  if (language == Language::OpenCl) {
    return {"-x",
            "cl",
            "-target",
            "spir64",
            "-Xclang",
            "-fpreserve-vec3-type",
            "-I" + headers_ + "/opencl",
            "-include",
            prelude + "opencl.h"};
  }
  Flags flags{"-x", "cuda", standard("gnu++17"), "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent"};
  append(flags, {"--cuda-gpu-arch=sm_70", "-fignore-exceptions", "-include", prelude + "cuda.h"});
  flags.push_back("-D__GPUBMC_WARP_SIZE=" + std::to_string(request_.warp_size.value_or(32)));
  if (side == Side::Host) {
    flags.emplace_back("--cuda-host-only");
  } else {
    append(flags, {"--cuda-device-only", "--cuda-feature=+ptx70", "--cuda-noopt-device-debug"});
  }
  return flags;
}

// Extra flags to try in turn, until the file compiles.
std::vector<Clang::Flags> Clang::attempts(Language language) const {
  if (language == Language::OpenCl) {
    if (request_.standard) return {Flags{"-cl-std=" + opencl_standard(*request_.standard)}};
    return {Flags{"-cl-std=CL3.0"}, Flags{"-cl-std=CL2.0"}, Flags{"-cl-std=CL1.2"}};
  }
  // nvcc includes much of the C library unasked. That takes longer to parse than most kernels take to check.
  if (language == Language::Cuda) return {Flags{}, Flags{"-D__GPUBMC_HOST_LIBRARY"}};
  return {Flags{}};
}

std::string Clang::compile(const std::string& file, Side side) {
  if (headers_.empty()) unpack_headers();
  const Language language = language_of(file);
  std::string errors;
  for (const Flags& attempt : attempts(language)) {
    Flags flags = common_flags();
    append(flags, language_flags(language, side));
    append(flags, attempt);
    flags.push_back(as_operand(file));
    ProcessResult result = run_process(std::move(flags), budget_);
    if (result.succeeded) return std::move(result.output);
    // The attempt that accepts most explains best: OpenCL's first, CUDA's last.
    if (errors.empty() || language == Language::Cuda) errors = std::move(result.errors);
  }
  while (errors.ends_with('\n')) errors.pop_back();
  if (errors.empty()) errors = "clang ended without a message";
  throw InputError(file + " does not compile:\n" + replace_all(errors, headers_, kHeaderFolderName));
}

}  // namespace gpubmc::frontend
