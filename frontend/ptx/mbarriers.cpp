// PTX's split barriers: mbarriers, the fence for their initialisation, and the cluster's barrier. Their models are in
// frontend/runtime.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

// Only an update that gives no state may be of another block's barrier, and not if it names the block's own space.
Value* take_barrier(Instruction& instruction, size_t position, bool may_be_remote) {
  const int space = instruction.take_one_of({"shared::cluster", "shared::cta", "shared"});
  if ((space == 0 && !may_be_remote) || !instruction.take("b64")) instruction.refuse();
  const unsigned demands = __GPUBMC_IN_SHARED | (may_be_remote && space <= 0 ? 0 : __GPUBMC_IN_OWN_BLOCK);
  return qualified(instruction, address_operand(instruction, position, space >= 0), demands, sizeof(uint64_t));
}

Value* take_order(Instruction& instruction, Order by_default) {
  return instruction.number(
      instruction.take(ptx_opcode::spell(by_default)) || !instruction.take("relaxed") ? by_default : Order::Relaxed);
}

Value* take_scope(Instruction& instruction) {
  return instruction.number(instruction.take_one_of({"cta", "cluster"}) == 1 ? Scope::Cluster : Scope::Block);
}

void arrive(Instruction& instruction, bool drops) {
  IRBuilder<>& builder = instruction.builder;
  enum { kExpects, kEarly };
  const int form = instruction.take_one_of({"expect_tx", "noComplete"});
  instruction.require_count(form < 0 ? 2 : 3, 3);
  Value* barrier = take_barrier(instruction, 1, form != kEarly && instruction[0].name == "_");
  Value* operand = instruction.count() == 3 ? instruction.read_word(2) : instruction.number(1);
  SmallVector<Value*> arguments{barrier, form == kExpects ? instruction.number(1) : operand};
  if (form != kEarly) arguments.push_back(form == kExpects ? operand : instruction.number(0));
  arguments.append({builder.getInt1(drops), take_order(instruction, Order::Release), take_scope(instruction)});
  instruction.write(instruction[0],
                    instruction.call_runtime(form == kEarly ? "mbarrier_arrive_early" : "mbarrier_arrive",
                                             builder.getInt64Ty(), arguments));
}

void count_bytes(Instruction& instruction, bool expects) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(2, 2);
  Value* barrier = take_barrier(instruction, 0, true);
  Value* bytes = builder.CreateZExt(instruction.read_word(1), builder.getInt64Ty());
  instruction.call_runtime("mbarrier_step", builder.getInt64Ty(),
                           {barrier, instruction.number(0), expects ? bytes : builder.CreateNeg(bytes),
                            builder.getInt64(0), take_order(instruction, Order::Relaxed), take_scope(instruction)});
}

// A `try_wait` may give up at any time, so it is a `test_wait`, and its limit on the time does not matter. The low
// bit of a state is a parity.
void test(Instruction& instruction, bool may_suspend) {
  instruction.require_count(3, may_suspend ? 4 : 3);
  instruction.take("parity");
  Value* barrier = take_barrier(instruction, 1, false);
  instruction.write(instruction[0],
                    instruction.call_runtime("mbarrier_test", instruction.builder.getInt1Ty(),
                                             {barrier, instruction.read_word(2),
                                              take_order(instruction, Order::Acquire), take_scope(instruction)}));
}

void mbarrier(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  enum { kInit, kInval, kArrive, kDrop, kExpect, kComplete, kTest, kTry, kPending };
  const int operation = instruction.take_one_of(
      {"init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx", "test_wait", "try_wait", "pending_count"});
  switch (operation) {
    case kInit:
      instruction.require_count(2, 2);
      instruction.call_runtime("mbarrier_init", builder.getVoidTy(),
                               {take_barrier(instruction, 0, false), instruction.read_word(1)});
      break;
    case kInval:
      instruction.require_count(1, 1);
      instruction.call_runtime("mbarrier_inval", builder.getVoidTy(), {take_barrier(instruction, 0, false)});
      break;
    case kArrive:
    case kDrop: arrive(instruction, operation == kDrop); break;
    case kExpect:
    case kComplete: count_bytes(instruction, operation == kExpect); break;
    case kTest:
    case kTry: test(instruction, operation == kTry); break;
    case kPending:
      instruction.require_count(2, 2);
      instruction.take("b64");
      instruction.write(instruction[0], instruction.call_runtime("mbarrier_pending_count", builder.getInt32Ty(),
                                                                 {instruction.read(1, builder.getInt64Ty())}));
      break;
    default: instruction.refuse();
  }
}

void cluster_barrier(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(0, 0);
  Value* is_aligned = builder.getInt1(instruction.take("aligned"));
  if (instruction.take("arrive")) {
    const bool is_relaxed = instruction.take_one_of({"release", "relaxed"}) == 1;
    instruction.call_runtime("cluster_arrive", builder.getVoidTy(), {builder.getInt1(is_relaxed), is_aligned});
  } else if (instruction.take("wait")) {
    instruction.take("acquire");
    instruction.call_runtime("cluster_wait", builder.getVoidTy(), {is_aligned});
  } else {
    instruction.refuse();
  }
}

}  // namespace

bool translate_mbarriers(Instruction& instruction) {
  if (instruction.name == "mbarrier") {
    mbarrier(instruction);
  } else if (instruction.name == "barrier" && instruction.take("cluster")) {
    cluster_barrier(instruction);
  } else if (instruction.name == "fence" && instruction.take("mbarrier_init")) {
    instruction.require_count(0, 0);
    if (!instruction.take("release") || !instruction.take("cluster")) instruction.refuse();
    instruction.call_runtime("mbarrier_init_fence", instruction.builder.getVoidTy());
  } else {
    return false;
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
