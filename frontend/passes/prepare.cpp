#include "frontend/passes/prepare.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/markers.hpp"
#include "frontend/passes/grants.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// In instructions. Beyond the first size only small functions are inlined, and beyond the second none.
constexpr size_t kLargeCaller = 20'000;
constexpr size_t kHugeCaller = 200'000;
constexpr size_t kSmallCallee = 60;
constexpr unsigned kManyCallers = 32;

Function* defined_callee(const CallInst& call) {
  Function* callee = callee_of(call);
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

// A harness may have hundreds of thread functions that only pass their numbers to one kernel. They share its code.
bool is_one_of_many_forwarders(const CallInst& call, const Function& callee) {
  const BasicBlock& block = *call.getParent();
  return block.isEntryBlock() && &block.front() == &call && isa<ReturnInst>(call.getNextNode()) &&
         callee.getSubprogram() != nullptr && callee.hasNUsesOrMore(kManyCallers) &&
         all_of(call.args(), [](const Use& argument) { return isa<ConstantInt>(argument); });
}

// Each step can expose work for the others: a promoted pointer may be the address of another local.
void simplify(Function& function, MemoryIntrinsics copies) {
  for (bool changed = true; changed;) {
    changed = expand_memory_intrinsics(function, copies);
    changed |= promote_locals(function);
    changed |= fold(function);
  }
}

}  // namespace

void Preparer::prepare(Function& function) {
  flatten(function);
  if (std::exchange(summaries_[&function].is_prepared, true)) return;
  simplify(function, MemoryIntrinsics::All);
  if (place_addresses(function)) simplify(function, MemoryIntrinsics::All);
  settle_bare_barriers(function);
  forget_locals(function);
  answer_gpu_queries(function);
  while (fold_elections(function)) fold(function);
  remove_dead_code(function);
  honour_grants(function);
  specialise_markers(function);
  structure_control_flow(function);
}

void Preparer::flatten(Function& function) {
  if (const auto [known, is_new] = summaries_.try_emplace(&function); !is_new) {
    if (!known->second.done) known->second.recursive = true;
    return;
  }
  budget_.check();
  const bool is_library = function.getSubprogram() == nullptr;
  summaries_[&function].is_library = is_library;
  summaries_[&function].stays_out_of_line = is_library && function.hasFnAttribute(Attribute::NoInline);
  normalise(function);
  if (!is_library && !is_library_file(function.getSubprogram()->getFilename())) mark_address_uses(function);
  name_allocations(function);
  expand_builtins(function);
  split_accesses(function);
  flatten_callees(function);
  if (!function.hasMetadata(kCompiledTag))
    hold_barriers_in_loops(function, [&](const Instruction& instruction) { return may_wait(instruction); });
  do {
    simplify(function, MemoryIntrinsics::Typed);
    // Calls through pointers may have become direct.
    expand_builtins(function);
    adapt_calls(function);
    flatten_callees(function);
  } while (inline_calls(function));
  end_lifetimes(function);

  const bool waits =
      any_of(instructions(function), [&](const Instruction& instruction) { return may_wait(instruction); });
  Summary& summary = summaries_[&function];
  summary.done = true;
  summary.may_wait = waits;
  summary.size = function.getInstructionCount();
}

void Preparer::flatten_callees(Function& function) {
  for (const CallInst* call : instructions_of<CallInst>(function)) {
    if (Function* callee = defined_callee(*call)) flatten(*callee);
  }
}

bool Preparer::inline_calls(Function& function) {
  size_t size = function.getInstructionCount();
  bool changed = false;
  // From the end, so that splitting a block at a call moves few instructions.
  const std::vector<CallInst*> calls = instructions_of<CallInst>(function);
  for (CallInst* call : reverse(calls)) {
    const Function* callee = defined_callee(*call);
    if (callee == nullptr) continue;
    const Summary summary = summaries_.lookup(callee);
    if (!summary.done || summary.recursive || summary.stays_out_of_line) continue;
    if (is_one_of_many_forwarders(*call, *callee)) continue;
    if (size > (summary.size <= kSmallCallee || summary.is_library ? kHugeCaller : kLargeCaller)) continue;
    budget_.check();
    MDNode* variable = call->getMetadata(kVariableTag);
    InlineFunctionInfo info;
    if (!InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess()) continue;
    for (CallBase* inner : info.InlinedCallSites) {
      if (variable != nullptr && marker_of(*inner) == Marker::Allocate) inner->setMetadata(kVariableTag, variable);
    }
    size += summary.size;
    changed = true;
  }
  return changed;
}

bool Preparer::may_wait(const Instruction& instruction) const {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || call->isInlineAsm()) return false;
  if (marker_of(instruction)) return is_aligned(*call, lanes_run_together_);
  const Function* callee = callee_of(*call);
  if (callee == nullptr) return true;
  const Summary summary = summaries_.lookup(callee);
  return !callee->isDeclaration() && (summary.may_wait || !summary.done);
}

}  // namespace gpubmc::frontend
