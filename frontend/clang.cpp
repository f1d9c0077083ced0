#include "frontend/clang.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "frontend/embedded.hpp"
#include "frontend/find_clang.hpp"
#include "frontend/outline.hpp"
#include "frontend/process.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kMaxSalvageRounds = 24;

void append(std::vector<std::string>& flags, const std::vector<std::string>& more) {
  flags.insert(flags.end(), more.begin(), more.end());
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string opencl_standard(const std::string& standard) {
  return !standard.empty() && std::isdigit(static_cast<unsigned char>(standard[0])) != 0 ? "CL" + standard : standard;
}

[[noreturn]] void cannot_write(const fs::path& path, int error) {
  throw InputError("cannot write " + path.string() + ": " + std::generic_category().message(error) +
                   "; set TMPDIR to another folder");
}

void write_file(const fs::path& path, std::string_view contents) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream stream(path, std::ios::binary);
  if (!(stream << contents << std::flush)) cannot_write(path, errno);
}

// Clang's -remap-file ends the name at a semicolon, but knows a file by any of its names.
std::string without_semicolon(const std::string& file, const fs::path& link) {
  if (file.find(';') == std::string::npos) return file;
  if (symlink(file.c_str(), link.c_str()) != 0) cannot_write(link, errno);
  return link;
}

std::vector<std::string> hip_macros(const Unit& unit, Side side) {
  const std::string lanes = std::to_string(unit.warp_size);
  std::vector<std::string> flags{"-D__HIP__",
                                 "-D__HIPCC__",
                                 "-D__HIP_PLATFORM_AMD__",
                                 "-D__HIP_PLATFORM_HCC__",
                                 "-D__AMDGCN_WAVEFRONT_SIZE=" + lanes,
                                 "-D__AMDGCN_WAVEFRONT_SIZE__=" + lanes};
  if (side == Side::Host) return flags;
  const bool is_named = unit.architecture && !unit.architecture->amd_name.empty();
  append(flags, {"-D__HIP_DEVICE_COMPILE__", "-D__" + (is_named ? unit.architecture->amd_name : "gfx90a") + "__"});
  return flags;
}

bool includes_large_header(const Unit& unit) {
  return std::ranges::any_of(std::array{"<iostream>", "<string>", "<vector>", "<algorithm>", "<cmath>", "<math.h>"},
                             [&](const char* header) { return unit.text.find(header) != std::string::npos; });
}

bool predates_cpp17(const std::string& standard) {
  return std::ranges::any_of(std::array{"++98", "++03", "++11", "++14"},
                             [&](const char* year) { return standard.ends_with(year); });
}

}  // namespace

bool mentions_main(const Unit& unit) {
  if (unit.text.find("main") == std::string::npos) return false;
  const std::vector<std::string_view> tokens = tokens_of(unit.text);
  return std::ranges::adjacent_find(tokens, [](auto a, auto b) { return a == "main" && b == "("; }) != tokens.end();
}

Clang::~Clang() {
  std::error_code ignored;
  if (!headers_.empty()) fs::remove_all(headers_, ignored);
}

void Clang::unpack_headers() {
  std::error_code error;
  if (!headers_.empty()) fs::remove_all(headers_, error);  // what another thread failed to finish
  fs::path parent = fs::temp_directory_path(error);
  if (error) parent = "/tmp";
  std::string folder = (fs::absolute(parent) / "gpubmc-XXXXXX").string();
  if (mkdtemp(folder.data()) == nullptr) cannot_write(parent, errno);
  headers_ = folder;
  for (const EmbeddedFile& header : replacement_headers())
    write_file(fs::path(headers_) / header.path, header.contents);
}

Clang::Flags Clang::common_flags() const {
  // -O1 makes clang emit the bodies of inline functions; no pass runs, since optimisation hides bugs. An atomic
  // operation with an order that it cannot have is an error, because clang would drop the access.
  Flags flags{program_};
  append(flags, {"-O1", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"});
  append(flags, {"-fno-strict-aliasing", "-fno-finite-loops", "-ffp-contract=off", "-D__NO_INLINE__", "-D__NO_CTYPE",
                 "-D__GPUBMC__"});
  flags.emplace_back("-fno-strict-float-cast-overflow");  // see define_arithmetic
  append(flags, {"-g", "-fstandalone-debug", "-fno-discard-value-names", "-fdebug-compilation-dir=."});
  append(flags, {"-Wno-everything", "-Werror=atomic-memory-ordering", "-fno-color-diagnostics"});
  append(flags, {"-fno-crash-diagnostics", "-emit-llvm", "-c", "-o", "-", "-I" + headers_});
  flags.push_back("-fdebug-prefix-map=" + headers_ + "=" + std::string(kHeaderFolderName));
  return flags;
}

// HIP is compiled as CUDA, and for one GPU that has every feature: only the macros tell which was asked for.
Clang::Flags Clang::cuda_flags(const Unit& unit, Side side, const std::string& standard) const {
  Flags flags{"-x", "cuda", "-std=" + standard, "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent"};
  append(flags,
         {"--cuda-gpu-arch=sm_90", "-fignore-exceptions", "-U__CUDA_ARCH__", "-include", headers_ + "/gpubmc/cuda.h"});
  flags.push_back("-D__GPUBMC_WARP_SIZE=" + std::to_string(unit.warp_size));
  append(flags, {"-Xclang", "-target-sdk-version=12.0"});  // which decides what <<<...>>> calls
  if (side == Side::Host) {
    // Given a binary for the GPU, clang registers kernels and variables.
    append(flags, {"--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/null"});
  } else {
    append(flags, {"--cuda-device-only", "--cuda-feature=+ptx80", "--cuda-noopt-device-debug"});
  }
  if (unit.language == Language::Hip) append(flags, hip_macros(unit, side));
  if (unit.language == Language::Cuda) flags.emplace_back("-D__CUDACC__");
  if (unit.language == Language::Cuda && side == Side::Device) {
    flags.push_back("-D__CUDA_ARCH__=" + std::to_string(unit.architecture.value_or(Architecture{}).capability * 10));
  }
  return flags;
}

// The flags to try in turn, until the file compiles.
std::vector<Clang::Flags> Clang::dialects(const Unit& unit, Side side) const {
  const std::string prelude = headers_ + "/gpubmc/";
  const auto with = [](Flags flags, const std::string& more) { return flags.push_back(more), flags; };
  // One --std may be meant for the C files of a program, or for its C++ files.
  const auto standard = [&](bool is_cpp, const char* fallback) {
    const bool is_for_cpp = unit.standard && unit.standard->find("++") != std::string::npos;
    return unit.standard && (is_cpp || !is_for_cpp) ? *unit.standard : fallback;
  };
  if (unit.language == Language::C)
    return {{"-x", "c", "-std=" + standard(false, "gnu17"), "-include", prelude + "harness.h"}};
  if (unit.language == Language::OpenCl) {
    Flags flags{"-x", "cl", "-target", "spir64", "-Xclang", "-fpreserve-vec3-type", "-I" + headers_ + "/opencl"};
    append(flags, {"-include", prelude + "opencl.h"});
    if (unit.standard) return {with(flags, "-cl-std=" + opencl_standard(*unit.standard))};
    return {with(flags, "-cl-std=CL3.0"), with(flags, "-cl-std=CL2.0"), with(flags, "-cl-std=CL1.2")};
  }
  const std::string cpp = standard(true, unit.has_two_sides() || side == Side::Host ? "gnu++17" : "gnu++20");
  std::vector<Flags> all;
  if (unit.language == Language::Cpp) {
    all.push_back({"-x", "c++", "-std=" + cpp, "-fignore-exceptions", "-include", prelude + "harness.h"});
    if (side == Side::Device) return all;
  }
  // nvcc includes much of the C library unasked. That takes longer to parse than most kernels take to check.
  if (unit.has_two_sides() && !includes_large_header(unit)) all.push_back(cuda_flags(unit, side, cpp));
  all.push_back(with(cuda_flags(unit, side, cpp), "-D__GPUBMC_HOST_LIBRARY"));
  if (predates_cpp17(cpp)) all.push_back(with(cuda_flags(unit, side, "gnu++17"), "-D__GPUBMC_HOST_LIBRARY"));
  if (!unit.standard) all.push_back(with(cuda_flags(unit, side, "gnu++20"), "-D__GPUBMC_HOST_LIBRARY"));
  return all;
}

Clang::Flags Clang::overlay(const Salvage& salvage) {
  const fs::path folder = fs::path(headers_) / ("overlay-" + std::to_string(overlays_++));
  Flags flags;
  for (const std::string& header : salvage.empty_headers) write_file(folder / "include" / header, "");
  if (!salvage.empty_headers.empty()) append(flags, {"-idirafter", (folder / "include").string()});
  for (const auto& [path, text] : salvage.texts) {
    const fs::path copy = folder / std::to_string(flags.size());
    write_file(copy, text);
    append(flags, {"-Xclang", "-remap-file", "-Xclang",
                   without_semicolon(path, copy.string() + ".link") + ";" + copy.string()});
  }
  return flags;
}

Clang::Attempt Clang::run(const Unit& unit, const Flags& dialect, const Salvage& salvage) {
  Flags flags = common_flags();
  append(flags, dialect);
#ifdef __x86_64__
  // Code has no wider format than double, and <random> computes in long double.
  if (unit.language != Language::OpenCl && std::ranges::count(dialect, "--cuda-device-only") == 0)
    append(flags, {"-Xclang", "-mlong-double-64"});
#endif
  append(flags, unit.flags);
  append(flags, overlay(salvage));
  if (!salvage.omissions.empty()) flags.emplace_back("-ferror-limit=0");
  // Clang's driver hands the bare name on to its compiler, which takes `@NAME` for a file of further options.
  const std::string name = fs::path(unit.file).filename();
  if (std::error_code ignored; name.starts_with('@') && fs::exists(name.substr(1), ignored))
    throw InputError(unit.file + ": clang would read " + name.substr(1) + " as options; rename one of the two files");
  flags.push_back(as_operand(unit.file));
  ProcessResult result = run_process(std::move(flags), budget_);
  if (result.succeeded) return {.bitcode = std::move(result.output)};
  if (result.signal != 0) {
    result.errors += std::string("clang died (") + strsignal(result.signal) +
                     "); if an expression or a chain of `else if` is very long, raise `ulimit -s`";
  }
  while (result.errors.ends_with('\n')) result.errors.pop_back();
  return {.errors = result.errors.empty() ? "clang ended without a message"
                                          : replace_all(result.errors, headers_, kHeaderFolderName)};
}

Compiled Clang::compile(const Unit& unit, Side side, Salvage salvage) {
  const std::vector<Flags> all = dialects(unit, side);
  // The dialect with the fewest errors is the likeliest to be the one that was meant.
  const auto count = [](const std::string& errors) {
    return errors.size() - replace_all(errors, "error: ", "error:").size();
  };
  const Flags* best = nullptr;
  std::string errors;
  for (const Flags& dialect : all) {
    // No dialect supplies a missing header.
    const bool lacks_header = errors.find("' file not found") != std::string::npos && unit.has_two_sides();
    Attempt attempt = lacks_header ? Attempt{.errors = errors} : run(unit, dialect, salvage);
    if (attempt.bitcode) return {.bitcode = std::move(*attempt.bitcode)};
    const bool adds_library =
        best != nullptr && dialect.back() == "-D__GPUBMC_HOST_LIBRARY" && best->back() != dialect.back();
    if (best != nullptr && !adds_library && count(attempt.errors) >= count(errors)) continue;
    best = &dialect;
    errors = std::move(attempt.errors);
  }
  std::string diagnostics = unit.file + " does not compile:\n" + errors;
  const bool can_salvage = unit.has_two_sides() || (side == Side::Host && unit.language == Language::Cpp);
  for (unsigned round = 0; can_salvage && round < kMaxSalvageRounds && salvage.respond_to(errors); ++round) {
    Attempt attempt = run(unit, *best, salvage);
    if (attempt.bitcode) {
      for (const std::string& header : salvage.empty_headers) salvage.omissions.push_back("<" + header + ">");
      return {std::move(*attempt.bitcode), std::move(diagnostics), std::move(salvage.omissions)};
    }
    errors = std::move(attempt.errors);
    if (salvage.omissions.empty()) diagnostics += "\nand without that header:\n" + errors;
  }
  throw InputError(diagnostics);
}

Compiled Clang::compile(const Unit& unit, Side side, const std::optional<std::string>& instance) {
  {
    const std::lock_guard lock(preparing_);
    if (program_.empty()) program_ = find_clang(budget_);
    if (!is_unpacked_) unpack_headers();
    is_unpacked_ = true;
  }
  if (!instance || !unit.has_two_sides()) return compile(unit, side, Salvage{unit.texts});
  Salvage extended{unit.texts};
  extended.texts[fs::canonical(unit.file)] =
      unit.text + "\n\n__attribute__((weak)) __device__ auto " + kWantedKernel + " = &" + *instance + ";\n";
  try {
    return compile(unit, side, std::move(extended));
  } catch (const InputError& error) {
    // The name may still fit an instance that the file makes itself.
    Compiled plain = compile(unit, side, Salvage{unit.texts});
    plain.diagnostics = error.what();
    return plain;
  }
}

}  // namespace gpubmc::frontend
