// The start of a program that runs from `main`, or from another function of the host.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "frontend/device_limits.hpp"
#include "frontend/entry.hpp"
#include "frontend/from.hpp"
#include "frontend/host/sides.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
namespace {

// These keep state for each thread, or lock what the threads share.
constexpr std::array kStatefulFunctions{"rand",
                                        "random",
                                        "time",
                                        "clock",
                                        "clock_gettime",
                                        "gettimeofday",
                                        "omp_get_wtime",
                                        "__errno_location",
                                        "_ZNSt6chrono3_V212steady_clock3nowEv",
                                        "_ZNSt6chrono3_V212system_clock3nowEv"};

// Most programs need only the handle of a thread, and are spared the accesses to its record.
bool needs_thread_records(const llvm::Module& module, bool has_host_side) {
  const auto has = [&](const char* name) { return module.getFunction(name) != nullptr; };
  const bool has_recursive_mutex =
      has("pthread_mutexattr_settype") ||
      llvm::StructType::getTypeByName(module.getContext(), "class.std::recursive_mutex") != nullptr;
  if (has("pthread_self") || (has("pthread_create") && has_recursive_mutex) ||
      (has("pthread_create") && (has_host_side || llvm::any_of(kStatefulFunctions, has))))
    return true;
  const llvm::Function* join = module.getFunction("pthread_join");
  return join != nullptr && llvm::any_of(join->users(), [&](const llvm::User* user) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
           if (call == nullptr || callee_of(*call) != join || call->arg_size() < 2) return true;
           const auto* result = llvm::dyn_cast<llvm::Constant>(call->getArgOperand(1));
           return result == nullptr || !result->isNullValue();
         });
}

// Without -fopenmp, clang leaves no trace of these pragmas. Finding one that is not compiled costs only a line of the
// report, so it is enough to look in the user's files that define a function.
bool may_have_openmp_pragma(const llvm::Module& module) {
  llvm::StringSet<> files;
  for (const llvm::Function& function : module) {
    const llvm::DISubprogram* source = function.getSubprogram();
    if (source != nullptr && !is_library_file(source->getFilename())) files.insert(source->getFilename());
  }
  const llvm::Regex pragma("[pP]ragma[ \t(\"]+omp[ \t]");
  return llvm::any_of(files.keys(), [&](llvm::StringRef file) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file.str(), ignored)) return false;
    const auto text = llvm::MemoryBuffer::getFile(file);
    return text && (*text)->getBuffer().contains("omp") && pragma.match((*text)->getBuffer());
  });
}

// What the program finds round it: its arguments, its files, and the constants that the runtime leaves undefined.
class Surroundings {
 public:
  explicit Surroundings(ProgramLowering& program)
      : program_(program), module_(program.module), builder_(module_.getContext()) {}

  llvm::Constant* list(const std::vector<std::string>& words, const std::string& name) {
    std::vector<llvm::Constant*> pointers;
    pointers.reserve(words.size() + 1);
    for (const std::string& word : words)
      pointers.push_back(text(word, name + "[" + std::to_string(pointers.size()) + "]", false));
    pointers.push_back(null());
    return add(llvm::ConstantArray::get(llvm::ArrayType::get(builder_.getPtrTy(), pointers.size()), pointers), name,
               false);
  }

  void define_files() {
    const Request& request = program_.request;
    llvm::Constant* none = llvm::ConstantStruct::getAnon({null(), null(), builder_.getInt64(0)});
    define("__gpubmc_standard_input", request.standard_input ? contents(*request.standard_input) : none);
    if (request.standard_input) assume("standard input is " + *request.standard_input);
    if (module_.getNamedGlobal("__gpubmc_files") == nullptr) return;
    std::vector<llvm::Constant*> files;
    for (const llvm::StringRef argument : request.program_arguments) {
      for (const llvm::StringRef name : {argument, argument.split('=').second}) {
        std::error_code ignored;
        if (std::filesystem::is_regular_file(name.str(), ignored)) files.push_back(contents(name.str()));
      }
    }
    files.push_back(none);
    define("__gpubmc_files", llvm::ConstantArray::get(llvm::ArrayType::get(none->getType(), files.size()), files));
  }

  void define_device(const Unit& unit) {
    define("__gpubmc_warp_size", builder_.getInt32(unit.warp_size));
    define("__gpubmc_capability", builder_.getInt32(unit.architecture.value_or(Architecture{}).capability));
    define("__gpubmc_is_hip", builder_.getInt8(unit.language == Language::Hip ? 1 : 0));
    const DeviceLimits limits = limits_of(unit);
    define("__gpubmc_block_depth", builder_.getInt32(limits.block_depth));
    define("__gpubmc_shared_bytes", builder_.getInt32(limits.shared_bytes));
    define("__gpubmc_opt_in_shared_bytes", builder_.getInt32(limits.opt_in_shared_bytes));
    define("__gpubmc_any_device_shared_bytes", builder_.getInt32(limits.any_device_shared_bytes));
    define("__gpubmc_cluster_blocks", builder_.getInt32(limits.cluster_blocks));
    define("__gpubmc_excuses_empty_launches", builder_.getInt8(program_.request.from ? 1 : 0));
    define("__gpubmc_default_stream_per_thread", builder_.getInt8(unit.default_stream_per_thread ? 1 : 0));
  }

  // Those with __attribute__((destructor)), in the order in which they run. The destructors of objects are handlers.
  void define_destructors() {
    const std::vector<llvm::Function*> functions = functions_in(module_.getNamedGlobal("llvm.global_dtors"));
    std::vector<llvm::Constant*> list(functions.rbegin(), functions.rend());
    define("__gpubmc_destructor_count", builder_.getInt32(list.size()));
    define("__gpubmc_destructors",
           llvm::ConstantArray::get(llvm::ArrayType::get(builder_.getPtrTy(), list.size()), list));
  }

  void state_assumptions(const std::string& start) {
    assume("the program runs from " + start);
    if (may_have_openmp_pragma(module_)) assume("OpenMP's pragmas are ignored, so their code runs in one thread");
  }

 private:
  void assume(const std::string& line) { program_.code.assumptions.push_back(line); }
  llvm::Constant* null() { return llvm::ConstantPointerNull::get(builder_.getPtrTy()); }

  llvm::GlobalVariable* add(llvm::Constant* value, const std::string& name, bool is_constant) {
    return new llvm::GlobalVariable(module_, value->getType(), is_constant, llvm::GlobalValue::InternalLinkage, value,
                                    name);
  }

  llvm::Constant* text(const std::string& characters, const std::string& name, bool is_constant) {
    llvm::GlobalVariable* variable =
        add(llvm::ConstantDataArray::getString(module_.getContext(), characters), name, is_constant);
    set_home(*variable, __GPUBMC_ON_HOST);
    return variable;
  }

  // The runtime's Contents.
  llvm::Constant* contents(const std::string& file) {
    const std::string bytes = read_file(file);
    return llvm::ConstantStruct::getAnon({text(file, "the name of a file", true),
                                          text(bytes, "the text of a file", true), builder_.getInt64(bytes.size())});
  }

  void define(const char* name, llvm::Constant* value) {
    if (llvm::GlobalVariable* declared = module_.getNamedGlobal(name))
      declared->replaceAllUsesWith(add(value, name, true));
  }

  ProgramLowering& program_;
  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
};

// Leaves the builder in a new function, after the calls of the global constructors.
llvm::Function* begin_program(ProgramLowering& program, llvm::IRBuilder<>& builder, const Unit& unit,
                              const std::string& start) {
  llvm::Module& module = program.module;
  if (needs_thread_records(module, program.has_host_side)) module.getOrInsertNamedMetadata(kThreadRecordsTag);
  Surroundings surroundings(program);
  surroundings.state_assumptions(start);
  surroundings.define_files();
  surroundings.define_device(unit);
  surroundings.define_destructors();
  llvm::Function* entry = begin_function(builder, module, builder.getVoidTy(), {}, "start");
  for (llvm::Function* constructor : functions_in(module.getNamedGlobal("llvm.global_ctors")))
    builder.CreateCall(entry->getFunctionType(), constructor);
  return entry;
}

}  // namespace

FunctionId run_from(ProgramLowering& program, const Kernel& function, const Unit& unit) {
  llvm::IRBuilder<> builder(program.module.getContext());
  llvm::Function* before =
      begin_program(program, builder, unit,
                    "`" + function.name + "` (--from), with its global variables as their initialisers leave them");
  builder.CreateRetVoid();
  llvm::Function* after = begin_function(builder, program.module, builder.getVoidTy(), {}, "end");
  builder.CreateCall(after->getFunctionType(), program.module.getFunction(kEndProgram));
  builder.CreateRetVoid();
  return call_with_inputs(program, function, *before, *after);
}

FunctionId run_main(ProgramLowering& program, llvm::Function& main, const Unit& unit) {
  const std::vector<std::string>& arguments = program.request.program_arguments;
  llvm::IRBuilder<> builder(program.module.getContext());
  llvm::Function* entry = begin_program(
      program, builder, unit,
      "`main`, " + (arguments.empty() ? "without arguments" : "with the arguments " + llvm::join(arguments, " ")));
  Surroundings surroundings(program);
  std::vector<std::string> words{"program"};
  llvm::append_range(words, arguments);
  llvm::PointerType* pointer = builder.getPtrTy();
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty(), pointer, pointer}, false);
  builder.CreateCall(type, &main,
                     {builder.getInt32(words.size()), surroundings.list(words, "argv"), surroundings.list({}, "envp")});
  builder.CreateCall(entry->getFunctionType(), program.module.getFunction(kEndProgram));
  builder.CreateRetVoid();
  return program.code.function_at(index(program.object_of(*entry)));
}

}  // namespace gpubmc::frontend
