#include "frontend/clang.hpp"

#include <llvm/ADT/STLExtras.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "frontend/embedded.hpp"
#include "frontend/find_clang.hpp"
#include "frontend/predefined.hpp"
#include "frontend/process.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

constexpr const char* kForwarders = "forwarders";

void append(std::vector<std::string>& flags, const std::vector<std::string>& more) {
  flags.insert(flags.end(), more.begin(), more.end());
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != std::string::npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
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

Clang::Flags overlay(const Salvage& salvage, const fs::path& folder) {
  Clang::Flags flags;
  for (const std::string& header : salvage.empty_headers)
    write_file(folder / "include" / header, substitute_for(header));
  if (!salvage.empty_headers.empty()) append(flags, {"-idirafter", (folder / "include").string()});
  for (const auto& [path, text] : salvage.texts) {
    const fs::path copy = folder / std::to_string(flags.size());
    write_file(copy, text);
    append(flags, {"-Xclang", "-remap-file", "-Xclang",
                   without_semicolon(path, copy.string() + ".link") + ";" + copy.string()});
  }
  return flags;
}

std::vector<std::string> replaced_toolkit_headers() {
  std::vector<std::string> headers = runtime_parts();
  for (const EmbeddedFile& header : replacement_headers()) {
    if (header.path.ends_with(".h") && header.path.find('/') == std::string::npos && header.path != "features.h")
      headers.emplace_back(header.path);
  }
  return headers;
}

bool is_visible(std::string_view header, const Unit& unit) {
  if (unit.language == Language::OpenCl)
    return header.starts_with("opencl/") || header == "gpubmc/opencl.h" || header == "gpubmc/common.h";
  if (!is_libcu_header(header)) return true;
  return unit.language != Language::C &&
         (unit.libcu == Libcu::Model || (unit.libcu == Libcu::Mixed && is_synchronisation_header(header)));
}

// HIP is compiled as CUDA, and for one GPU that has every feature: only the macros tell which was asked for.
Clang::Flags cuda_flags(Side side) {
  Clang::Flags flags{"-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent", "--cuda-gpu-arch=sm_90"};
  append(flags, {"-Xclang", "-target-sdk-version=12.0"});  // which decides what <<<...>>> calls
  append(flags, {"-Xclang", "-fcuda-allow-variadic-functions"});
  if (side == Side::Host) {
    // Given a binary for the GPU, clang registers kernels and variables.
    append(flags, {"--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/null"});
  } else {
    append(flags, {"--cuda-device-only", "--cuda-feature=+ptx80", "--cuda-noopt-device-debug"});
  }
  return flags;
}

}  // namespace

void Clang::remove_files() {
  std::error_code ignored;
  if (!headers_.empty()) fs::remove_all(std::exchange(headers_, {}), ignored);
  unpacked_.clear();
}

void Clang::prepare() {
  const std::lock_guard lock(preparing_);
  if (program_.empty()) program_ = find_clang(budget_);
  if (!headers_.empty()) return;
  std::error_code error;
  fs::path parent = fs::temp_directory_path(error);
  if (error) parent = "/tmp";
  std::string folder = (fs::absolute(parent) / "gpubmc-XXXXXX").string();
  if (mkdtemp(folder.data()) == nullptr) cannot_write(parent, errno);
  headers_ = folder;
}

// Only those that the run can reach: to write and remove them all takes longer than to check a small kernel.
void Clang::unpack_headers(const Unit& unit, const Dialect& dialect) {
  const std::lock_guard lock(preparing_);
  const auto unpack = [&](const std::string& name, std::string_view contents) {
    if (unpacked_.contains(name)) return;
    write_file(fs::path(headers_) / name, contents);
    unpacked_.insert(name);
  };
  for (const EmbeddedFile& header : replacement_headers()) {
    if (is_visible(header.path, unit)) unpack(std::string(header.path), header.contents);
  }
  if (unit.language == Language::OpenCl) return;
  for (const std::string& part : runtime_parts()) unpack(part, "");
  if (!dialect.has_toolkit || llvm::none_of(unit.header_folders(), has_runtime_headers)) return;
  for (const std::string& header : replaced_toolkit_headers())
    unpack(fs::path(kForwarders) / header, "#include <" + header + ">\n");
}

// The toolkit's folders come last, so they supply only what nothing else has. Its headers also include each other in
// quotes, which finds the neighbour first, so one that gpubmc replaces is made to forward to the replacement.
Clang::Flags Clang::toolkit_flags(const Unit& unit) const {
  Flags flags;
  if (unit.language == Language::Hip) return flags;
  if (unit.libcu != Libcu::Model)
    flags.emplace_back(unit.libcu == Libcu::Mixed ? "-D__GPUBMC_MIXED_LIBCU" : "-D__GPUBMC_REAL_LIBCU");
  for (const std::string& folder : unit.toolkit ? unit.toolkit->folders() : Flags())
    append(flags, {"-idirafter", folder});
  std::set<fs::path> runtimes;
  for (const std::string& folder : unit.header_folders()) {
    if (has_runtime_headers(folder) && folder.find(';') == std::string::npos) runtimes.insert(fs::canonical(folder));
  }
  const bool has_real_driver = unit.libcu != Libcu::Model && unit.toolkit && unit.toolkit->has_header("cudaTypedefs.h");
  if (has_real_driver) flags.emplace_back("-D__GPUBMC_REAL_DRIVER");
  for (const fs::path& folder : runtimes) {
    for (const std::string& header : replaced_toolkit_headers()) {
      if (has_real_driver && (header == "cuda.h" || header == "cudaTypedefs.h")) continue;
      const fs::path forwarder = fs::path(headers_) / kForwarders / header;
      if (std::error_code ignored; fs::exists(folder / header, ignored))
        append(flags, {"-Xclang", "-remap-file", "-Xclang", (folder / header).string() + ";" + forwarder.string()});
    }
  }
  return flags;
}

Clang::Flags Clang::common_flags() const {
  // -O1 makes clang emit the bodies of inline functions; no pass runs, since optimisation hides bugs. An atomic
  // operation with an order that it cannot have is an error, because clang would drop the access.
  Flags flags{program_};
  append(flags, {"-O1", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"});
  append(flags, {"-fno-strict-aliasing", "-fno-finite-loops", "-ffp-contract=off", "-D__GPUBMC__"});
  flags.emplace_back("-fno-strict-float-cast-overflow");  // see define_arithmetic
  append(flags, {"-g", "-fstandalone-debug", "-fno-discard-value-names", "-fdebug-compilation-dir=."});
  append(flags, {"-Wno-everything", "-Werror=atomic-memory-ordering", "-fno-color-diagnostics"});
  append(flags, {"-fno-crash-diagnostics", "-I" + headers_});
  flags.push_back("-fdebug-prefix-map=" + headers_ + "=" + std::string(kHeaderFolderName));
  return flags;
}

Clang::Flags Clang::language_flags(const Unit& unit, const Dialect& dialect) const {
  const std::string prelude = headers_ + "/gpubmc/";
  if (unit.language == Language::OpenCl) {
    Flags flags{"-x", "cl", "-target", "spir64", "-Xclang", "-fpreserve-vec3-type", "-I" + headers_ + "/opencl"};
    append(flags, {"-include", prelude + "opencl.h", "-cl-std=" + dialect.standard});
    append(flags, without_vendor_extensions());
    return flags;
  }
  Flags flags =
      dialect.has_toolkit ? cuda_flags(dialect.side) : Flags{"-x", unit.language == Language::C ? "c" : "c++"};
  append(flags, {"-std=" + dialect.standard, "-include", prelude + (dialect.has_toolkit ? "cuda.h" : "harness.h")});
  if (unit.language != Language::C) flags.emplace_back("-fignore-exceptions");
#ifdef __x86_64__
  // Code has no wider format than double, and <random> computes in long double.
  if (!dialect.has_toolkit || dialect.side == Side::Host) append(flags, {"-Xclang", "-mlong-double-64"});
#endif
  append(flags, compiler_macros(unit));
  if (!dialect.keeps_own_macros && compiler_of(unit).is_gcc) append(flags, gcc_macros(unit));
  if (dialect.has_toolkit) append(flags, toolkit_macros(unit, dialect.side));
  if (dialect.has_loose_alignas) flags.emplace_back("-D__GPUBMC_LOOSE_ALIGNAS");
  if (dialect.has_host_library) flags.emplace_back("-D__GPUBMC_HOST_LIBRARY");
  if (!dialect.announced_standard.empty())
    flags.emplace_back(dialect.announced_standard.ends_with("11") ? "-D__cplusplus=201103L" : "-D__cplusplus=201402L");
  return flags;
}

Inclusions Clang::read_inclusions(const Unit& unit, const std::string& list, const Salvage& salvage) const {
  Inclusions inclusions{.user_files = {fs::weakly_canonical(unit.file)}, .missing = salvage.empty_headers};
  std::ifstream stream(list);
  for (std::string line; std::getline(stream, line);) {
    const std::string path = replace_all(replace_all(line, "\\\"", "\""), "\\\\", "\\");
    if (path.starts_with(headers_ + "/")) {
      inclusions.stand_ins.insert(fs::path(path.substr(headers_.size() + 1)).lexically_normal());
    } else if (const bool is_cccl = is_cccl_file(path);
               is_cccl || (is_gpu_header(llvm::StringRef(path).rsplit("/include/").second) && is_toolkit_file(path))) {
      if (inclusions.real_header.empty()) inclusions.real_header = path;
      // cuRAND includes the macros of <nv/target>, which need nothing of libcu++.
      inclusions.has_cccl |= is_cccl && path.find("/nv/") == std::string::npos;
    } else if (std::error_code ignored; !is_library_file(path) && fs::is_regular_file(path, ignored)) {
      inclusions.user_files.insert(fs::canonical(path));
    }
  }
  return inclusions;
}

Clang::Attempt Clang::run(const Unit& unit, const Dialect& dialect, const Salvage& salvage, const Flags& action) {
  prepare();
  const std::string scratch = headers_ + "/run-" + std::to_string(runs_++);
  Flags flags = common_flags();
  append(flags, language_flags(unit, dialect));
  append(flags, unit.flags);
  if (unit.command) {
    const bool is_device = dialect.has_toolkit && dialect.side == Side::Device;
    append(flags, is_device ? unit.command->device_flags : unit.command->host_flags);
  }
  if (dialect.has_toolkit) append(flags, toolkit_flags(unit));
  append(flags, overlay(salvage, scratch));
  append(flags, {"-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang", scratch + ".headers"});
  append(flags, action);
  if (!salvage.omissions.empty()) flags.emplace_back("-ferror-limit=0");
  // Clang's driver hands the bare name on to its compiler, which takes `@NAME` for a file of further options.
  const std::string name = fs::path(unit.file).filename();
  if (std::error_code ignored; name.starts_with('@') && fs::exists(name.substr(1), ignored))
    throw InputError(unit.file + ": clang would read " + name.substr(1) + " as options; rename one of the two files");
  flags.push_back(as_operand(unit.file));
  std::vector<std::string_view> variants{unit.text};
  for (const auto& [path, text] : salvage.texts) variants.emplace_back(text);
  variants.insert(variants.end(), salvage.empty_headers.begin(), salvage.empty_headers.end());
  ProcessResult result =
      cache_.run(std::move(flags), {headers_, scratch, [&] { unpack_headers(unit, dialect); }}, variants, budget_);
  if (result.signal != 0) {
    result.errors += std::string("clang died (") + strsignal(result.signal) +
                     "); if an expression or a chain of `else if` is very long, raise `ulimit -s`";
  }
  while (result.errors.ends_with('\n')) result.errors.pop_back();
  if (!result.succeeded && result.errors.empty()) result.errors = "clang ended without a message";
  return {result.succeeded, std::move(result.output), replace_all(result.errors, headers_, kHeaderFolderName),
          read_inclusions(unit, scratch + ".headers", salvage)};
}

Clang::Attempt Clang::compile(const Unit& unit, const Dialect& dialect, const Salvage& salvage) {
  return run(unit, dialect, salvage, {"-Xclang", "-debug-info-macro", "-emit-llvm", "-c", "-o", "-"});
}

Clang::Attempt Clang::preprocess(const Unit& unit, const Dialect& dialect, const Salvage& salvage) {
  // Two outputs are compared, so neither may have the time in it.
  Attempt attempt =
      run(unit, dialect, salvage, {"-E", "-dD", "-ferror-limit=0", "-D__TIME__=\"\"", "-D__TIMESTAMP__=\"\""});
  attempt.output = replace_all(attempt.output, headers_, kHeaderFolderName);
  return attempt;
}

Inclusions Clang::list_inclusions(const Unit& unit, const Dialect& dialect, const Salvage& salvage) {
  return run(unit, dialect, salvage, {"-M"}).inclusions;
}

Clang::Attempt Clang::parse(const Unit& unit, const Dialect& dialect, const Salvage& salvage, Flags flags) {
  flags.emplace_back("-fsyntax-only");
  return run(unit, dialect, salvage, flags);
}

}  // namespace gpubmc::frontend
