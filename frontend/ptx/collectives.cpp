// PTX's barriers, its instructions for a whole warp, and the registers that tell a thread where it is.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

Value* read_mask(Instruction& instruction, size_t position) {
  instruction.require_count(position + 1, position + 1);
  return instruction.builder.CreateZExt(instruction.read_word(position), instruction.builder.getInt64Ty());
}

Value* lane(Instruction& instruction) { return instruction.call_runtime("lane", instruction.builder.getInt32Ty()); }

// Barrier 0 for the whole block, where all must run the same instruction, is what __syncthreads compiles to.
void barrier(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  Value* all_spaces = instruction.number(__GPUBMC_ALL_SPACES);
  const bool is_aligned = instruction.take("aligned") || instruction.name == "bar";
  instruction.take("cta");
  enum { kSync, kArrive, kReduce };
  const int mode = instruction.take_one_of({"sync", "arrive", "red"});
  if (mode < 0 || instruction.take("cluster")) instruction.refuse();
  if (mode == kSync && instruction.take("warp")) {
    call_marker(builder, Marker::WarpBarrier, builder.getVoidTy(), {read_mask(instruction, 0), all_spaces});
    return;
  }
  const size_t first = mode == kReduce ? 1 : 0;
  const size_t least = 2 * first + 1;
  instruction.require_count(mode == kArrive ? 2 : least, least + 1);
  const bool has_count = instruction.count() > least;
  Value* number = instruction.read_word(first);
  Value* count = has_count ? instruction.read_word(first + 1) : instruction.number(0);
  Value* is_plain = builder.CreateAnd(builder.CreateIsNull(number), builder.getInt1(is_aligned && !has_count));
  if (mode == kArrive) {
    instruction.call_runtime("barrier_arrive", builder.getVoidTy(), {number, count});
  } else if (mode == kSync) {
    emit_if(builder, is_plain, [&] { call_marker(builder, Marker::BlockBarrier, builder.getVoidTy(), {all_spaces}); });
    emit_if(builder, builder.CreateNot(is_plain),
            [&] { instruction.call_runtime("barrier_sync", builder.getVoidTy(), {number, count}); });
  } else {
    enum { kCount, kAll, kAny };
    const int operation = instruction.take_one_of({"popc", "and", "or"});
    if (operation < 0) instruction.refuse();
    instruction.take_type();
    Value* holds = instruction.read_predicate(instruction.count() - 1);
    Value* vote = builder.CreateZExt(operation == kAll ? builder.CreateNot(holds) : holds, builder.getInt32Ty());
    AllocaInst* votes = new_register(builder, builder.getInt32Ty());
    emit_if(builder, is_plain, [&] {
      builder.CreateStore(call_marker(builder, Marker::BlockCount, builder.getInt32Ty(), {vote, all_spaces}), votes);
    });
    emit_if(builder, builder.CreateNot(is_plain), [&] {
      builder.CreateStore(instruction.call_runtime("barrier_count", builder.getInt32Ty(), {number, count, vote}),
                          votes);
    });
    Value* result = builder.CreateLoad(builder.getInt32Ty(), votes);
    if (operation != kCount)
      result = operation == kAll ? builder.CreateIsNull(result) : builder.CreateIsNotNull(result);
    instruction.write(instruction[0], result);
  }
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
  source = builder.CreateSelect(is_in_range, source, lane(instruction));
  instruction.write_pair(
      call_marker(builder, Marker::WarpShuffle, builder.getInt32Ty(), {mask, instruction.read_word(1), source}),
      is_in_range);
}

void vote(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  enum { kBallot, kAny, kAll, kUniform };
  const int mode = instruction.take_one_of({"ballot", "any", "all", "uni"});
  if (mode < 0) instruction.refuse();
  instruction.take_type();
  Value* mask = take_mask(instruction, 2);
  Value* holds = instruction.read_predicate(1);
  const auto ballot = [&](Value* of) {
    return call_marker(builder, Marker::WarpBallot, builder.getInt64Ty(), {mask, of});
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
  const int at = instruction.take_one_of({"add", "and", "or", "xor", "min", "max"});
  if (at < 0 || !data.type->isIntegerTy(32) || !instruction.take("sync")) instruction.refuse();
  const int update = std::array{__GPUBMC_ADD,
                                __GPUBMC_AND,
                                __GPUBMC_OR,
                                __GPUBMC_XOR,
                                data.is_signed ? __GPUBMC_MIN : __GPUBMC_UNSIGNED_MIN,
                                data.is_signed ? __GPUBMC_MAX : __GPUBMC_UNSIGNED_MAX}[at];
  instruction.write(instruction[0], instruction.call_runtime("warp_reduce", data.type,
                                                             {read_mask(instruction, 2), instruction.read_word(1),
                                                              instruction.number(update)}));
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
  } else if (name == "activemask" && instruction.take("b32")) {
    instruction.write(instruction[0], instruction.call_runtime("active_lanes", instruction.builder.getInt64Ty()));
  } else {
    return false;
  }
  return true;
}

Value* special_register(Instruction& instruction, StringRef name) {
  IRBuilder<>& builder = instruction.builder;
  Type* word = builder.getInt32Ty();
  if (name == "WARP_SZ") return call_marker(builder, Marker::WarpWidth, word);
  if (!name.consume_front("%")) return nullptr;
  constexpr std::array kPositions{"tid", "ctaid", "ntid", "nctaid"};
  const auto [group, axis] = name.split('.');
  if (const auto* found = find(kPositions, group); found != kPositions.end() && is_contained({"x", "y", "z"}, axis)) {
    return call_marker(builder, Marker::Position, word,
                       {instruction.number(found - kPositions.begin()), instruction.number(axis[0] - 'x')});
  }
  if (name == "laneid") return lane(instruction);
  if (name == "warpid") {
    return builder.CreateUDiv(instruction.call_runtime("rank_in_block", word),
                              call_marker(builder, Marker::WarpWidth, word));
  }
  if (name == "clock64" || name == "globaltimer") return call_marker(builder, Marker::Unknown, builder.getInt64Ty());
  if (is_contained({"clock", "clock_hi", "globaltimer_lo", "globaltimer_hi", "smid"}, name)) {
    return call_marker(builder, Marker::Unknown, word);
  }
  if (!name.consume_front("lanemask_")) return nullptr;
  Value* own = builder.CreateShl(builder.getInt32(1), lane(instruction));
  Value* below = builder.CreateSub(own, builder.getInt32(1));
  if (name == "eq") return own;
  if (name == "lt") return below;
  if (name == "ge") return builder.CreateNot(below);
  if (name == "le") return builder.CreateOr(below, own);
  return name == "gt" ? builder.CreateNot(builder.CreateOr(below, own)) : nullptr;
}

}  // namespace gpubmc::frontend::ptx
