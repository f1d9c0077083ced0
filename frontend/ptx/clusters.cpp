// What PTX has for the shared memory of other blocks, but for the accesses: the mapping of addresses, and questions
// about them.
#include "frontend/passes/shared_layout.hpp"
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

using ptx_opcode::StateSpace;

// Otherwise the operand is a generic address.
bool take_cluster_space(Instruction& instruction) {
  const StateSpace space = instruction.opcode.take_space();
  if (space != StateSpace::SharedCluster && space != StateSpace::Generic) instruction.refuse();
  instruction.take_type();
  return space == StateSpace::SharedCluster;
}

void map_address(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(3, 3);
  Value* rank = instruction.read_word(2);
  if (!take_cluster_space(instruction)) {
    return instruction.write(instruction[0], call_marker(builder, Marker::InBlock, builder.getPtrTy(),
                                                         {instruction.read(1, builder.getPtrTy()), rank}));
  }
  // Through its pointer, since programs pass generic addresses here too. No rank wraps round into the cluster.
  Value* pointer = shared_pointer(instruction, instruction.read_as_it_is(instruction[1]), __GPUBMC_CONVERTED);
  Value* address = call_marker(builder, Marker::SharedAddress, builder.getInt64Ty(), {pointer});
  Value* highest = instruction.number(UINT32_MAX >> kBlockAddressBits);
  rank = builder.CreateSelect(builder.CreateICmpULT(rank, highest), rank, highest);
  Value* low = builder.CreateAnd(builder.CreateTrunc(address, rank->getType()), (1U << kBlockAddressBits) - 1);
  instruction.write(instruction[0], builder.CreateOr(low, builder.CreateShl(rank, kBlockAddressBits)));
}

void get_rank(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(2, 2);
  Value* pointer = take_cluster_space(instruction)
                       ? shared_pointer(instruction, instruction.read_as_it_is(instruction[1]), __GPUBMC_CONVERTED)
                       : instruction.read(1, builder.getPtrTy());
  instruction.write(instruction[0], instruction.call_runtime("block_of_address", builder.getInt32Ty(), {pointer}));
}

void test_space(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(2, 2);
  const StateSpace space = instruction.opcode.take_space();
  if (space == StateSpace::Local) {
    Value* pointer = instruction.read(1, builder.getPtrTy());
    return instruction.write(instruction[0], instruction.call_runtime("is_private", builder.getInt1Ty(), {pointer}));
  }
  if (!is_contained({StateSpace::Global, StateSpace::Shared, StateSpace::SharedCluster}, space)) instruction.refuse();
  Value* rank = call_marker(builder, Marker::RankOf, builder.getInt32Ty(), {instruction.read(1, builder.getPtrTy())});
  Value* answer = builder.CreateIsNotNull(rank);
  if (space == StateSpace::Shared) {
    answer = builder.CreateICmpEQ(builder.CreateSub(rank, instruction.number(1)),
                                  special_register(instruction, "%cluster_ctarank"));
  } else if (space == StateSpace::Global) {
    call_marker(builder, Marker::Assumes, "an address that is asked to be global is so unless it is in shared memory");
    answer = builder.CreateNot(answer);
  }
  instruction.write(instruction[0], answer);
}

}  // namespace

// It sees every instruction.
bool translate_clusters(Instruction& instruction) {
  if (instruction.opcode.has("shared::cluster")) instruction.tag_function(kClusterAddressesTag);
  if (instruction.name == "mapa") {
    map_address(instruction);
  } else if (instruction.name == "getctarank") {
    get_rank(instruction);
  } else if (instruction.name == "isspacep") {
    test_space(instruction);
  } else {
    return false;
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
