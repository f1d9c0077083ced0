#include "frontend/modules.hpp"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <future>

#include "frontend/amd_assembly.hpp"
#include "frontend/annotations.hpp"
#include "frontend/compile.hpp"
#include "frontend/embedded.hpp"
#include "frontend/from.hpp"
#include "frontend/host/sides.hpp"
#include "frontend/kernels.hpp"
#include "frontend/passes/numbers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/shared_layout.hpp"
#include "frontend/predefined.hpp"
#include "frontend/provenance.hpp"
#include "frontend/ptx/ptx.hpp"
#include "frontend/ptx_file/ptx_file.hpp"

namespace gpubmc::frontend {
namespace {

using ModulePointer = std::unique_ptr<llvm::Module>;

constexpr int kMaxNesting = 256;

// Without a handler, LLVM prints an error and exits.
struct Diagnostics : llvm::DiagnosticHandler {
  std::string errors;

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() != llvm::DS_Error) return true;
    llvm::raw_string_ostream stream(errors);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
    return true;
  }
};

ModulePointer parse_bitcode(const std::string& file, llvm::StringRef bytes, llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile({bytes, file}, context);
  if (!module) throw InputError(file + " is not bitcode that LLVM 19 reads: " + toString(module.takeError()));
  return std::move(*module);
}

// LLVM's parser recurses without a limit.
void check_nesting(const std::string& file, llvm::StringRef text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == ';') {
      at = std::min(text.find(text[at] == '"' ? '"' : '\n', at + 1), text.size());
    } else if (llvm::StringRef(")]}>").contains(text[at])) {
      --depth;
    } else if (llvm::StringRef("([{<").contains(text[at]) && ++depth > kMaxNesting) {
      throw InputError(file + ":" + std::to_string(text.take_front(at).count('\n') + 1) +
                       ": brackets are nested more than " + std::to_string(kMaxNesting) + " deep");
    }
  }
}

ModulePointer parse_assembly(const std::string& file, llvm::StringRef text, llvm::LLVMContext& context) {
  text.consume_front("\xEF\xBB\xBF");
  check_nesting(file, text);
  auto module = std::make_unique<llvm::Module>(file, context);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, file), {});
  llvm::SMDiagnostic problem;
  // Upgrading debug info would abort on a malformed module, which the caller reports.
  if (llvm::LLParser(text, sources, problem, module.get(), nullptr, context).Run(/*UpgradeDebugInfo=*/false)) {
    std::string message;
    llvm::raw_string_ostream stream(message);
    problem.print(nullptr, stream, /*ShowColors=*/false);
    throw InputError(llvm::StringRef(message).rtrim().str());
  }
  return module;
}

void validate(llvm::Module& module, const std::string& file) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool broken_debug_info = false;
  if (llvm::verifyModule(module, &stream, &broken_debug_info)) {
    throw InputError(file + " is not valid LLVM IR: " + llvm::StringRef(problems).rtrim().str());
  }
  if (broken_debug_info) llvm::StripDebugInfo(module);
}

void link(llvm::Module& program, ModulePointer part, unsigned flags = llvm::Linker::None) {
  auto diagnostics = std::make_unique<Diagnostics>();
  const std::string& errors = diagnostics->errors;
  program.getContext().setDiagnosticHandler(std::move(diagnostics));
  const std::string name = part->getModuleIdentifier();
  if (llvm::Linker::linkModules(program, std::move(part), flags))
    throw InputError("cannot link " + name + ": " + errors);
}

// For a part that was compiled for another target, with which the program agrees on the layout of all types.
void link_across_targets(llvm::Module& program, ModulePointer part, unsigned flags = llvm::Linker::None) {
  part->setTargetTriple(program.getTargetTriple());
  part->setDataLayout(program.getDataLayout());
  if (llvm::NamedMDNode* module_flags = part->getModuleFlagsMetadata()) part->eraseNamedMetadata(module_flags);
  link(program, std::move(part), flags);
}

void add_part(ModulePointer& program, ModulePointer part) {
  if (program == nullptr) {
    program = std::move(part);
  } else if (llvm::Triple(part->getTargetTriple()).getArch() != llvm::Triple(program->getTargetTriple()).getArch()) {
    throw InputError("cannot link " + part->getModuleIdentifier() + " with " + program->getModuleIdentifier() +
                     ": their languages differ");
  } else {
    link(*program, std::move(part));
  }
}

bool is_stream_member(llvm::StringRef name) {
  if (!name.consume_front("_ZN")) return false;
  name = name.ltrim("KRO");
  if (!name.consume_front("S")) return false;
  return name.starts_with("o") || name.starts_with("i") || name.starts_with("d") || name.contains("fstreamIc") ||
         name.contains("stringstreamIc") || name.starts_with("t9basic_iosIc");
}

// glibc renames some functions by the standard in use. The bodies that libstdc++ shows of its streams' functions would
// misread the runtime's objects.
void defer_to_runtime(llvm::Module& program, const llvm::Module& runtime) {
  for (llvm::Function& function : llvm::make_early_inc_range(program)) {
    llvm::StringRef name = function.getName();
    if (function.isDiscardableIfUnused() && name.starts_with("_Z") &&
        (is_stream_member(name) || runtime.getFunction(name) != nullptr)) {
      function.deleteBody();
      function.setComdat(nullptr);
    } else if (function.isDeclaration() && (name.consume_front("__isoc99_") || name.consume_front("__isoc23_"))) {
      function.replaceAllUsesWith(program.getOrInsertFunction(name, function.getFunctionType()).getCallee());
      function.eraseFromParent();
    }
  }
}

ModulePointer load_runtime(llvm::LLVMContext& context) {
  ModulePointer runtime = cantFail(llvm::getLazyBitcodeModule({runtime_bitcode(), "the runtime"}, context));
  cantFail(runtime->materializeMetadata());
  return runtime;
}

void link_runtime(llvm::Module& program) {
  ModulePointer runtime = load_runtime(program.getContext());
  defer_to_runtime(program, *runtime);
  link_across_targets(program, std::move(runtime), llvm::Linker::LinkOnlyNeeded);
}

// A scan has its own models of the rest of the runtime.
void link_containers(llvm::Module& host) {
  const auto is_of_container = [](const llvm::GlobalValue& function) {
    return llvm::any_of(std::array{"_Rb_tree_", "_List_node_base", "_Prime_rehash_policy"},
                        [&](const char* part) { return function.getName().contains(part); });
  };
  if (llvm::none_of(host, [&](const llvm::Function& one) { return one.isDeclaration() && is_of_container(one); }))
    return;
  ModulePointer runtime = load_runtime(host.getContext());
  for (llvm::GlobalValue& value : runtime->global_values()) {
    if (!value.isDeclaration() && !is_of_container(value)) value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  link_across_targets(host, std::move(runtime), llvm::Linker::LinkOnlyNeeded);
}

bool is_ir(const Unit& unit) {
  return llvm::is_contained({Language::Assembly, Language::Bitcode, Language::Ptx}, unit.language);
}

// Spares the run for the host's side where no spelling of `main` can reach the compiler.
bool surely_lacks_main(const Unit& unit) {
  const auto is_harmless = [](llvm::StringRef flag) { return flag.starts_with("-D") && !flag.contains("main"); };
  const auto may_bring_main = [](const Directive& directive) {
    return directive.command.starts_with("include") ? directive.operands.empty() || directive.operands[0] != "<"
                                                    : llvm::is_contained(directive.operands, "#");
  };
  return !unit.command && llvm::all_of(unit.flags, is_harmless) && !llvm::StringRef(unit.text).contains("main") &&
         llvm::none_of(directives_of(unit.text), may_bring_main);
}

std::string first_error(llvm::StringRef diagnostics) {
  const auto lines = llvm::split(diagnostics, '\n');
  const auto found = llvm::find_if(lines, [](llvm::StringRef line) { return line.contains("error: "); });
  return (found != lines.end() ? *found : diagnostics.split('\n').first).str();
}

bool has_main(const llvm::Module* module) {
  const llvm::Function* main = module != nullptr ? module->getFunction("main") : nullptr;
  return main != nullptr && !main->isDeclaration();
}

class Reader {
 public:
  Reader(const Request& request, std::vector<Unit> units, Context& context, llvm::LLVMContext& llvm_context)
      : request_(request),
        jobs_(context.options.jobs),
        budget_(context.budget),
        stats_(context.stats),
        context_(llvm_context) {
    program_.units = std::move(units);
  }

  Program read(Want want) {
    want_ = want;
    context_.setDiagnosticHandler(std::make_unique<Diagnostics>());
    for (Unit& unit : program_.units) {
      const bool goes_to_nvcc = request_.via_nvcc && unit.language != Language::Ptx;
      program_.descriptions.push_back(goes_to_nvcc ? compile_with_nvcc(unit, request_, want == Want::Program, budget_)
                                                   : "");
    }
    CompileCache cache(!request_.skips_cache);
    Clang clang(budget_, cache);
    if (has_sides()) settle_languages(clang);
    do {
      plan(want);
      compile_all(clang);
    } while (revise_languages(clang, want) || must_ask_for_start());
    for (const Part& part : parts_) {
      if (part.failure && part.side == Side::Device) std::rethrow_exception(part.failure);
    }
    if (want == Want::Launches) set_host_aside();
    request_.from ? settle_start() : settle_main(clang);
    take_provenance(clang);
    cache.count(stats_);
    // At once, since linking is slow to heed the budget, and may have to be cut short.
    const std::future<void> removal = std::async(std::launch::async, [&] { clang.remove_files(); });
    link_all();
    removal.wait();
    return std::move(program_);
  }

 private:
  struct Part {
    Unit* unit = nullptr;
    Side side = Side::Device;
    Compiled compiled;
    std::exception_ptr failure;
    bool includes_hip = false;
    ModulePointer module;
  };

  bool has_sides() const { return llvm::any_of(program_.units, std::mem_fn(&Unit::has_two_sides)); }

  void settle_languages(Clang& clang) {
    const bool stands_alone = !has_sides();
    for (Unit& unit : program_.units) {
      if (unit.language == Language::Cpp) unit.set_language(language_of_cpp_file(clang, unit, stands_alone));
    }
  }

  // C++ files are first compiled as a harness, and CUDA files as CUDA. True if that has proved wrong.
  bool revise_languages(Clang& clang, Want want) {
    if (has_sides()) {
      for (const Part& part : parts_) {
        if (part.includes_hip) part.unit->set_language(Language::Hip);
      }
      return llvm::any_of(parts_, std::mem_fn(&Part::includes_hip));
    }
    const auto is_suspect = [](const Part& part) {
      return part.failure || includes_gpu_header(part.compiled.inclusions);
    };
    const auto starts = [](const Part& part) { return has_main(part.module.get()); };
    if (want != Want::Program || llvm::any_of(parts_, is_suspect) || llvm::none_of(parts_, starts))
      settle_languages(clang);
    return has_sides();
  }

  void plan(Want want) {
    parts_.clear();
    const bool may_have_main = want == Want::Program && !llvm::all_of(program_.units, surely_lacks_main);
    const bool tries_host = has_sides() && (may_have_main || want == Want::Launches || request_.from);
    const bool has_cuda =
        llvm::any_of(program_.units, [](const Unit& unit) { return unit.language == Language::Cuda; });
    for (Unit& unit : program_.units) {
      const bool is_host_only = has_sides() && (unit.language == Language::C || unit.language == Language::Cpp);
      unit.accompanies_cuda = is_host_only && has_cuda;
      if (!is_host_only) parts_.push_back({&unit, Side::Device});
      if (tries_host && (is_host_only || unit.has_two_sides())) parts_.push_back({&unit, Side::Host});
    }
  }

  void compile_all(Clang& clang) {
    const std::optional<std::string>& kernel = request_.kernel;
    const bool names_instance = kernel && kernel->ends_with('>') && kernel->find_first_of(";#\n") == std::string::npos;
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t at = 0; (at = next++) < parts_.size();) {
        Part& part = parts_[at];
        try {
          if (asks_for_start_ && !is_ir(*part.unit))
            part.compiled = compile(clang, *part.unit, part.side, request_.from, /*is_of_host=*/true);
          else if (!is_ir(*part.unit))
            part.compiled = compile(clang, *part.unit, part.side,
                                    names_instance && part.side == Side::Device ? kernel : std::nullopt);
        } catch (const IncludesHip&) {
          part.includes_hip = true;
        } catch (const InputError&) {
          part.failure = std::current_exception();
        }
      }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<size_t>(jobs_, parts_.size()))
      helpers.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& helper : helpers) helper.get();
    for (Part& part : parts_) {
      if (!part.failure && !part.includes_hip) part.module = parse(part);
    }
  }

  ModulePointer parse(const Part& part) {
    const Unit& unit = *part.unit;
    if (unit.language == Language::Ptx) return translate_ptx_file(*part.unit, request_, budget_, context_);
    const bool is_text = unit.language == Language::Assembly;
    ModulePointer module = is_text
                               ? parse_assembly(unit.file, unit.text, context_)
                               : parse_bitcode(unit.file, is_ir(unit) ? unit.text : part.compiled.bitcode, context_);
    if (is_ir(unit)) {
      validate(*module, unit.file);
      if (module->debug_compile_units().empty())
        locate_in_text(*module, unit.file, is_text ? unit.text : llvm::StringRef());
    }
    const llvm::DataLayout& layout = module->getDataLayout();
    if (layout.isBigEndian() || layout.getPointerSizeInBits() != 64) {
      throw InputError(unit.file + " is for " + module->getTargetTriple() +
                       "; only 64-bit little-endian targets are modelled");
    }
    module->setIsNewDbgInfoFormat(true);
    restate_annotations(*module);
    if (llvm::Triple(module->getTargetTriple()).isSPIR()) expand_opencl_images(*module);
    if (unit.language == Language::Hip && part.side == Side::Device)
      expand_amd_assembly(*module, architecture_of(unit).amd_name);
    // The host code of a scan is only run for its launches, and nothing in it is checked.
    if (want_ == Want::Launches && part.side == Side::Host) return module;
    const bool is_nvidia = llvm::Triple(module->getTargetTriple()).isNVPTX() && unit.language != Language::Hip;
    define_arithmetic(*module, is_nvidia ? Processor::Nvidia : Processor::Other, /*is_from_source=*/!is_ir(unit));
    return module;
  }

  void set_host_aside() {
    if (parts_.size() < 2 || parts_[1].side != Side::Host) return;
    try {
      if (parts_[1].failure) std::rethrow_exception(parts_[1].failure);
      tag_stubs(*parts_[1].module);
      link_containers(*parts_[1].module);
      program_.launchers = std::move(parts_[1].module);
    } catch (const InputError& error) {
      program_.host_failure = first_error(error.what());
    }
    std::erase_if(parts_, [](const Part& part) { return part.side == Side::Host; });
  }

  bool runs_on_host(const Part& part) const { return part.side == Side::Host || !has_sides(); }

  // Clang emits a static or inline function, or an instance of a template, only if something refers to it.
  bool must_ask_for_start() {
    if (!request_.from || asks_for_start_ || request_.from->find_first_of(";#{}\n\r") != std::string::npos)
      return false;
    asks_for_start_ = llvm::none_of(parts_, [&](const Part& part) {
      return part.failure || (runs_on_host(part) && !host_functions_named(*part.module, *request_.from).empty());
    });
    return asks_for_start_;
  }

  void settle_start() {
    program_.has_host_side = has_sides();
    for (const Part& part : parts_) {
      if (part.failure) std::rethrow_exception(part.failure);
      if (!runs_on_host(part)) continue;
      // The linker would drop one that nothing calls.
      for (const Kernel& start : host_functions_named(*part.module, *request_.from))
        llvm::appendToCompilerUsed(*part.module, {start.function});
    }
  }

  // Without a `main`, the host's side is not needed.
  void settle_main(Clang& clang) {
    program_.has_host_side =
        llvm::any_of(parts_, [](const Part& part) { return part.side == Side::Host && has_main(part.module.get()); });
    for (const Part& part : parts_) {
      if (part.side == Side::Device) continue;
      if (part.failure && (program_.has_host_side || may_define_main(clang, *part.unit)))
        std::rethrow_exception(part.failure);
      const bool may_have_lost_main =
          !program_.has_host_side && !part.compiled.diagnostics.empty() && part.compiled.changes;
      if (may_have_lost_main && defines_main(part.compiled.changes->original)) {
        const auto cause = part.compiled.causes.find("main");
        throw InputError((cause != part.compiled.causes.end() ? cause->second + "\n" : "") + part.compiled.diagnostics);
      }
    }
    if (!program_.has_host_side) std::erase_if(parts_, [](const Part& part) { return part.side == Side::Host; });
  }

  void take_provenance(Clang& clang) {
    for (Part& part : parts_) {
      Unit& unit = *part.unit;
      if (is_ir(unit)) continue;
      const std::string description = take_macro_history(*part.module, part.compiled.dialect, unit);
      std::string& known = program_.descriptions[&unit - program_.units.data()];
      if (known != description) known += (known.empty() ? "" : "; on the host's side, ") + description;
      if (unit.has_two_sides() && (!program_.has_host_side || (request_.from && part.side == Side::Device)))
        tag_initialised_constants(*part.module, clang, unit, part.compiled);
      for (std::string& line : describe_libraries(unit, part.compiled.inclusions)) {
        if (!llvm::is_contained(program_.libraries, line)) program_.libraries.push_back(std::move(line));
      }
      if (part.compiled.changes) program_.changes.push_back(std::move(*part.compiled.changes));
    }
  }

  void link_all() {
    std::vector<llvm::Module*> devices;
    for (const Part& part : parts_) {
      if (part.side == Side::Device && part.unit->has_two_sides()) devices.push_back(part.module.get());
    }
    hide_private_names(devices);
    for (size_t at = 0; at < parts_.size(); ++at) {
      Part& part = parts_[at];
      if (part.side == Side::Host && part.unit->has_two_sides()) pair_sides(*part.module, *parts_[at - 1].module, at);
      if (program_.diagnostics.empty()) program_.diagnostics = part.compiled.diagnostics;
      program_.causes.merge(part.compiled.causes);
      for (const std::string& omission : part.compiled.omissions) {
        if (!llvm::is_contained(program_.omissions, omission)) program_.omissions.push_back(omission);
      }
    }
    ModulePointer host;
    for (Part& part : parts_) {
      if (part.side == Side::Device) keep_kernels(*part.module);
      if (part.side == Side::Device && part.unit->language == Language::Cuda) {
        for (llvm::Function& function : *part.module)
          function.addFnAttr(kCapabilityAttribute, std::to_string(architecture_of(*part.unit).capability));
      }
      add_part(part.side == Side::Host ? host : program_.module, std::move(part.module));
    }
    expand_ptx(*program_.module);
    plan_shared_layouts(*program_.module);
    if (host != nullptr) {
      if (llvm::Triple(host->getTargetTriple()).getArch() != llvm::Triple::x86_64) {
        throw InputError("running `main` needs an x86-64 machine; pass --grid and --block to launch a kernel directly");
      }
      separate_names(*host, *program_.module);
      confine_kernels(*host, *program_.module);
      place_variables(*host, *program_.module);
      link_across_targets(*program_.module, std::move(host));
      generate_launchers(*program_.module);
    }
    annotate_library_calls(*program_.module);
    if (request_.from) program_.module->getOrInsertFunction(kEndProgram, llvm::Type::getVoidTy(context_));
    link_runtime(*program_.module);
  }

  const Request& request_;
  Want want_ = Want::Program;
  unsigned jobs_;
  const Budget& budget_;
  Stats& stats_;
  llvm::LLVMContext& context_;
  Program program_;
  std::vector<Part> parts_;
  bool asks_for_start_ = false;
};

}  // namespace

Program read_program(const Request& request, Want want, Context& context, llvm::LLVMContext& llvm_context) {
  const auto read = [&](const std::vector<Unit>& units) {
    return Reader(request, units, context, llvm_context).read(want);
  };
  std::vector<Unit> units = units_of(request);
  std::string failure;
  while (failure.empty()) {
    try {
      return read(units);
    } catch (const NeedsRealLibcu&) {
      const bool mixes = units.front().libcu == Libcu::Model && llvm::none_of(units, std::mem_fn(&Unit::has_own_libcu));
      for (Unit& unit : units) unit.libcu = mixes ? Libcu::Mixed : Libcu::Real;
    } catch (const FailsWithLibraries& error) {
      failure = error.what();
    }
  }
  // The kernel that is checked may not need them.
  for (Unit& unit : units) unit.renounce_libraries();
  try {
    Program program = read(units);
    program.diagnostics = failure;
    program.libraries.push_back("the toolkit's libraries are not used, since the program does not compile with them: " +
                                first_error(failure));
    return program;
  } catch (const InputError&) {
    throw InputError(failure);
  }
}

}  // namespace gpubmc::frontend
