// Has the user's nvcc make the PTX of a file. nvcc hands its command line to a shell, so nothing of the user's goes
// there: the file is included by a generated one, and the preprocessor reads its flags from another.
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <future>

#include "core/support/files.hpp"
#include "frontend/changes.hpp"
#include "frontend/clang.hpp"
#include "frontend/process.hpp"
#include "frontend/ptx_file/ptx_file.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

// The oldest that every current toolkit compiles for.
constexpr unsigned kDefaultCapability = 75;
constexpr uint64_t kMostMebibytes = 512;

// Templates, so that a program may also declare them itself.
constexpr const char* kAnnotations = R"(
template <int = 0> __host__ __device__ void __VERIFIER_assume(bool);
#define __GPUBMC_ANY(type, name) template <int = 0> __host__ __device__ type __VERIFIER_nondet_##name();
#define __GPUBMC_ANY_INTEGER(type, name) __GPUBMC_ANY(type, name) __GPUBMC_ANY(unsigned type, u##name)
__GPUBMC_ANY_INTEGER(char, char) __GPUBMC_ANY_INTEGER(short, short) __GPUBMC_ANY_INTEGER(int, int)
__GPUBMC_ANY_INTEGER(long, long) __GPUBMC_ANY_INTEGER(long long, longlong) __GPUBMC_ANY(size_t, size_t)
__GPUBMC_ANY(bool, bool) __GPUBMC_ANY(float, float) __GPUBMC_ANY(double, double) __GPUBMC_ANY(void*, pointer)
)";

// As gcc and clang read a file of options.
std::string options_file(const Unit& unit) {
  std::vector<std::string> flags{"-D__GPUBMC__"};
  llvm::append_range(flags, unit.flags);
  if (unit.command) llvm::append_range(flags, unit.command->device_flags);
  std::string text;
  for (const std::string& flag : flags) {
    text += '"';
    for (const char c : flag) text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    text += "\"\n";
  }
  return text;
}

std::string including_file(const Unit& unit, const std::optional<std::string>& instance) {
  const std::string path = fs::absolute(unit.file).string();
  if (path.find_first_of("\"\n\r") != std::string::npos)
    throw InputError(unit.file + ": --via nvcc cannot take a path with a quotation mark or a line break");
  return kAnnotations + ("#include \"" + path + "\"\n") +
         (instance ? "__device__ void* " + std::string(kWantedKernel) + " = (void*)&" + *instance + ";\n" : "");
}

class Nvcc {
 public:
  Nvcc(const Unit& unit, bool is_one_of_several, const fs::path& folder, const Budget& budget)
      : folder_(folder), budget_(budget) {
    write_file(folder / "options", options_file(unit));
    arguments_ = {unit.toolkit->nvcc,
                  "-ptx",
                  "-arch=" + unit.architecture.value_or(Architecture{kDefaultCapability}).name(),
                  "-w",
                  "--expt-relaxed-constexpr",
                  "--extended-lambda",
                  "-Xcompiler=@" + (folder / "options").string()};
    if (is_one_of_several) arguments_.emplace_back("-rdc=true");
    if (!unit.standard) return;
    const llvm::StringRef year = llvm::StringRef(*unit.standard).split("++").second;
    if (year.empty() || !llvm::all_of(year, llvm::isAlnum))
      throw InputError("--std " + *unit.standard + ": nvcc takes a standard of C++, such as c++20");
    arguments_.push_back("-std=c++" + year.str());
  }

  // Its temporary files are kept in the folder too, so that none stays behind if it is stopped.
  ProcessResult run(const std::string& mode) const {
    const fs::path own = folder_ / mode;
    fs::create_directory(own);
    std::vector<std::string> arguments = arguments_;
    arguments.insert(arguments.end(), {mode, "--keep", "--keep-dir", own, "-o", own / "out.ptx", source()});
    ProcessResult result = run_process(std::move(arguments), budget_, {"TMPDIR=" + own.string()});
    if (result.succeeded) result.output = read_file(own / "out.ptx", kMostMebibytes);
    return result;
  }

  fs::path source() const { return folder_ / "unit.cu"; }

  bool has_seen_main(const std::string& mode) const {
    const fs::path file = folder_ / mode / "unit.cpp1.ii";
    return fs::exists(file) && defines_main(Preprocessed(read_file(file, kMostMebibytes)));
  }

 private:
  fs::path folder_;
  const Budget& budget_;
  std::vector<std::string> arguments_;
};

// From the comment with which it begins its PTX.
std::string version_in(llvm::StringRef ptx) {
  const llvm::StringRef version = ptx.take_front(512).split("release ").second.split(',').first;
  return version.empty() ? "" : " " + version.str();
}

}  // namespace

std::string compile_with_nvcc(Unit& unit, const Request& request, bool wants_program, const Budget& budget) {
  if (unit.language != Language::Cuda && unit.language != Language::Cpp)
    throw InputError(unit.file + " is not CUDA, and --via nvcc compiles nothing else");
  if (!unit.toolkit || unit.toolkit->nvcc.empty())
    throw InputError("--via nvcc found no nvcc; put it on the PATH, or name its toolkit with --cuda-path");
  if (unit.architecture && !unit.architecture->amd_name.empty())
    throw InputError("--via nvcc cannot compile for " + unit.architecture->name());
  llvm::SmallString<64> folder;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("gpubmc", folder))
    throw InputError("cannot make a temporary folder for nvcc: " + error.message() + "; set TMPDIR");
  const auto cleanup = llvm::make_scope_exit([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  const Nvcc nvcc(unit, request.files.size() > 1, folder.str().str(), budget);

  ProcessResult optimised;
  ProcessResult debug;
  const auto compile = [&](const std::optional<std::string>& instance) {
    write_file(nvcc.source(), including_file(unit, instance));
    std::future<ProcessResult> other = std::async(std::launch::async, [&] { return nvcc.run("-G"); });
    optimised = nvcc.run("-lineinfo");
    debug = other.get();
  };
  const std::optional<std::string>& kernel = request.kernel;
  const bool names_instance = kernel && kernel->ends_with('>') && kernel->find_first_of(";#\n") == std::string::npos;
  compile(names_instance ? kernel : std::nullopt);
  // The name may be that of an instance which the file has, but not as C++ spells it at the end of this file.
  if (!optimised.succeeded && names_instance) compile(std::nullopt);
  if (!optimised.succeeded) {
    const std::string messages = llvm::StringRef(optimised.errors + optimised.output).trim().str();
    throw InputError(messages.empty() ? unit.toolkit->nvcc + " failed on " + unit.file + " and gave no reason"
                                      : messages + "\nnvcc does not compile " + unit.file);
  }
  if (wants_program && llvm::StringRef(unit.text).contains("main") && nvcc.has_seen_main("-lineinfo"))
    throw InputError(unit.file +
                     " has a `main`, which --via nvcc does not run; launch a kernel with --grid and --block");

  const Architecture architecture = unit.architecture.value_or(Architecture{kDefaultCapability});
  unit.language = Language::Ptx;
  unit.text = std::move(optimised.output);
  unit.debug_ptx = debug.succeeded ? std::move(debug.output) : "";
  return "compiled by nvcc" + version_in(unit.text) + " for " + architecture.name() +
         (debug.succeeded ? ""
                          : ", which failed with -G, so that parameters have only positions and buffers only bytes");
}

}  // namespace gpubmc::frontend
