// The instructions that a whole warp executes on a matrix which its lanes hold between them. Values that are moved are
// exact, and products are unknown.
#include <llvm/Support/Regex.h>

#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

using Values = SmallVector<Value*, 4>;

ArrayRef<Term> registers_at(const Instruction& instruction, size_t position) {
  const Term& term = instruction[position];
  return term.kind == Term::Kind::List ? ArrayRef(term.parts) : ArrayRef(term);
}

void take_sync(Instruction& instruction) {
  if (!instruction.take("sync")) instruction.refuse();
  instruction.take("aligned");
}

// Moves up to four matrices of 8 by 8 halves between two forms. As *rows*, lane 8m + r has row r of matrix m, in two
// values of 64 bits. As *fragments*, lane 4r + w has word w of row r of each matrix.
class MatrixMoves {
 public:
  explicit MatrixMoves(Instruction& instruction)
      : instruction_(instruction), builder_(instruction.builder), lane_(instruction.lane()) {}

  void meet() { instruction_.call_runtime("meet_for_matrix", builder_.getVoidTy()); }
  Value* names_row(unsigned matrices) { return builder_.CreateICmpULT(lane_, builder_.getInt32(8 * matrices)); }

  // A lane offers one value at a time. So in each round the two matrices of a pair offer different halves of a row.
  Values fragments_of(const Values& row, unsigned matrices) {
    Value* wants_high = bit(1);
    Values fragments;
    for (unsigned first = 0; first < matrices; first += 2) {
      Values taken;
      for (unsigned round = 0; round < 2; ++round) {
        Value* matrix = builder_.CreateAdd(builder_.CreateXor(field(1, 1), round), builder_.getInt32(first));
        Value* half = move(builder_.CreateSelect(bit(3), row[1 - round], row[round]), sum(matrix, 8, field(2, 3)));
        taken.push_back(part(half, field(0, 1), 32));
      }
      fragments.push_back(builder_.CreateSelect(wants_high, taken[1], taken[0]));
      fragments.push_back(builder_.CreateSelect(wants_high, taken[0], taken[1]));
    }
    fragments.resize(matrices);
    return fragments;
  }

  // Likewise, the four lanes that have a row's words each offer another matrix in each round.
  Values row_of(const Values& fragments) {
    Values row(2, builder_.getInt64(0));
    for (unsigned round = 0; round < 4; ++round) {
      Value* offered = builder_.CreateXor(field(0, 2), round);
      Value* offer = fragments[0];
      for (unsigned matrix = 1; matrix < fragments.size(); ++matrix)
        offer =
            builder_.CreateSelect(builder_.CreateICmpEQ(offered, builder_.getInt32(matrix)), fragments[matrix], offer);
      Value* word = builder_.CreateXor(field(3, 2), round);
      Value* placed = place(move(offer, sum(field(0, 3), 4, word)), builder_.CreateAnd(word, 1), 32);
      Value* is_high = builder_.CreateICmpUGE(word, builder_.getInt32(2));
      row = {builder_.CreateSelect(is_high, row[0], builder_.CreateOr(row[0], placed)),
             builder_.CreateSelect(is_high, builder_.CreateOr(row[1], placed), row[1])};
    }
    return row;
  }

  // Two matrices travel in one value.
  Values transposed(const Values& fragments) {
    Values result;
    for (size_t first = 0; first < fragments.size(); first += 2) {
      Value* pair = place(fragments[first], builder_.getInt32(0), 32);
      if (first + 1 < fragments.size())
        pair = builder_.CreateOr(pair, place(fragments[first + 1], builder_.getInt32(1), 32));
      Value* moved = builder_.getInt64(0);
      for (unsigned half = 0; half < 2; ++half) {
        Value* source = builder_.CreateAdd(sum(field(0, 2), 8, field(3, 2)), builder_.getInt32(4 * half));
        Value* column = builder_.CreateLShr(move(pair, source), bits(field(2, 1), 16));
        moved =
            builder_.CreateOr(builder_.CreateShl(builder_.CreateAnd(column, 0xffff0000ffffULL), 16ULL * half), moved);
      }
      for (unsigned at = 0; at < 2; ++at) result.push_back(part(moved, builder_.getInt32(at), 32));
    }
    result.resize(fragments.size());
    return result;
  }

 private:
  // Of the lane's number.
  Value* field(unsigned from, unsigned width) {
    return builder_.CreateAnd(builder_.CreateLShr(lane_, from), (1U << width) - 1);
  }
  Value* bit(unsigned at) { return builder_.CreateIsNotNull(field(at, 1)); }
  Value* sum(Value* major, unsigned factor, Value* minor) {
    return builder_.CreateAdd(builder_.CreateMul(major, builder_.getInt32(factor)), minor);
  }
  Value* bits(Value* position, unsigned width) {
    return builder_.CreateZExt(builder_.CreateMul(position, builder_.getInt32(width)), builder_.getInt64Ty());
  }
  Value* part(Value* whole, Value* position, unsigned width) {
    return builder_.CreateTrunc(builder_.CreateLShr(whole, bits(position, width)), builder_.getIntNTy(width));
  }
  Value* place(Value* value, Value* position, unsigned width) {
    return builder_.CreateShl(builder_.CreateZExt(value, builder_.getInt64Ty()), bits(position, width));
  }
  Value* move(Value* offer, Value* source) {
    return call_marker(builder_, Marker::WarpMove, offer->getType(), {offer, source});
  }

  Instruction& instruction_;
  IRBuilder<>& builder_;
  Value* lane_;
};

// The lane that names a row accesses it. The address of a lane that names none is not used.
void load_or_store_rows(Instruction& instruction, bool stores) {
  IRBuilder<>& builder = instruction.builder;
  take_sync(instruction);
  instruction.require_count(2, 2);
  const int form = instruction.take_one_of({"x1", "x2", "x4"});
  const ArrayRef<Term> registers = registers_at(instruction, stores ? 1 : 0);
  if (form < 0 || registers.size() != 1U << form || !instruction.take("m8n8") || !instruction.take("b16"))
    instruction.refuse();
  const bool transposes = instruction.take("trans");
  const bool is_shared = instruction.take_one_of({"shared", "shared::cta"}) >= 0;
  MatrixMoves moves(instruction);
  const auto for_each_half = [&](function_ref<void(unsigned, Value*)> access) {
    const auto body = [&] {
      Value* row = qualified(instruction, address_operand(instruction, stores ? 0 : 1, is_shared),
                             __GPUBMC_IN_SHARED | __GPUBMC_IN_OWN_BLOCK, 16);
      for (unsigned half = 0; half < 2; ++half) access(half, byte_offset(builder, row, 8ULL * half));
    };
    registers.size() == 4 ? body() : emit_if(builder, moves.names_row(registers.size()), body);
  };
  Type* type = builder.getInt64Ty();
  if (stores) {
    Values fragments;
    for (const Term& term : registers) fragments.push_back(instruction.read(term, builder.getInt32Ty()));
    moves.meet();
    const Values row = moves.row_of(transposes ? moves.transposed(fragments) : fragments);
    return for_each_half([&](unsigned half, Value* at) { store_to(builder, row[half], at, Align(8)); });
  }
  Values row{new_register(builder, type), new_register(builder, type)};
  for (Value* half : row) builder.CreateStore(builder.getInt64(0), half);
  for_each_half(
      [&](unsigned half, Value* at) { builder.CreateStore(load_from(builder, type, at, Align(8)), row[half]); });
  for (Value*& half : row) half = builder.CreateLoad(type, half);
  moves.meet();
  Values fragments = moves.fragments_of(row, registers.size());
  if (transposes) fragments = moves.transposed(fragments);
  for (const auto [term, fragment] : zip(registers, fragments)) instruction.write(term, fragment);
}

void transpose(Instruction& instruction) {
  take_sync(instruction);
  instruction.require_count(2, 2);
  if (!instruction.take("m8n8") || !instruction.take("trans") || !instruction.take("b16")) instruction.refuse();
  MatrixMoves moves(instruction);
  moves.meet();
  instruction.write(instruction[0], moves.transposed({instruction.read_word(1)})[0]);
}

void write_unknown(Instruction& instruction, ArrayRef<Term> registers) {
  for (const Term& term : registers) {
    if (term.name == "_") continue;
    Type* type = instruction.read_as_it_is(term)->getType();
    instruction.write(term, call_marker(instruction.builder, Marker::Unknown, type));
  }
}

// None of these qualifiers changes who meets or what is accessed.
void multiply(Instruction& instruction) {
  static const Regex kOfProduct(
      "^(m[0-9]+n[0-9]+k[0-9]+|row|col|sp|sp::ordered_metadata|satfinite|r[nzmp]|xor|and|popc|f16|bf16|tf32|f32|f64|"
      "[su](4|8)|s32|b1|u?e[2-8]m[0-3]|kind::(f8f6f4|mxf8f6f4|mxf4|mxf4nvf4)|block_scale|scale_vec::[124]X)$");
  take_sync(instruction);
  instruction.require_count(4, SIZE_MAX);
  for (const std::string& qualifier : instruction.opcode.remaining()) {
    if (kOfProduct.match(qualifier)) instruction.take(qualifier);
  }
  instruction.call_runtime("multiply_matrices", instruction.builder.getVoidTy());
  write_unknown(instruction, registers_at(instruction, 0));
}

struct WmmaShape {
  std::string_view name;
  unsigned m = 0, n = 0, k = 0;
};

constexpr std::array kWmmaShapes{WmmaShape{"m16n16k16", 16, 16, 16}, WmmaShape{"m8n32k16", 8, 32, 16},
                                 WmmaShape{"m32n8k16", 32, 8, 16},   WmmaShape{"m16n16k8", 16, 16, 8},
                                 WmmaShape{"m8n8k4", 8, 8, 4},       WmmaShape{"m8n8k32", 8, 8, 32},
                                 WmmaShape{"m8n8k128", 8, 8, 128}};

unsigned take_element_bits(Instruction& instruction) {
  const int type = instruction.take_one_of({"b1", "s4", "u4", "s8", "u8", "f16", "bf16", "tf32", "f32", "s32", "f64"});
  if (type < 0) instruction.refuse();
  return std::array{1, 4, 4, 8, 8, 16, 16, 32, 32, 32, 64}[type];
}

// runtime/matrices.h models these.
void load_or_store_fragment(Instruction& instruction, bool stores) {
  IRBuilder<>& builder = instruction.builder;
  take_sync(instruction);
  instruction.require_count(2, 3);
  enum { kA, kB, kC, kD };
  const int use = instruction.take_one_of({"a", "b", "c", "d"});
  const int layout = instruction.take_one_of({"row", "col"});
  const auto* shape = find_if(kWmmaShapes, [&](const WmmaShape& one) { return instruction.take(one.name); });
  if (use < 0 || (use == kD) != stores || layout < 0 || shape == kWmmaShapes.end()) instruction.refuse();
  const unsigned bits = take_element_bits(instruction);
  const unsigned rows = use == kB ? shape->k : shape->m;
  const unsigned columns = use == kA ? shape->k : shape->n;
  const auto [lines, line] = layout == 0 ? std::pair(rows, columns) : std::pair(columns, rows);
  const ArrayRef<Term> registers = registers_at(instruction, stores ? 1 : 0);
  Type* type = builder.getIntNTy(std::max(bits, 32U));
  const unsigned register_bytes = type->getIntegerBitWidth() / 8;
  const unsigned fragment_bytes = registers.size() * register_bytes;
  if (line * bits % 64 != 0 || fragment_bytes > 32) instruction.refuse();
  if (use >= kC && (bits < 16 || fragment_bytes != rows * columns * bits / 256)) instruction.refuse();

  const int space = instruction.take_one_of({"global", "shared", "shared::cta"});
  Value* matrix = address_operand(instruction, stores ? 0 : 1, space > 0);
  Value* stride = instruction.count() == 3 ? instruction.read_word(2) : instruction.number(line);
  stride = builder.CreateLShr(
      builder.CreateMul(builder.CreateZExt(stride, builder.getInt64Ty()), builder.getInt64(bits)), 3);
  if (use < kC) {
    instruction.call_runtime("load_factor", builder.getVoidTy(),
                             {matrix, stride, instruction.number(lines), instruction.number(line * bits / 8),
                              instruction.number(fragment_bytes)});
    return write_unknown(instruction, registers);
  }
  Value* fragment = new_register(builder, ArrayType::get(builder.getInt64Ty(), fragment_bytes / 8));
  const auto slot = [&](size_t at) { return byte_offset(builder, fragment, at * register_bytes); };
  for (size_t at = 0; stores && at < registers.size(); ++at)
    builder.CreateStore(instruction.read(registers[at], type), slot(at));
  instruction.call_runtime("move_accumulator", builder.getVoidTy(),
                           {fragment, matrix, stride, instruction.number(rows), instruction.number(columns),
                            instruction.number(bits / 8), builder.getInt1(layout != 0), builder.getInt1(stores)});
  for (size_t at = 0; !stores && at < registers.size(); ++at)
    instruction.write(registers[at], builder.CreateLoad(type, slot(at)));
}

}  // namespace

bool translate_matrices(Instruction& instruction) {
  const StringRef name = instruction.name;
  if (name == "ldmatrix" || name == "stmatrix") {
    load_or_store_rows(instruction, name == "stmatrix");
  } else if (name == "movmatrix") {
    transpose(instruction);
  } else if (name == "mma" || (name == "wmma" && instruction.take("mma"))) {
    multiply(instruction);
  } else if (const int way = name == "wmma" ? instruction.take_one_of({"load", "store"}) : -1; way >= 0) {
    load_or_store_fragment(instruction, way == 1);
  } else {
    return false;
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
