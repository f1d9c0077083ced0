#include "frontend/amd_assembly.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>

#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr unsigned kGfx10 = 10;
constexpr unsigned kGfx11 = 11;

// Only a wait for a counter to be zero counts, since how many instructions an access takes is the compiler's choice.
class Translation {
 public:
  Translation(CallInst& call, unsigned generation) : call_(call), builder_(&call), generation_(generation) {}

  // Unlike assembly, it lets the compiler move accesses across it.
  void builtin_wait() {
    wait(awaited_by_word(builder_.CreateZExtOrTrunc(call_.getArgOperand(0), builder_.getInt32Ty())));
  }

  // A semicolon begins a comment.
  void assembly(StringRef text) {
    wait(builder_.getInt32(__GPUBMC_IN_PLACE));
    for (const StringRef line : split(text, '\n')) {
      const auto [name, operands] = getToken(line.split(';').first.split("//").first);
      if (!name.empty() && !instruction(name, operands.trim()))
        call_marker(builder_, Marker::Unsupported, ("`" + line.trim() + "` in inline assembly").str());
    }
  }

 private:
  bool instruction(StringRef name, StringRef operands) {
    if (is_contained({"s_nop", "s_setprio", "s_sleep"}, name)) return true;
    if (name == "s_barrier") {
      Value* spaces =
          call_marker(builder_, Marker::FencedSpaces, builder_.getInt32Ty(), {builder_.getInt32(__GPUBMC_BLOCK)});
      call_marker(builder_, Marker::BlockBarrier, builder_.getVoidTy(), {spaces});
      return true;
    }
    if (name == "s_waitcnt_vscnt" && (!operands.consume_front("null") || !operands.consume_front(","))) return false;
    Value* awaited = name == "s_waitcnt" ? awaited_by_list(operands) : awaited_by_one(name, number(operands));
    if (awaited != nullptr) wait(builder_.CreateOr(awaited, __GPUBMC_IN_PLACE));
    return awaited != nullptr;
  }

  // A literal or an operand of the `asm`. Else null.
  Value* number(StringRef text) {
    text = text.trim();
    const bool is_operand = text.consume_front("$");
    unsigned value = 0;
    if (text.getAsInteger(0, value)) return nullptr;
    if (!is_operand) return builder_.getInt32(value);
    if (value >= call_.arg_size() || !call_.getArgOperand(value)->getType()->isIntegerTy()) return nullptr;
    return builder_.CreateZExtOrTrunc(call_.getArgOperand(value), builder_.getInt32Ty());
  }

  Value* if_zero(Value* count, unsigned kinds) {
    return builder_.CreateSelect(builder_.CreateIsNull(count), builder_.getInt32(kinds), builder_.getInt32(0));
  }

  // From gfx10 on, stores have a counter of their own.
  unsigned in_vmcnt() const { return __GPUBMC_GLOBAL_LOADS | (generation_ < kGfx10 ? __GPUBMC_GLOBAL_STORES : 0); }

  Value* awaited_by_word(Value* word) {
    const unsigned vmcnt = generation_ < kGfx11 ? 0xc00f : 0xfc00;
    const unsigned before_gfx11 = generation_ < kGfx10 ? 0xf00 : 0x3f00;
    const unsigned lgkmcnt = generation_ < kGfx11 ? before_gfx11 : 0x3f0;
    return builder_.CreateOr(if_zero(builder_.CreateAnd(word, vmcnt), in_vmcnt()),
                             if_zero(builder_.CreateAnd(word, lgkmcnt), __GPUBMC_SHARED_ACCESSES));
  }

  Value* awaited_by_one(StringRef counter, Value* count) {
    const int kinds = StringSwitch<int>(counter)
                          .Case("vmcnt", static_cast<int>(in_vmcnt()))
                          .Cases("lgkmcnt", "s_wait_dscnt", __GPUBMC_SHARED_ACCESSES)
                          .Cases("s_waitcnt_vscnt", "s_wait_storecnt", __GPUBMC_GLOBAL_STORES)
                          .Case("s_wait_loadcnt", __GPUBMC_GLOBAL_LOADS)
                          .Cases("expcnt", "s_wait_kmcnt", 0)
                          .Default(-1);
    return kinds < 0 || count == nullptr ? nullptr : if_zero(count, kinds);
  }

  // `vmcnt(0) & lgkmcnt(0)`, or the instruction's word.
  Value* awaited_by_list(StringRef operands) {
    if (Value* word = number(operands)) return awaited_by_word(word);
    Value* awaited = builder_.getInt32(0);
    while (!operands.empty()) {
      const auto [counter, rest] = operands.split('(');
      const auto [count, others] = rest.split(')');
      Value* more = awaited_by_one(counter.trim(), number(count));
      if (more == nullptr) return nullptr;
      awaited = builder_.CreateOr(awaited, more);
      operands = others.ltrim(" \t&,");
    }
    return awaited;
  }

  void wait(Value* kinds) { call_marker(builder_, Marker::WaitForCounters, builder_.getVoidTy(), {kinds}); }

  CallInst& call_;
  IRBuilder<> builder_;
  unsigned generation_;
};

}  // namespace

void expand_amd_assembly(Module& module, StringRef processor) {
  unsigned generation = 0;
  processor = processor.split(':').first;
  if (processor.size() > 5) processor.drop_front(3).drop_back(2).consumeInteger(10, generation);
  for (Function& function : module) {
    for (CallInst* call : instructions_of<CallInst>(function)) {
      const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
      const StringRef text = assembly != nullptr ? StringRef(assembly->getAsmString()).trim() : "";
      const Function* callee = callee_of(*call);
      if (callee != nullptr && callee->getName() == "__builtin_amdgcn_s_waitcnt") {
        Translation(*call, generation).builtin_wait();
      } else if (assembly != nullptr && call->getType()->isVoidTy() &&
                 (text.empty() || text.starts_with("s_") || text.starts_with(";"))) {
        Translation(*call, generation).assembly(text);
      } else {
        continue;
      }
      call->eraseFromParent();
    }
  }
}

}  // namespace gpubmc::frontend
