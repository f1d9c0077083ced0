#include "frontend/provenance.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/JSON.h>

#include <filesystem>

#include "frontend/lower/program.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/predefined.hpp"

namespace gpubmc::frontend {
namespace {

class MacroHistory {
 public:
  MacroHistory(const llvm::DICompileUnit& source, Unit& unit)
      : unit_(unit),
        stream_macro_(unit.language == Language::Hip ? "HIP_API_PER_THREAD_DEFAULT_STREAM"
                                                     : "CUDA_API_PER_THREAD_DEFAULT_STREAM") {
    // The command line's macros are listed after the main file.
    for (const llvm::DIMacroNode* node : source.getMacros()) {
      if (const auto* macro = llvm::dyn_cast<llvm::DIMacro>(node)) note(*macro, "");
    }
    // nvcc includes the runtime's header before anything of the user's.
    unit.default_stream_per_thread = has_stream_macro_;
    unit.includes_runtime = is_cuda_source(unit);
    for (const llvm::DIMacroNode* node : source.getMacros()) {
      if (const auto* file = llvm::dyn_cast<llvm::DIMacroFile>(node)) read(*file);
    }
  }

  std::string describe_ndebug() const {
    return (starts_with_ndebug_ ? "with NDEBUG" : "without NDEBUG") +
           (ndebug_changes_.empty() ? "" : " until " + llvm::join(ndebug_changes_, " and "));
  }

 private:
  void note(const llvm::DIMacro& macro, llvm::StringRef file) {
    const bool defines = macro.getMacinfoType() == llvm::dwarf::DW_MACINFO_define;
    if (macro.getName() == stream_macro_) has_stream_macro_ = defines;
    if (macro.getName() != "NDEBUG" || std::exchange(has_ndebug_, defines) == defines) return;
    if (file.empty()) {
      starts_with_ndebug_ = defines;
    } else {
      ndebug_changes_.push_back(file.str() + ":" + std::to_string(macro.getLine()) +
                                (defines ? " defines it" : " undefines it"));
    }
  }

  void read(const llvm::DIMacroFile& file) {
    const llvm::StringRef folder = file.getFile()->getDirectory();
    const std::string path =
        std::filesystem::path(folder == "." ? "" : folder.str()) / file.getFile()->getFilename().str();
    llvm::StringRef header = path;
    if (header.consume_front(kHeaderFolderName) && is_gpu_header(header.drop_front()) &&
        !std::exchange(unit_.includes_runtime, true))
      unit_.default_stream_per_thread = has_stream_macro_;
    for (const llvm::DIMacroNode* node : file.getElements()) {
      if (const auto* macro = llvm::dyn_cast<llvm::DIMacro>(node)) {
        note(*macro, path);
      } else {
        read(llvm::cast<llvm::DIMacroFile>(*node));
      }
    }
  }

  Unit& unit_;
  llvm::StringRef stream_macro_;
  bool has_stream_macro_ = false;
  bool has_ndebug_ = false;
  bool starts_with_ndebug_ = false;
  std::vector<std::string> ndebug_changes_;
};

std::string describe_target(const Unit& unit, const Dialect& dialect) {
  if (unit.language == Language::OpenCl) {
    llvm::StringRef version = dialect.standard;
    return "OpenCL " +
           (version.consume_front_insensitive("CL") && !version.starts_with("C") ? "C " + version.str()
                                                                                 : dialect.standard) +
           " for no particular device";
  }
  const Compiler compiler = compiler_of(unit);
  std::string tools = unit.language == Language::Hip ? "hipcc"
                      : compiler.is_nvcc             ? "nvcc"
                      : compiler.is_gcc              ? "gcc"
                                                     : "clang";
  if (dialect.keeps_own_macros) tools += " but with clang's macros";
  tools =
      " (" + tools + ", " + (dialect.announced_standard.empty() ? dialect.standard : dialect.announced_standard) + ")";
  if (!unit.has_two_sides()) return (unit.language == Language::C ? "C" : "C++") + tools;
  return toolkit_name(unit) + " for " + architecture_of(unit).name() + tools;
}

const llvm::DIGlobalVariable* source_of(const llvm::GlobalVariable& global) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> records;
  global.getDebugInfo(records);
  return records.empty() ? nullptr : records.front()->getVariable();
}

bool has_initialiser(const llvm::json::Value& node, llvm::StringRef symbol) {
  const llvm::json::Object* declaration = node.getAsObject();
  if (declaration == nullptr) return false;
  if (declaration->getString("mangledName") == symbol && declaration->get("init") != nullptr) return true;
  const llvm::json::Array* inner = declaration->getArray("inner");
  return inner != nullptr && llvm::any_of(*inner, [&](const auto& child) { return has_initialiser(child, symbol); });
}

// Clang prints an object for each declaration whose name contains the filter.
bool ast_has_initialiser(llvm::StringRef dump, llvm::StringRef symbol) {
  return llvm::any_of(llvm::split(dump, "\n}"), [&](llvm::StringRef object) {
    if (!object.contains("\"mangledName\": \"" + symbol.str() + "\"")) return false;
    llvm::Expected<llvm::json::Value> json = llvm::json::parse(object.str() + "}");
    if (json) return has_initialiser(*json, symbol);
    consumeError(json.takeError());
    return false;
  });
}

}  // namespace

std::string take_macro_history(llvm::Module& module, const Dialect& dialect, Unit& unit) {
  llvm::DICompileUnit& source = **module.debug_compile_units_begin();
  const MacroHistory history(source, unit);
  source.replaceMacros(nullptr);
  return "compiled as " + describe_target(unit, dialect) + ", " + history.describe_ndebug();
}

std::vector<std::string> describe_libraries(const Unit& unit, const Inclusions& inclusions) {
  std::vector<std::string> lines;
  const std::optional<std::string> folder = unit.libcu_folder();
  const bool has_model = llvm::any_of(inclusions.stand_ins, is_libcu_header);
  if (folder && inclusions.has_cccl) {
    const std::string version = cccl_version_in(*folder).value_or("");
    lines.push_back("libcu++, CUB and Thrust are the real ones: " + (version.empty() ? "" : "CCCL " + version + " ") +
                    "in " + *folder + (has_model ? "; libcu++'s atomics and barriers are gpubmc's model" : ""));
  } else if (folder && has_model) {
    lines.push_back("libcu++ is gpubmc's model, since the program needs no more of the one in " + *folder);
  }
  if (!inclusions.real_header.empty() && !is_cccl_file(inclusions.real_header)) {
    lines.push_back("the headers of CUDA's libraries are the real ones, such as " + inclusions.real_header);
  }
  return lines;
}

void tag_initialised_constants(llvm::Module& module, Clang& clang, const Unit& unit, const Compiled& compiled) {
  std::vector<llvm::GlobalVariable*> zeros;
  for (llvm::GlobalVariable& global : module.globals()) {
    if (global.getAddressSpace() == kCudaConstantAddressSpace && !global.isConstant() && global.hasInitializer() &&
        global.getInitializer()->isNullValue() && source_of(global) != nullptr)
      zeros.push_back(&global);
  }
  if (zeros.empty()) return;
  // The AST takes a run for each name. This one run rejects every definition that has an initialiser, so only the
  // variables of those lines remain.
  const std::string rejected =
      clang.parse(unit, compiled.dialect, compiled.salvage, {"-D__GPUBMC_REJECTS_INITIALISERS", "-ferror-limit=0"})
          .errors;
  for (llvm::GlobalVariable* global : zeros) {
    const llvm::DIGlobalVariable& variable = *source_of(*global);
    const std::string file = std::filesystem::path(variable.getFilename().str()).filename();
    if (rejected.find(file + ":" + std::to_string(variable.getLine()) + ":") == std::string::npos) continue;
    const Clang::Attempt ast =
        clang.parse(unit, compiled.dialect, compiled.salvage,
                    {"-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=" + variable.getName().str()});
    if (ast_has_initialiser(ast.output, global->getName()))
      global->setMetadata(kInitialisedTag, llvm::MDNode::get(module.getContext(), {}));
  }
}

CheckedCode checked_code(const llvm::Function& entry, bool runs_main) {
  CheckedCode code{.runs_main = runs_main};
  std::vector<const llvm::GlobalValue*> roots{&entry};
  if (const auto* constructors = entry.getParent()->getNamedGlobal("llvm.global_ctors");
      constructors != nullptr && runs_main)
    roots.push_back(constructors);
  for (const llvm::GlobalValue* used : all_used_by(roots)) {
    const std::string name = readable_name(used->getName());
    for (const std::string_view word : tokens_of(name)) code.words.emplace(word);
  }
  const std::string name = readable_name(entry.getName());
  const size_t arguments = name.find('<');
  if (arguments != std::string::npos && entry.getParent()->getNamedGlobal(kWantedKernel) == nullptr)
    code.kernel_template = tokens_of(std::string_view(name).substr(0, arguments)).back();
  return code;
}

}  // namespace gpubmc::frontend
