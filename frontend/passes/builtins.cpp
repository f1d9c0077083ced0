// Finds the table for each call of an undefined function, and holds the tables of annotations and intrinsics.
#include "frontend/passes/builtins.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/passes/passes.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

Value* stop_unless(Builtin& builtin, function_ref<void()> stop) {
  emit_if(builtin.builder, builtin.builder.CreateIsNull(builtin[0]), stop);
  return nullptr;
}

Value* assume(Builtin& builtin) {
  return stop_unless(builtin, [&] { builtin.mark(Marker::Cut); });
}

// Called without a declaration, the narrow ones return int.
Value* nondeterministic(Builtin& builtin, StringRef kind) {
  const unsigned bits =
      StringSwitch<unsigned>(kind).Case("bool", 1).Cases("char", "uchar", 8).Cases("short", "ushort", 16).Default(0);
  IRBuilder<>& builder = builtin.builder;
  if (bits == 0 || !builtin.type()->isIntegerTy()) return call_marker(builder, Marker::Unknown, builtin.type());
  Value* value = call_marker(builder, Marker::Unknown, builder.getIntNTy(bits));
  return builder.CreateIntCast(value, builtin.type(), kind == "char" || kind == "short");
}

Expansion expand_nvvm(Builtin& builtin, StringRef name) {
  IRBuilder<>& builder = builtin.builder;
  const auto count = [&](Value* holds) {
    return call_marker(builder, Marker::BlockCount, builtin.type(), {holds, builtin.number(__GPUBMC_ALL_SPACES)});
  };
  // The runtime has this if some barrier of the program has a count, which must not clash with these.
  Function* announce = builtin.call.getModule()->getFunction("__gpubmc_announce_whole_block");
  if (announce != nullptr && name.starts_with("barrier0")) builder.CreateCall(announce, {builtin.number(0)});
  if (name == "barrier0") return builtin.mark(Marker::BlockBarrier, {builtin.number(__GPUBMC_ALL_SPACES)});
  if (name == "barrier0.popc") return count(builder.CreateIsNotNull(builtin[0]));
  if (name == "barrier0.or") return builder.CreateIsNotNull(count(builder.CreateIsNotNull(builtin[0])));
  if (name == "barrier0.and") return builder.CreateIsNull(count(builder.CreateIsNull(builtin[0])));
  if (name == "nanosleep") return nullptr;
  const int scope = StringSwitch<int>(name)
                        .Case("membar.cta", __GPUBMC_BLOCK)
                        .Case("membar.gl", __GPUBMC_DEVICE)
                        .Case("membar.sys", __GPUBMC_SYSTEM)
                        .Default(-1);
  if (scope < 0) return std::nullopt;
  return builtin.mark(Marker::Fence,
                      {builtin.number(__ATOMIC_SEQ_CST), builtin.number(scope), builtin.number(__GPUBMC_ALL_SPACES)});
}

// A barrier for the compiler or a hint to the processor.
bool is_inert(const CallInst& call) {
  const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  if (assembly == nullptr || !call.getType()->isVoidTy()) return false;
  const StringRef text = StringRef(assembly->getAsmString()).trim(" \t\n;");
  return text.empty() || text == "pause" || text == "yield" || text == "nop";
}

Expansion expand(CallInst& call) {
  if (is_inert(call)) return nullptr;
  const Function* callee = callee_of(call);
  if (callee == nullptr) return std::nullopt;
  Builtin builtin(call, base_name(*callee));
  // A program may define the annotations as stubs, to run natively.
  if (builtin.name.starts_with("__VERIFIER_")) return expand_annotation(builtin);
  if (const Expansion expansion = expand_console_output(builtin)) return expansion;
  if (!callee->isDeclarationForLinker() || marker_of(*callee)) return std::nullopt;
  if (callee->isIntrinsic()) return expand_intrinsic(builtin);
  if (Triple(call.getModule()->getTargetTriple()).isSPIR() && callee->getName().starts_with("_Z")) {
    if (const Expansion expansion = expand_opencl_groups(builtin)) return expansion;
    if (const Expansion expansion = expand_opencl_concurrency(builtin)) return expansion;
    if (const Expansion expansion = expand_opencl_data(builtin)) return expansion;
  }
  if (const Expansion expansion = expand_library(builtin)) return expansion;
  if (const Expansion expansion = expand_maths(builtin)) return expansion;
  return expand_opaque(builtin);
}

}  // namespace

Value* Builtin::spread(unsigned position) {
  Value* value = (*this)[position];
  auto* vector = dyn_cast<FixedVectorType>(type());
  return vector == nullptr || value->getType()->isVectorTy()
             ? value
             : builder.CreateVectorSplat(vector->getNumElements(), value);
}

bool Builtin::is_unsigned() const {
  return StringRef(demangle(callee_of(call)->getName())).split('(').second.starts_with("unsigned");
}

Value* Builtin::position(unsigned position, unsigned axis) {
  return call_marker(builder, Marker::Position, builder.getInt32Ty(), {number(position), number(axis)});
}

Value* Builtin::compare_exchange(Value* pointer, Value* expected, Value* desired, ArrayRef<Value*> mode) {
  Type* type = desired->getType();
  SmallVector<Value*> arguments{pointer, load_from(builder, type, expected, Align(1)), desired};
  append_range(arguments, mode);
  Value* outcome = call_marker(builder, Marker::CompareExchange, StructType::get(type, builder.getInt1Ty()), arguments);
  Value* succeeded = builder.CreateExtractValue(outcome, 1);
  emit_if(builder, builder.CreateNot(succeeded),
          [&] { store_to(builder, builder.CreateExtractValue(outcome, 0), expected, Align(1)); });
  return succeeded;
}

Value* Builtin::compare_and_swap(Value* scope) {
  Value* relaxed = number(__ATOMIC_RELAXED);
  Value* outcome = call_marker(builder, Marker::CompareExchange, StructType::get(type(), builder.getInt1Ty()),
                               {(*this)[0], (*this)[1], (*this)[2], builder.getFalse(), relaxed, relaxed, scope});
  return builder.CreateExtractValue(outcome, 0);
}

Expansion expand_annotation(Builtin& builtin) {
  StringRef name = builtin.name.drop_front(StringRef("__VERIFIER_").size());
  if (name.consume_front("nondet_") && !builtin.type()->isVoidTy()) return nondeterministic(builtin, name);
  if (name == "error") return call_marker(builtin.builder, Marker::Fail, "`__VERIFIER_error` is reached");
  if (name == "thread_local_id" || name == "thread_global_id" || name == "groupsize") return nullptr;
  const int scope = StringSwitch<int>(name)
                        .Case("memory_scope_work_group", __GPUBMC_BLOCK)
                        .Case("memory_scope_device", __GPUBMC_DEVICE)
                        .Case("memory_scope_system", __GPUBMC_SYSTEM)
                        .Default(-1);
  if (scope >= 0) return builtin.mark(Marker::SetScope, {builtin.number(scope)});

  if (builtin.count() != 1 || !builtin[0]->getType()->isIntOrPtrTy()) return std::nullopt;
  if (name == "assume") return assume(builtin);
  if (name == "assert" && callee_of(builtin.call)->isDeclaration()) {
    return stop_unless(builtin, [&] { call_marker(builtin.builder, Marker::Fail, "an assertion fails"); });
  }
  if (name != "thread_group_id" && name != "thread_kernel_id") return std::nullopt;
  Value* number = reinterpret(builtin.builder, builtin[0], builtin.builder.getInt32Ty());
  return builtin.mark(name == "thread_group_id" ? Marker::SetBlock : Marker::SetDevice, {number});
}

Expansion expand_intrinsic(Builtin& builtin) {
  switch (callee_of(builtin.call)->getIntrinsicID()) {
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end:
    case Intrinsic::invariant_start:
    case Intrinsic::invariant_end:
    case Intrinsic::experimental_noalias_scope_decl:
    case Intrinsic::stacksave:
    case Intrinsic::stackrestore:
    case Intrinsic::prefetch:
    case Intrinsic::donothing:
    case Intrinsic::sideeffect:
    case Intrinsic::var_annotation:
    case Intrinsic::is_constant: return nullptr;
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
    case Intrinsic::ptr_annotation:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::strip_invariant_group: return builtin[0];
    case Intrinsic::objectsize:
      return builtin.builder.CreateSExt(builtin.builder.CreateNot(builtin[1]), builtin.type());
    case Intrinsic::assume: return assume(builtin);
    case Intrinsic::trap:
    case Intrinsic::debugtrap:
    case Intrinsic::ubsantrap: return call_marker(builtin.builder, Marker::Fail, "a trap is reached");
    default: break;
  }
  if (builtin.name == "llvm.x86.sse2.pause") return nullptr;
  if (builtin.name.consume_front("llvm.nvvm.")) return expand_nvvm(builtin, builtin.name);
  builtin.name = builtin.name.split('.').second.split('.').first;
  return expand_maths(builtin);
}

void expand_builtins(Function& function) {
  for (CallInst* call : instructions_of<CallInst>(function)) {
    if (const Expansion expansion = expand(*call)) replace(*call, *expansion);
  }
}

}  // namespace gpubmc::frontend
