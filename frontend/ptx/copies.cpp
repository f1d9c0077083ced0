// PTX's `cp.async`, with its groups and its arrival at an mbarrier. The agents are in frontend/runtime/copies.h.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

bool take_shared(Instruction& instruction) { return instruction.take_one_of({"shared::cta", "shared"}) >= 0; }

// After the size may come the number of bytes to read, or a predicate that says to read none; then a cache policy.
void copy(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  if (instruction.take_one_of({"ca", "cg"}) < 0 || !take_shared(instruction) || !instruction.take("global"))
    instruction.refuse();
  const size_t least = instruction.take("L2::cache_hint") ? 4 : 3;
  instruction.take_one_of({"L2::64B", "L2::128B", "L2::256B"});
  instruction.require_count(least, least + 1);
  Value* size = instruction.read_word(2);
  SmallVector<Value*> arguments{address_operand(instruction, 0, true), address_operand(instruction, 1, false), size};
  const bool pads = instruction.count() > least;
  if (pads) {
    const bool is_predicate =
        instruction[3].kind == Term::Kind::Name && instruction.read_as_it_is(instruction[3])->getType()->isIntegerTy(1);
    arguments.push_back(is_predicate ? builder.CreateSelect(instruction.read_predicate(3), instruction.number(0), size)
                                     : instruction.read_word(3));
  }
  instruction.call_runtime(pads ? "copy_async_padded" : "copy_async", builder.getVoidTy(), arguments);
}

void arrive(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(1, 1);
  if (!instruction.take("arrive") || !instruction.take("b64")) instruction.refuse();
  Value* barrier = address_operand(instruction, 0, take_shared(instruction));
  instruction.call_runtime("copies_arrive", builder.getVoidTy(),
                           {barrier, builder.getInt1(!instruction.take("noinc"))});
}

void use_groups(Instruction& instruction, bool commits, bool waits) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(commits ? 0 : 1, commits ? 0 : 1);
  Value* queue = instruction.number(__GPUBMC_COPIES);
  if (commits) call_marker(builder, Marker::Commit, builder.getVoidTy(), {queue});
  if (!waits) return;
  call_marker(builder, Marker::Await, builder.getVoidTy(),
              {queue, instruction.number(__GPUBMC_GROUPS), commits ? instruction.number(0) : instruction.read_word(0)});
}

}  // namespace

bool translate_copies(Instruction& instruction) {
  if (instruction.name != "cp" || instruction.opcode.has("bulk") || !instruction.take("async")) return false;
  enum { kCommit, kWait, kWaitForAll, kArrive };
  const int form = instruction.take_one_of({"commit_group", "wait_group", "wait_all", "mbarrier"});
  if (form < 0) {
    copy(instruction);
  } else if (form == kArrive) {
    arrive(instruction);
  } else {
    use_groups(instruction, form != kWait, form != kCommit);
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
