// The instructions of PTX that several threads execute together: barriers, and a warp's shuffles, votes, matches and
// reductions. Those that Code has become markers; the rest call their models in frontend/runtime.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

Value* read_mask(Instruction& instruction, size_t position) {
  instruction.require_count(position + 1, position + 1);
  return instruction.builder.CreateZExt(instruction.read_word(position), instruction.builder.getInt64Ty());
}

// The runtime models all but `bar.warp.sync`.
void barrier(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const bool is_aligned = instruction.take("aligned") || instruction.name == "bar";
  instruction.take("cta");
  enum { kSync, kArrive, kReduce };
  const int mode = instruction.take_one_of({"sync", "arrive", "red"});
  if (mode < 0 || instruction.take("cluster")) instruction.refuse();
  if (mode == kSync && instruction.take("warp")) {
    call_marker(builder, Marker::WarpBarrier, builder.getVoidTy(),
                {read_mask(instruction, 0), instruction.number(__GPUBMC_ALL_SPACES)});
    return;
  }
  const size_t first = mode == kReduce ? 1 : 0;
  const size_t least = 2 * first + 1;
  instruction.require_count(mode == kArrive ? 2 : least, least + 1);
  SmallVector<Value*> arguments{instruction.read_word(first),
                                instruction.number(is_aligned ? __GPUBMC_AT_ONE_CALL : __GPUBMC_AS_A_RULE)};
  std::string function = std::array{"barrier_sync", "barrier_arrive", "barrier_vote"}[mode];
  if (instruction.count() > least) {
    arguments.push_back(instruction.read_word(first + 1));
  } else {
    function += "_all";
  }
  if (mode != kReduce) {
    instruction.call_runtime(function, builder.getVoidTy(), arguments);
    return;
  }
  enum { kCount, kAll, kAny };
  const int operation = instruction.take_one_of({"popc", "and", "or"});
  if (operation < 0) instruction.refuse();
  instruction.take_type();
  Value* holds = instruction.read_predicate(instruction.count() - 1);
  arguments.push_back(builder.CreateZExt(operation == kAll ? builder.CreateNot(holds) : holds, builder.getInt32Ty()));
  Value* result = instruction.call_runtime(function, builder.getInt32Ty(), arguments);
  if (operation != kCount) result = operation == kAll ? builder.CreateIsNull(result) : builder.CreateIsNotNull(result);
  instruction.write(instruction[0], result);
}

// The forms without `.sync` and a mask are from before sm_70.
Value* take_mask(Instruction& instruction, size_t position) {
  if (instruction.take("sync")) return read_mask(instruction, position);
  instruction.require_count(position, position);
  return instruction.call_runtime("whole_warp", instruction.builder.getInt64Ty());
}

void shuffle(Instruction& instruction) {
  static_assert(__GPUBMC_SHUFFLE_INDEX == 0 && __GPUBMC_SHUFFLE_UP == 1 && __GPUBMC_SHUFFLE_DOWN == 2);
  IRBuilder<>& builder = instruction.builder;
  const int mode = instruction.take_one_of({"idx", "up", "down", "bfly"});
  if (mode < 0 || !instruction.take("b32")) instruction.refuse();
  Value* mask = take_mask(instruction, 4);
  Value* packed = instruction.read_word(3);
  Value* source =
      instruction.call_runtime("source_lane", builder.getInt32Ty(),
                               {instruction.number(mode), instruction.read_word(2), builder.CreateAnd(packed, 31),
                                builder.CreateAnd(builder.CreateLShr(packed, 8), 31)});
  Value* is_in_range = builder.CreateIsNotNeg(source);
  source = builder.CreateSelect(is_in_range, source, instruction.lane());
  instruction.write_pair(call_marker(builder, Marker::WarpShuffle, builder.getInt32Ty(),
                                     {mask, instruction.read_word(1), source, instruction.number(mode),
                                      instruction.number(__GPUBMC_AS_A_RULE)}),
                         is_in_range);
}

void vote(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  enum { kBallot = __GPUBMC_FORM_BALLOT, kAny, kAll, kUniform };
  static_assert(kBallot == 0 && +kAny == __GPUBMC_FORM_ANY && +kAll == __GPUBMC_FORM_ALL &&
                +kUniform == __GPUBMC_FORM_UNIFORM);
  const int mode = instruction.take_one_of({"ballot", "any", "all", "uni"});
  if (mode < 0) instruction.refuse();
  instruction.take_type();
  Value* mask = take_mask(instruction, 2);
  Value* holds = instruction.read_predicate(1);
  const auto ballot = [&](Value* of) {
    return call_marker(builder, Marker::WarpBallot, builder.getInt64Ty(),
                       {mask, of, instruction.number(mode), instruction.number(__GPUBMC_AS_A_RULE)});
  };
  Value* result = ballot(mode == kAll ? builder.CreateNot(holds) : holds);
  if (mode != kBallot) result = mode == kAny ? builder.CreateIsNotNull(result) : builder.CreateIsNull(result);
  if (mode == kUniform) result = builder.CreateOr(result, builder.CreateIsNull(ballot(builder.CreateNot(holds))));
  instruction.write(instruction[0], result);
}

void match(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const int mode = instruction.take_one_of({"any", "all"});
  if (mode < 0 || !instruction.take("sync")) instruction.refuse();
  Value* value = reinterpret(builder, instruction.read(1, instruction.take_type().type), builder.getInt64Ty());
  Value* lanes = instruction.call_runtime(mode == 0 ? "match_any" : "match_all", builder.getInt64Ty(),
                                          {read_mask(instruction, 2), value});
  instruction.write_pair(lanes, builder.CreateIsNotNull(lanes));
}

void reduce(Instruction& instruction) {
  const DataType data = instruction.take_type();
  const std::optional<Update> update = instruction.opcode.take_update(data.decoded);
  if (!update || is_contained({Update::Exchange, Update::Inc, Update::Dec}, *update)) instruction.refuse();
  if (!data.type->isIntegerTy(32) || !instruction.take("sync")) instruction.refuse();
  instruction.write(instruction[0], instruction.call_runtime("warp_reduce", data.type,
                                                             {read_mask(instruction, 2), instruction.read_word(1),
                                                              instruction.number(*update)}));
}

void elect(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  if (!instruction.take("sync") || instruction[0].parts.size() != 2) instruction.refuse();
  Value* leader = instruction.call_runtime("elect", builder.getInt32Ty(), {read_mask(instruction, 1)});
  instruction.write_pair(leader, builder.CreateICmpEQ(leader, instruction.lane()));
}

void control_dependent_grids(Instruction& instruction) {
  const int action = instruction.take_one_of({"wait", "launch_dependents"});
  if (action < 0) instruction.refuse();
  instruction.require_count(0, 0);
  instruction.call_runtime(action == 0 ? "await_predecessor" : "launch_dependents", instruction.builder.getVoidTy());
}

}  // namespace

bool translate_collectives(Instruction& instruction) {
  const StringRef name = instruction.name;
  if (name == "bar" || name == "barrier") {
    barrier(instruction);
  } else if (name == "shfl") {
    shuffle(instruction);
  } else if (name == "vote") {
    vote(instruction);
  } else if (name == "match") {
    match(instruction);
  } else if (name == "redux") {
    reduce(instruction);
  } else if (name == "elect") {
    elect(instruction);
  } else if (name == "griddepcontrol") {
    control_dependent_grids(instruction);
  } else if (name == "activemask" && instruction.take("b32")) {
    instruction.write(instruction[0], instruction.call_runtime("active_lanes", instruction.builder.getInt64Ty()));
  } else {
    return false;
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
