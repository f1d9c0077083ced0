// PTX's instructions for four warps together: `wgmma` and `setmaxnreg`. A product reads its operands, by
// runtime/warpgroups.h, and its result is unknown.
#include <llvm/Support/xxhash.h>

#include "frontend/passes/shared_layout.hpp"
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

constexpr unsigned kMostColumns = 256;
constexpr size_t kRegistersOfA = 4;

// Every dense product goes 32 bytes deep into its operands.
struct OperandKind {
  std::array<std::string_view, 2> types;
  unsigned depth = 0;
  std::array<std::string_view, 2> results;
  size_t scales = 0;  // the operands that negate A and B
  bool can_transpose = false;
};

constexpr std::array kKinds{
    OperandKind{{"f16"}, 16, {"f32", "f16"}, 2, true},
    OperandKind{{"bf16"}, 16, {"f32"}, 2, true},
    OperandKind{{"tf32"}, 8, {"f32"}, 2},
    OperandKind{{"e4m3", "e5m2"}, 32, {"f32", "f16"}, 2},
    OperandKind{{"s8", "u8"}, 32, {"s32"}},
    OperandKind{{"b1"}, 256, {"s32"}},
};

// Lanes meet only at instructions that are spelt alike.
Value* form_of(Instruction& instruction) {
  return instruction.number(static_cast<uint32_t>(xxh3_64bits(instruction.opcode.text())) | 1U << 31);
}

struct Shape {
  unsigned columns = 0;
  const OperandKind* kind = nullptr;
  size_t accumulators = 0;  // registers
};

Shape take_shape(Instruction& instruction) {
  if (instruction.opcode.has("b1") && !(instruction.take("and") && instruction.take("popc"))) instruction.refuse();
  if (instruction.opcode.has("s32")) instruction.take("satfinite");
  const std::vector<std::string> words = instruction.opcode.remaining();
  if (words.size() != 4) instruction.refuse();
  StringRef text = words[0];
  unsigned columns = 0;
  unsigned depth = 0;
  if (!text.consume_front("m64n") || text.consumeInteger(10, columns) || !text.consume_front("k") ||
      text.getAsInteger(10, depth) || columns == 0 || columns > kMostColumns || columns % 8 != 0)
    instruction.refuse();
  const auto* kind = find_if(kKinds, [&](const OperandKind& row) {
    return row.depth == depth && is_contained(row.results, words[1]) && is_contained(row.types, words[2]) &&
           is_contained(row.types, words[3]);
  });
  if (kind == kKinds.end()) instruction.refuse();
  instruction.opcode.drop_starting("");
  return {columns, kind, columns / (words[1] == "f16" ? 4 : 2)};
}

// The operands are D, A, B, whether D is added, the scales, and whether each operand in memory is transposed.
void multiply(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const auto [columns, kind, accumulators] = take_shape(instruction);
  const bool reads_a = instruction[1].kind != Term::Kind::List;
  const size_t count = 4 + kind->scales + (kind->can_transpose ? (reads_a ? 2 : 1) : 0);
  instruction.require_count(count, count);
  const Term& result = instruction[0];
  if (result.kind != Term::Kind::List || result.parts.size() != accumulators ||
      (!reads_a && instruction[1].parts.size() != kRegistersOfA))
    instruction.refuse();
  const auto is_transposed = [&](bool can_be, size_t position) {
    return can_be ? builder.CreateIsNotNull(instruction.read_word(position)) : builder.getFalse();
  };
  instruction.tag_function(kDescriptorsTag);
  instruction.call_runtime("warpgroup_product", builder.getVoidTy(),
                           {form_of(instruction), instruction.number(columns), builder.getInt1(reads_a),
                            reads_a ? instruction.read(1, builder.getInt64Ty()) : builder.getInt64(0),
                            is_transposed(kind->can_transpose && reads_a, count - 2),
                            instruction.read(2, builder.getInt64Ty()), is_transposed(kind->can_transpose, count - 1)});
  for (const Term& element : result.parts)
    instruction.write(element, call_marker(builder, Marker::Unknown, builder.getInt32Ty()));
}

void translate_wgmma(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const int operation = instruction.take_one_of({"mma_async", "fence", "commit_group", "wait_group"});
  if (operation < 0 || !instruction.take("sync") || !instruction.take("aligned")) instruction.refuse();
  if (operation == 0) return multiply(instruction);
  const bool waits = operation == 3;
  instruction.require_count(waits ? 1 : 0, waits ? 1 : 0);
  instruction.call_runtime("warpgroup_meet", builder.getVoidTy(), {form_of(instruction)});
  Value* queue = instruction.number(__GPUBMC_PRODUCTS);
  if (operation == 2) call_marker(builder, Marker::Commit, builder.getVoidTy(), {queue});
  if (waits) {
    call_marker(builder, Marker::Await, builder.getVoidTy(),
                {queue, instruction.number(__GPUBMC_GROUPS), instruction.read_word(0)});
  }
}

}  // namespace

bool translate_warpgroups(Instruction& instruction) {
  if (instruction.name == "wgmma") {
    translate_wgmma(instruction);
  } else if (instruction.name == "setmaxnreg") {
    call_marker(instruction.builder, Marker::Assumes, "the registers that `setmaxnreg` asks for are to be had");
    instruction.ignore({"inc", "dec", "sync", "aligned", "u32"});
  } else {
    return false;
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
