// The functions of the C and C++ libraries that the runtime cannot hold: their arguments must vanish, or reach a
// marker as constants, or they name a variable.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "frontend/passes/allocation_operators.hpp"
#include "frontend/passes/builtins.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// They have no effect that is modelled, and return zero.
constexpr std::array kIgnored{"printf",
                              "vprintf",
                              "fprintf",
                              "puts",
                              "fputs",
                              "putchar",
                              "putc",
                              "fputc",
                              "fflush",
                              "perror",
                              "usleep",
                              "sleep",
                              "nanosleep",
                              "sched_yield",
                              "pthread_yield",
                              "thrd_yield",
                              "__nanosleep",
                              "vfprintf",
                              "setbuf",
                              "setvbuf",
                              "_ZNSt8ios_base4InitD1Ev",
                              "_ZNSt8ios_base4InitC1Ev"};

// The members and operators of std::ostream that write, and return the stream.
constexpr std::array kStreamWriters{"_ZNSolsE",
                                    "_ZNSo3putE",
                                    "_ZNSo5flushE",

                                    "_ZStlsISt11char_traitsIcEE",
                                    "_ZStlsIcSt11char_traitsIcE",
                                    "_ZSt4endlIc",
                                    "_ZSt5flushIc",
                                    "_ZSt16__ostream_insertIc"};

Value* allocate(Builtin& builtin, Value* size, bool zeroed, unsigned allocator = __GPUBMC_BY_MALLOC) {
  IRBuilder<>& builder = builtin.builder;
  call_marker(builder, Marker::Assumes, __GPUBMC_MEMORY_SUFFICES);
  CallInst* allocation =
      call_marker(builder, Marker::Allocate, builder.getPtrTy(),
                  {size, builder.getInt1(zeroed), builtin.number(allocator), builtin.number(__GPUBMC_WITH_CALLER)});
  allocation->setMetadata(kVariableTag, builtin.call.getMetadata(kVariableTag));
  // The runtime's realloc asks this table for the size.
  if (GlobalVariable* sizes = builtin.call.getModule()->getNamedGlobal("__gpubmc_sizes")) {
    Value* object = call_marker(builder, Marker::ObjectOf, builder.getInt32Ty(), {allocation});
    store_to(builder, size, builder.CreateGEP(builder.getInt64Ty(), sizes, object), Align(1));
  }
  return allocation;
}

// The forms of `new` and `delete` that a program does not replace pass on to those that it does, which use `malloc`.
unsigned allocator_of_operator(const Builtin& builtin) {
  const bool is_replaced = any_of(*builtin.call.getModule(), [](const Function& function) {
    return !function.isDeclaration() && is_allocation_operator(function.getName());
  });
  if (is_replaced) return __GPUBMC_BY_MALLOC;
  const bool is_for_array = builtin.name.starts_with("_Znam") || builtin.name.starts_with("_ZdaPv");
  return is_for_array ? __GPUBMC_BY_NEW_ARRAY : __GPUBMC_BY_NEW;
}

Expansion expand_memory(Builtin& builtin) {
  IRBuilder<>& builder = builtin.builder;
  const StringRef name = builtin.name;
  const auto size = [&](unsigned position) { return reinterpret(builder, builtin[position], builder.getInt64Ty()); };
  const auto is_pointer = [&](unsigned position) { return builtin[position]->getType()->isPointerTy(); };
  if (builtin.count() == 0) return std::nullopt;
  if (name == "malloc") return allocate(builtin, size(0), false);
  if (name.starts_with("_Znwm") || name.starts_with("_Znam"))
    return allocate(builtin, size(0), false, allocator_of_operator(builtin));
  if (is_pointer(0) && (name == "free" || name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv"))) {
    Value* allocator = builtin.number(name == "free" ? unsigned{__GPUBMC_BY_MALLOC} : allocator_of_operator(builtin));
    emit_if(builder, builder.CreateIsNotNull(builtin[0]), [&] { builtin.mark(Marker::Free, {builtin[0], allocator}); });
    return nullptr;
  }
  if (builtin.count() == 2 && name == "calloc") return allocate(builtin, builder.CreateMul(size(0), size(1)), true);
  if (builtin.count() == 2 && name == "aligned_alloc") return allocate(builtin, size(1), false);
  if (builtin.count() != 3 || !is_pointer(0)) return std::nullopt;
  if (name == "memset") {
    builder.CreateMemSet(builtin[0], reinterpret(builder, builtin[1], builder.getInt8Ty()), size(2), Align(1));
  } else if (name == "memcpy" && is_pointer(1)) {
    builder.CreateMemCpy(builtin[0], Align(1), builtin[1], Align(1), size(2));
  } else if (name == "memmove" && is_pointer(1)) {
    builder.CreateMemMove(builtin[0], Align(1), builtin[1], Align(1), size(2));
  } else {
    return std::nullopt;
  }
  return builtin[0];
}

Expansion expand_ending(Builtin& builtin) {
  const StringRef name = builtin.name;
  IRBuilder<>& builder = builtin.builder;
  if (name == "abort") return call_marker(builder, Marker::Fail, "`abort` is called");
  if (name == "_ZSt9terminatev") return call_marker(builder, Marker::Fail, "`std::terminate` is called");
  if (name == "__cxa_pure_virtual") return call_marker(builder, Marker::Fail, "a pure virtual function is called");
  if (name == "__cxa_allocate_exception" || name.contains("__throw_")) {
    return call_marker(builder, Marker::Unsupported, "throwing an exception");
  }
  if ((name == "__assert_fail" || name == "__assertfail") && builtin.count() > 0) {
    return builtin.mark(Marker::Fail, {builder.CreateGlobalString("an assertion fails"), builtin[0]});
  }
  return std::nullopt;
}

// What the replacement headers and the runtime ask of the passes.
Expansion expand_request(Builtin& builtin) {
  if (builtin.name == "__gpubmc_compare_exchange" && builtin.count() == 7) {
    return builtin.compare_exchange(builtin[0], builtin[1], builtin[2],
                                    {builtin[3], builtin[4], builtin[5], builtin[6]});
  }
  if (builtin.name == "__gpubmc_compare_and_swap" && builtin.count() == 4) return builtin.compare_and_swap(builtin[3]);
  if (StringRef name; builtin.name == "__gpubmc_refers_to" && getConstantStringInfo(builtin[0], name)) {
    return builtin.builder.getInt1(builtin.call.getModule()->getFunction(name) != nullptr);
  }
  if (builtin.name == "__gpubmc_has_thread_records") {
    return builtin.builder.getInt1(builtin.call.getModule()->getNamedMetadata(kThreadRecordsTag) != nullptr);
  }
  return std::nullopt;
}

}  // namespace

Expansion expand_console_output(Builtin& builtin) {
  const StringRef symbol = callee_of(builtin.call)->getName();
  if (builtin.count() == 0 || !isa<GlobalVariable>(builtin[0])) return std::nullopt;
  if (!is_contained({"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"}, builtin[0]->getName())) return std::nullopt;
  const bool writes = any_of(kStreamWriters, [&](StringRef prefix) { return symbol.starts_with(prefix); });
  if (!writes) return std::nullopt;
  const bool has_text = symbol.ends_with("PKc") || symbol.ends_with("PKS3_l") || symbol.contains("basic_string");
  if (StringRef literal; !has_text || builtin.count() < 2 || getConstantStringInfo(builtin[1], literal))
    return builtin[0];
  // The runtime reads this text. The rest of the statement can still be dropped.
  builtin.call.replaceAllUsesWith(builtin[0]);
  return std::nullopt;
}

Expansion expand_library(Builtin& builtin) {
  if (is_contained(kIgnored, builtin.name)) {
    const bool counts = builtin.name.contains("printf") || builtin.name.contains("putc");
    if (counts && !builtin.call.use_empty()) call_marker(builtin.builder, Marker::Assumes, "printing returns 0");
    return nullptr;
  }
  if (const Expansion expansion = expand_memory(builtin)) return expansion;
  if (const Expansion expansion = expand_ending(builtin)) return expansion;
  return expand_request(builtin);
}

}  // namespace gpubmc::frontend
