#include "frontend/units.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace gpubmc::frontend {
namespace {

Language language_of(const std::string& file) {
  const std::string extension = llvm::StringRef(std::filesystem::path(file).extension().string()).lower();
  const auto is = [&](std::initializer_list<const char*> names) { return llvm::is_contained(names, extension); };
  if (is({".cl"})) return Language::OpenCl;
  if (is({".c"})) return Language::C;
  if (is({".ll"})) return Language::Assembly;
  if (is({".bc"})) return Language::Bitcode;
  if (is({".ptx"})) return Language::Ptx;
  if (is({".hip"})) return Language::Hip;
  if (is({".cu", ".cuh", ".h", ".hpp"})) return Language::Cuda;
  if (is({".cpp", ".cc", ".cxx"})) return Language::Cpp;
  throw InputError(file +
                   ": unknown kind of input; the extension must be .cu, .cuh, .h, .hpp, .hip, .cl, .c, .cpp, .cc, "
                   ".cxx, .ll, .bc, .ptx or .litmus");
}

void apply_options(const Request& request, Unit& unit) {
  for (const std::string& define : request.defines) {
    if (define.empty()) throw InputError("-D needs the name of a macro");
    unit.flags.push_back("-D" + define);
  }
  for (const std::string& path : request.include_paths)
    unit.flags.push_back("-I" + (path.empty() ? "." : as_operand(path)));
  unit.toolkit = find_toolkit(request.cuda_path, unit.command ? unit.command->nvcc : "");
  if (request.standard) unit.standard = request.standard;
  if (request.architecture) {
    unit.architecture = parse_architecture(*request.architecture);
    if (!unit.architecture)
      throw InputError("--arch " + *request.architecture + ": expected a name like sm_80 or gfx90a");
  }
  if (const std::optional<unsigned> number = unit.defined_number("__CUDA_ARCH__"))
    unit.architecture = Architecture{*number / 10, "", unit.architecture.value_or(Architecture{}).suffix};
  if (request.warp_size) unit.chosen_warp_size = request.warp_size;
  unit.set_language(unit.language);
}

}  // namespace

std::string Architecture::name() const {
  if (!amd_name.empty()) return amd_name;
  return "sm_" + std::to_string(capability) + (suffix != 0 ? std::string(1, suffix) : "");
}

bool Unit::may_change_language() const {
  return (language == Language::Cpp || language == Language::Cuda) && !(command && command->names_language);
}

void Unit::set_language(Language next) {
  const std::string amd_name = architecture ? architecture->amd_name : "";
  language = next == Language::Cuda && !amd_name.empty() ? Language::Hip : next;
  // AMD's wavefronts have 64 lanes up to gfx9, and 32 from gfx10 on.
  warp_size = chosen_warp_size.value_or(language == Language::Hip && !amd_name.starts_with("gfx1") ? 64 : 32);
}

void Unit::renounce_libraries() {
  toolkit.reset();
  libcu = Libcu::Model;
  renounces_libraries = true;
}

std::vector<std::string> Unit::header_folders() const {
  std::vector<std::string> folders;
  for (const char* option : {"-I", "-isystem", "-idirafter"}) {
    for (size_t at = 0; at < flags.size(); ++at) {
      llvm::StringRef flag = flags[at];
      if (flag.consume_front(option))
        folders.push_back(flag.empty() && at + 1 < flags.size() ? flags[++at] : flag.str());
    }
  }
  if (toolkit) llvm::append_range(folders, toolkit->folders());
  return folders;
}

std::optional<std::string> Unit::libcu_folder() const {
  if (language == Language::Hip || renounces_libraries) return std::nullopt;
  const std::vector<std::string> folders = header_folders();
  const auto found =
      llvm::find_if(folders, [](const std::string& folder) { return cccl_version_in(folder).has_value(); });
  return found != folders.end() ? std::optional(*found) : std::nullopt;
}

bool Unit::has_own_libcu() const {
  const std::optional<std::string> folder = libcu_folder();
  if (!folder || (toolkit && !toolkit->is_named && std::ranges::count(toolkit->cccl, *folder) != 0)) return false;
  return !has_runtime_headers(*folder) && !has_runtime_headers(*folder + "/..");
}

std::optional<unsigned> Unit::defined_number(std::string_view macro) const {
  for (llvm::StringRef flag : llvm::reverse(flags)) {
    if (!flag.consume_front("-D") || !flag.consume_front(macro) || !flag.consume_front("=")) continue;
    unsigned number = 0;
    return flag.trim("() ").rtrim("uUlL").getAsInteger(0, number) ? std::nullopt : std::optional(number);
  }
  return std::nullopt;
}

std::optional<Architecture> parse_architecture(std::string_view name) {
  llvm::StringRef rest = name;
  Architecture architecture;
  if (rest.starts_with("gfx")) {
    architecture.amd_name = rest.split(':').first;
    if (architecture.amd_name.size() < 6 || !llvm::all_of(architecture.amd_name, llvm::isAlnum)) return std::nullopt;
    return architecture;
  }
  if (!rest.consume_front("sm_") && !rest.consume_front("compute_")) return std::nullopt;
  if (rest.consumeInteger(10, architecture.capability) || !llvm::is_contained({"", "a", "f"}, rest))
    return std::nullopt;
  if (!rest.empty()) architecture.suffix = rest[0];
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
    unit.language = language_of(file);
    unit.texts = request.texts;
    if (const auto own = unit.texts.find(std::filesystem::weakly_canonical(file)); own != unit.texts.end())
      unit.text = own->second;
  }
  if (request.compile_commands) apply_compile_commands(*request.compile_commands, request, units);
  for (Unit& unit : units) apply_options(request, unit);
  return units;
}

}  // namespace gpubmc::frontend
