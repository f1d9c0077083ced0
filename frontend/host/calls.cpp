// What the runtime needs to know of a call and cannot see from inside it: whether the program uses its result, and
// which of its arguments are worth following.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/host/sides.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/allocation_operators.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

StringRef name_called(const CallInst& call) {
  const llvm::Function* callee = callee_of(call);
  return callee != nullptr ? base_name(*callee) : "";
}

// The replacement headers' own forms of a call have its name, and only pass the result on.
std::vector<CallInst*> runtime_calls(Module& program) {
  std::vector<CallInst*> calls;
  for (llvm::Function& function : program) {
    const DISubprogram* source = function.getSubprogram();
    const bool is_ours = source != nullptr && source->getFilename().ends_with("gpubmc/cuda_host.h");
    if (!function.isDeclaration() && !is_ours) continue;
    if (!base_name(function).starts_with("cuda")) continue;
    for (User* user : function.users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (call != nullptr && callee_of(*call) == &function && base_name(*call->getFunction()) != base_name(function))
        calls.push_back(call);
    }
  }
  return calls;
}

void call_runtime(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> arguments = {}) {
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  Module& program = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(program.getOrInsertFunction(name, FunctionType::get(builder.getVoidTy(), types, false)),
                     arguments);
}

void pass_result(CallInst& call, StringRef name) {
  IRBuilder<> builder(call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  call_runtime(builder, name, {&call});
}

void follow_results(ArrayRef<CallInst*> calls) {
  const auto asks = [](const CallInst* call) {
    return !call->use_empty() && is_contained({"cudaGetLastError", "cudaPeekAtLastError"}, name_called(*call));
  };
  const bool ever_asks = any_of(calls, asks);
  for (CallInst* call : calls) {
    const StringRef name = name_called(*call);
    if (!call->getType()->isIntegerTy(32)) continue;
    if (asks(call) || (!call->use_empty() && name.starts_with("cudaLaunch") && name.contains("Kernel"))) {
      pass_result(*call, "__gpubmc_notice_error");
    } else if (call->use_empty() && !ever_asks && name.starts_with("cudaFree")) {
      pass_result(*call, "__gpubmc_require_freed");
    } else if (call->use_empty() && !ever_asks && (name.starts_with("cudaMemcpy") || name.starts_with("cudaMemset"))) {
      pass_result(*call, "__gpubmc_require_transferred");
    }
  }
}

// The runtime would take a variable that no file defines for something that is no symbol. The lowering refuses it.
void keep_undefined_symbols(ArrayRef<CallInst*> calls) {
  for (CallInst* call : calls) {
    if (!name_called(*call).contains("Symbol")) continue;
    IRBuilder<> builder(call);
    for (Value* argument : call->args()) {
      if (const auto* variable = dyn_cast<GlobalVariable>(argument); variable != nullptr && variable->isDeclaration())
        call_marker(builder, Marker::ObjectOf, builder.getInt32Ty(), {argument});
    }
  }
}

// Most programs set only what concerns shared memory, and their launches are spared the attributes of clusters.
void note_cluster_attributes(Module& program, ArrayRef<CallInst*> calls) {
  constexpr unsigned kFirstOfClusters = 10;
  const auto may_set = [](const CallInst* call) {
    if (name_called(*call) != "cudaFuncSetAttribute" || call->arg_size() < 2) return false;
    const auto* attribute = dyn_cast<ConstantInt>(call->getArgOperand(1));
    return attribute == nullptr || attribute->uge(kFirstOfClusters);
  };
  const auto escapes = [](const llvm::Function& function) {
    return base_name(function) == "cudaFuncSetAttribute" && function.hasAddressTaken();
  };
  if (any_of(calls, may_set) || any_of(program, escapes))
    program.getOrInsertFunction("__gpubmc_sets_clusters", llvm::Type::getVoidTy(program.getContext()));
}

// Telling a callback's thread from the others costs every thread a record, so it is done only where it can matter.
void guard_against_callbacks(Module& program, std::vector<CallInst*> calls) {
  if (program.getFunction("cudaLaunchHostFunc") == nullptr && program.getFunction("cudaStreamAddCallback") == nullptr)
    return;
  std::erase_if(calls, [](const CallInst* call) { return name_called(*call).starts_with("cudaGetError"); });
  if (llvm::Function* configure = program.getFunction("__cudaPushCallConfiguration")) {
    for (User* user : configure->users()) {
      if (auto* call = dyn_cast<CallInst>(user)) calls.push_back(call);
    }
  }
  SetVector<const llvm::Function*> callers;
  for (const CallInst* call : calls) callers.insert(call->getFunction());
  for (size_t at = 0; at < callers.size(); ++at) {
    for (const User* user : callers[at]->users()) {
      if (const auto* call = dyn_cast<CallBase>(user)) callers.insert(call->getFunction());
    }
  }
  if (none_of(callers, [](const llvm::Function* caller) { return caller->hasAddressTaken(); })) return;
  program.getOrInsertNamedMetadata(kThreadRecordsTag);
  for (CallInst* call : calls) {
    IRBuilder<> builder(call);
    call_runtime(builder, "__gpubmc_require_no_callback");
  }
}

bool may_be_changing_text(const Value* value) {
  StringRef ignored;
  return value->getType()->isPointerTy() && !getConstantStringInfo(value, ignored);
}

// Clang passes the arguments of a device's printf in a local struct.
bool holds_pointer(const Value* arguments) {
  const auto* local = dyn_cast<AllocaInst>(arguments->stripPointerCasts());
  if (local == nullptr) return !isa<Constant>(arguments);
  return any_of(local->getAllocatedType()->subtypes(), std::mem_fn(&llvm::Type::isPointerTy));
}

// Output is dropped, by passes/library.cpp. Most of it has only numbers and literals, whose reading shows nothing.
void read_printed_text(CallInst& call) {
  const StringRef name = name_called(call);
  const bool has_file = name == "fprintf" || name == "vfprintf";
  if (call.arg_size() <= (has_file ? 1 : 0) || name.empty() || !callee_of(call)->isDeclarationForLinker()) return;
  const SmallVector<Value*> arguments(drop_begin(call.args(), has_file ? 1 : 0));
  IRBuilder<> builder(&call);
  if (name == "puts" || name == "fputs" || name == "perror") {
    if (may_be_changing_text(arguments[0])) call_runtime(builder, "__gpubmc_read_text", {arguments[0]});
  } else if ((name == "printf" || name == "fprintf") && any_of(arguments, may_be_changing_text)) {
    auto* type = FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, /*isVarArg=*/true);
    // Only pointers matter, and the integers that may be precisions.
    const auto words = map_to_vector(arguments, [&](Value* value) -> Value* {
      if (value->getType()->isIntegerTy(32)) return builder.CreateSExt(value, builder.getInt64Ty());
      return value->getType()->isPointerTy() ? value : builder.getInt64(0);
    });
    builder.CreateCall(call.getModule()->getOrInsertFunction("__gpubmc_read_printed", type), words);
  } else if ((name == "vprintf" || name == "vfprintf") && arguments.size() == 2) {
    if (call.getFunction()->getFnAttribute("target-cpu").getValueAsString() == "x86-64") {
      call_runtime(builder, "__gpubmc_read_printed_list", arguments);
    } else if (holds_pointer(arguments[1])) {
      call_runtime(builder, "__gpubmc_read_printed_struct", arguments);
    }
  }
}

// Nearly every C++ program registers the destructor of the standard streams, and is spared the list of handlers.
void drop_idle_exit_handlers(Module& program) {
  for (const char* name : {"__cxa_atexit", "atexit"}) {
    llvm::Function* function = program.getFunction(name);
    if (function == nullptr || !function->isDeclaration()) continue;
    for (User* user : make_early_inc_range(function->users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (call != nullptr && !call->arg_empty() && call->getArgOperand(0)->getName() == "_ZNSt8ios_base4InitD1Ev")
        replace(*call, nullptr);
    }
    if (function->use_empty()) function->eraseFromParent();
  }
}

// Clang's <new> builds a device's operators on `malloc`, which would hide how memory was allocated.
void drop_library_operators(Module& program) {
  for (llvm::Function& function : program) {
    const DISubprogram* source = function.getSubprogram();
    if (source == nullptr || !is_allocation_operator(function.getName()) || !is_library_file(source->getFilename()))
      continue;
    function.deleteBody();
    function.setComdat(nullptr);
  }
}

}  // namespace

void annotate_library_calls(Module& program) {
  if (Triple(program.getTargetTriple()).isSPIR()) return;  // OpenCL prints only literals, and has no host side
  const std::vector<CallInst*> calls = runtime_calls(program);
  follow_results(calls);
  keep_undefined_symbols(calls);
  note_cluster_attributes(program, calls);
  guard_against_callbacks(program, calls);
  for (llvm::Function& function : program) {
    for (CallInst* call : instructions_of<CallInst>(function)) read_printed_text(*call);
  }
  drop_idle_exit_handlers(program);
  drop_library_operators(program);
  if (program.getFunction("main") != nullptr)
    program.getOrInsertFunction(kEndProgram, llvm::Type::getVoidTy(program.getContext()));
}

}  // namespace gpubmc::frontend
