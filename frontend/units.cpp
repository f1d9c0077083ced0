#include "frontend/units.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "frontend/outline.hpp"

namespace gpubmc::frontend {
namespace {

bool includes(const std::string& text, const std::string& header_pattern) {
  return llvm::Regex("^[ \t]*#[ \t]*include[ \t]*[<\"]" + header_pattern, llvm::Regex::Newline).match(text);
}

// Portable CUDA includes HIP's headers only under an #if.
bool always_includes_hip(const std::string& text) {
  std::vector<std::string_view> directives;
  tokens_of(text, &directives);
  int depth = 0;
  for (const llvm::StringRef directive : directives) {
    const llvm::StringRef command = directive.drop_front().ltrim();
    depth += command.starts_with("if") ? 1 : command.starts_with("endif") ? -1 : 0;
    if (depth == 0 && command.starts_with("include") && includes(directive.str(), "hip/")) return true;
  }
  return false;
}

// HIP is often kept in .cpp and .cu files, and CUDA sometimes in .cpp files.
Language language_of(const std::string& file, const std::string& text) {
  const std::string extension = llvm::StringRef(std::filesystem::path(file).extension().string()).lower();
  const auto is = [&](std::initializer_list<const char*> names) { return llvm::is_contained(names, extension); };
  if (is({".cl"})) return Language::OpenCl;
  if (is({".c"})) return Language::C;
  if (is({".ll"})) return Language::Assembly;
  if (is({".bc"})) return Language::Bitcode;
  if (is({".hip"})) return Language::Hip;
  if (!is({".cu", ".cuh", ".cpp", ".cc", ".cxx"})) {
    throw InputError(file +
                     ": unknown kind of input; the extension must be .cu, .cuh, .hip, .cl, .c, .cpp, .cc, .cxx, .ll, "
                     ".bc or .litmus");
  }
  const bool includes_cuda = text.find("cuda") != std::string::npos && includes(text, "cuda[._/]");
  if (text.find("hip/") != std::string::npos && always_includes_hip(text)) return Language::Hip;
  if (is({".cu", ".cuh"}) || includes_cuda) return Language::Cuda;
  const bool has_kernel =
      llvm::is_contained(tokens_of(text), "__global__") && text.find("define __global__") == std::string::npos;
  return has_kernel ? Language::Cuda : Language::Cpp;
}

// AMD's wavefronts have 64 lanes up to gfx9, and 32 from gfx10 on.
uint32_t native_warp_size(const Unit& unit) {
  return unit.language == Language::Hip && !(unit.architecture && unit.architecture->amd_name.starts_with("gfx1")) ? 64
                                                                                                                   : 32;
}

void apply_options(const Request& request, Unit& unit) {
  for (const std::string& define : request.defines) {
    if (define.empty()) throw InputError("-D needs the name of a macro");
    unit.flags.push_back("-D" + define);
  }
  for (const std::string& path : request.include_paths)
    unit.flags.push_back("-I" + (path.empty() ? "." : as_operand(path)));
  if (request.standard) unit.standard = request.standard;
  if (request.architecture) {
    unit.architecture = parse_architecture(*request.architecture);
    if (!unit.architecture)
      throw InputError("--arch " + *request.architecture + ": expected a name like sm_80 or gfx90a");
  }
  if (unit.has_two_sides() && unit.architecture && !unit.architecture->amd_name.empty()) unit.language = Language::Hip;
  unit.default_stream_per_thread |=
      llvm::any_of(unit.flags,
                   [](const std::string& flag) { return flag.starts_with("-DCUDA_API_PER_THREAD_DEFAULT_STREAM"); }) ||
      unit.text.find("#define CUDA_API_PER_THREAD_DEFAULT_STREAM") != std::string::npos;
  unit.warp_size = request.warp_size.value_or(native_warp_size(unit));
}

}  // namespace

std::optional<Architecture> parse_architecture(std::string_view name) {
  llvm::StringRef rest = name;
  Architecture architecture;
  if (rest.starts_with("gfx")) {
    architecture.amd_name = rest.split(':').first;
    if (architecture.amd_name.size() < 6 || !llvm::all_of(architecture.amd_name, llvm::isAlnum)) return std::nullopt;
    return architecture;
  }
  if (!rest.consume_front("sm_") && !rest.consume_front("compute_")) return std::nullopt;
  if (rest.rtrim("af").getAsInteger(10, architecture.capability)) return std::nullopt;
  return architecture.capability >= 10 && architecture.capability < 1000 ? std::optional(architecture) : std::nullopt;
}

std::string as_operand(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

std::string read_file(const std::string& file, uint64_t max_mebibytes) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (error) throw InputError("cannot read " + file + ": " + error.message());
  if (!is_regular_file(status)) throw InputError("cannot read " + file + ": it is not a regular file");
  if (std::filesystem::file_size(file, error) > max_mebibytes << 20 && !error) {
    throw InputError(file + " is larger than the limit of " + std::to_string(max_mebibytes) +
                     " MiB; check a smaller input");
  }
  auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer) throw InputError("cannot read " + file + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

std::string read_source(const std::string& file) {
  std::string text = read_file(file);
  // With a byte-order mark or without, wide text has a zero byte in its first ASCII character.
  if (text.find('\0') < 8) throw InputError(file + " has zero bytes, as UTF-16 and binary files do; save it as UTF-8");
  for (size_t at = 0; (at = text.find('\r', at)) != std::string::npos; ++at) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

std::vector<Unit> units_of(const Request& request) {
  if (request.files.empty()) throw InputError("no input file");
  std::vector<Unit> units;
  for (const std::string& file : request.files) {
    const bool is_bitcode = llvm::StringRef(file).ends_with_insensitive(".bc");
    Unit& unit = units.emplace_back(Unit{.file = file, .text = is_bitcode ? read_file(file) : read_source(file)});
    unit.language = language_of(file, unit.text);
    unit.texts = request.texts;
    if (const auto own = unit.texts.find(std::filesystem::weakly_canonical(file)); own != unit.texts.end())
      unit.text = own->second;
  }
  if (request.compile_commands) apply_compile_commands(*request.compile_commands, units);
  for (Unit& unit : units) apply_options(request, unit);
  return units;
}

}  // namespace gpubmc::frontend
