// The passes that change the shape of a function's graph.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

template <class Pass>
void run_llvm_pass(Function& function) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return PostDominatorTreeAnalysis(); });
  analyses.registerPass([] { return LoopAnalysis(); });
  Pass().run(function, analyses);
}

// Whether the loop goes on only while a counter that moves by one has not met a fixed limit.
bool counts_to_limit(const Loop& loop, const BranchInst& exit) {
  using namespace PatternMatch;
  auto* test = dyn_cast<ICmpInst>(exit.getCondition());
  auto* counter = test != nullptr ? dyn_cast<PHINode>(test->getOperand(0)) : nullptr;
  if (counter == nullptr || counter->getParent() != loop.getHeader() || loop.getLoopLatch() == nullptr) return false;
  if (!loop.isLoopInvariant(test->getOperand(1))) return false;
  const CmpInst::Predicate stays =
      loop.contains(exit.getSuccessor(0)) ? test->getPredicate() : test->getInversePredicate();
  Value* next = counter->getIncomingValueForBlock(loop.getLoopLatch());
  const bool rises = match(next, m_Add(m_Specific(counter), m_One()));
  const bool falls = match(next, m_Add(m_Specific(counter), m_AllOnes()));
  return stays == CmpInst::ICMP_NE ? rises || falls
                                   : (rises && ICmpInst::isLT(stays)) || (falls && ICmpInst::isGT(stays));
}

bool is_unobservable(const Loop& loop) {
  const auto is_inside = [&](const User* user) { return loop.contains(cast<Instruction>(user)); };
  return all_of(loop.blocks(), [&](const BasicBlock* block) {
    return all_of(*block, [&](const Instruction& instruction) {
      return !instruction.mayHaveSideEffects() && all_of(instruction.users(), is_inside);
    });
  });
}

// A delay loop certainly ends and does nothing, but would keep its back-off counter alive.
bool skip_delay_loops(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  bool changed = false;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || loop->getExitingBlock() != loop->getHeader()) continue;
    auto* exit = dyn_cast<BranchInst>(loop->getHeader()->getTerminator());
    if (exit == nullptr || !counts_to_limit(*loop, *exit) || !is_unobservable(*loop)) continue;
    exit->setCondition(ConstantInt::getBool(function.getContext(), !loop->contains(exit->getSuccessor(0))));
    changed = true;
  }
  return changed;
}

// Clang lays a loop's blocks out in one run that ends with its last back edge, but for a `while` whose body ends by
// leaving. The loop's range in the source covers that case, and is itself no help within a macro.
bool is_written_in(const Loop& loop, const Instruction& instruction) {
  bool passed = false;
  for (const BasicBlock* block = loop.getHeader(); block != nullptr; block = block->getNextNode()) {
    if (passed && loop.contains(block)) return true;
    passed |= block == instruction.getParent();
  }
  const Loop::LocRange range = loop.getLocRange();
  const DebugLoc& at = instruction.getDebugLoc();
  if (!range || !at || at.getInlinedAt() != range.getStart().getInlinedAt()) return false;
  const auto position = [](const DebugLoc& location) { return std::pair(location.getLine(), location.getCol()); };
  return position(range.getStart()) < position(at) && position(at) < position(range.getEnd());
}

void add_untaken_edge(Instruction& after, BasicBlock* header) {
  BasicBlock* block = after.getParent();
  BasicBlock* rest = block->splitBasicBlock(after.getNextNode());
  block->getTerminator()->eraseFromParent();
  IRBuilder<> builder(block);
  builder.SetCurrentDebugLocation(after.getDebugLoc());
  builder.CreateCondBr(call_marker(builder, Marker::Never, builder.getInt1Ty()), header, rest);
  for (PHINode& phi : header->phis()) phi.addIncoming(&phi, block);
}

void specialise(CallInst& call, const Selector& selector, std::vector<CallInst*>& pending) {
  Function& function = *call.getFunction();
  BasicBlock* before = call.getParent();
  BasicBlock* after = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(&call);
  PHINode* result = call.getType()->isVoidTy() ? nullptr : builder.CreatePHI(call.getType(), selector.values);

  BasicBlock* invalid = BasicBlock::Create(call.getContext(), "invalid", &function, after);
  builder.SetInsertPoint(invalid);
  call_marker(builder, Marker::Unsupported, "a memory order or scope that does not exist");
  builder.CreateUnreachable();
  builder.SetInsertPoint(before);
  Value* chosen = builder.CreateZExtOrTrunc(call.getArgOperand(selector.argument), builder.getInt32Ty());
  SwitchInst* choice = builder.CreateSwitch(chosen, invalid);
  for (unsigned value = 0; value < selector.values; ++value) {
    builder.SetInsertPoint(BasicBlock::Create(call.getContext(), "case", &function, after));
    choice->addCase(builder.getInt32(value), builder.GetInsertBlock());
    auto* copy = builder.Insert(cast<CallInst>(call.clone()));
    copy->setArgOperand(selector.argument, ConstantInt::get(call.getArgOperand(selector.argument)->getType(), value));
    builder.CreateBr(after);
    if (result != nullptr) result->addIncoming(copy, copy->getParent());
    pending.push_back(copy);
  }
  replace(call, result);
}

void expand_switch(SwitchInst& choice) {
  BasicBlock* origin = choice.getParent();
  IRBuilder<> builder(&choice);
  const auto reroute = [&](BasicBlock* target) {
    for (PHINode& phi : target->phis()) phi.setIncomingBlock(phi.getBasicBlockIndex(origin), builder.GetInsertBlock());
  };
  const auto new_block = [&] { return BasicBlock::Create(choice.getContext(), "case", origin->getParent()); };
  BasicBlock* next = new_block();
  builder.CreateBr(next);
  for (const auto& option : choice.cases()) {
    builder.SetInsertPoint(next);
    next = new_block();
    builder.CreateCondBr(builder.CreateICmpEQ(choice.getCondition(), option.getCaseValue()), option.getCaseSuccessor(),
                         next);
    reroute(option.getCaseSuccessor());
  }
  builder.SetInsertPoint(next);
  builder.CreateBr(choice.getDefaultDest());
  reroute(choice.getDefaultDest());
  choice.eraseFromParent();
}

bool is_irreducible(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  ReversePostOrderTraversal<const Function*> order(&function);
  return containsIrreducibleCFG<const BasicBlock*>(order, loops);
}

}  // namespace

void remove_dead_code(Function& function) {
  do {
    run_llvm_pass<ADCEPass>(function);
    fold(function);
  } while (skip_delay_loops(function) && fold(function));
}

void hold_barriers_in_loops(Function& function, function_ref<bool(const Instruction&)> is_barrier) {
  std::vector<CallInst*> barriers = instructions_of<CallInst>(function);
  erase_if(barriers, [&](const CallInst* call) { return !is_barrier(*call); });
  if (barriers.empty()) return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::vector<std::pair<Instruction*, BasicBlock*>> edges;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    for (CallInst* barrier : barriers) {
      if (loop->contains(barrier) || !dominators.dominates(loop->getHeader(), barrier->getParent())) continue;
      if (is_written_in(*loop, *barrier)) edges.emplace_back(barrier, loop->getHeader());
    }
  }
  for (const auto& [barrier, header] : edges) add_untaken_edge(*barrier, header);
}

void specialise_markers(Function& function) {
  std::vector<CallInst*> pending = instructions_of<CallInst>(function);
  while (!pending.empty()) {
    CallInst* call = pending.back();
    pending.pop_back();
    const std::optional<Marker> marker = marker_of(*call);
    if (!marker) continue;
    for (const Selector& selector : selectors_of(*marker)) {
      if (selector.argument >= call->arg_size() || isa<ConstantInt>(call->getArgOperand(selector.argument))) continue;
      specialise(*call, selector, pending);
      break;
    }
  }
}

void structure_control_flow(Function& function) {
  for (IndirectBrInst* jump : instructions_of<IndirectBrInst>(function)) {
    IRBuilder<> builder(jump);
    call_marker(builder, Marker::Unsupported, "a computed goto");
    builder.CreateUnreachable();
    for (BasicBlock* target : jump->successors()) target->removePredecessor(jump->getParent());
    jump->eraseFromParent();
  }
  for (SwitchInst* choice : instructions_of<SwitchInst>(function)) expand_switch(*choice);
  if (is_irreducible(function)) run_llvm_pass<FixIrreduciblePass>(function);
}

}  // namespace gpubmc::frontend
