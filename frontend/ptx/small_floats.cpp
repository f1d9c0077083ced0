// PTX's conversions to and from pairs of 8-bit floats, and to tf32. runtime/small_floats.h computes them.
#include "frontend/passes/numbers.hpp"
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

enum { kE4m3, kE5m2, kE8m0, kTf32 };
static_assert(+kE4m3 == __GPUBMC_E4M3 && +kE5m2 == __GPUBMC_E5M2);
constexpr std::array<std::string_view, 4> kFormats{"e4m3x2", "e5m2x2", "ue8m0x2", "tf32"};

// With `.relu`. A NaN stays.
Value* rectified(IRBuilder<>& builder, Value* number) {
  return builder.CreateSelect(builder.createIsFPClass(number, fcNegative), ConstantFP::get(number->getType(), 0),
                              number);
}

void to_tf32(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  enum { kAway, kEven, kZero };
  const int rounding = instruction.take_one_of({"rna", "rn", "rz"});
  if (rounding < 0 || !instruction.take("f32")) instruction.refuse();
  instruction.require_count(2, 2);
  Value* number = instruction.read(1, builder.getFloatTy());
  if (instruction.take("relu")) number = rectified(builder, number);
  Value* bits = instruction.call_runtime("to_tf32", builder.getInt32Ty(), {number, builder.getInt1(rounding == kAway)});
  if (rounding == kZero) {
    Value* cut = builder.CreateAnd(builder.CreateBitCast(number, builder.getInt32Ty()), ~0x1fffU);
    bits = builder.CreateSelect(builder.createIsFPClass(number, fcNan), bits, cut);
  }
  if (instruction.take("satfinite")) {
    Value* is_infinite = builder.createIsFPClass(builder.CreateBitCast(bits, builder.getFloatTy()), fcInf);
    bits = builder.CreateSelect(is_infinite, builder.CreateSub(bits, builder.getInt32(0x2000)), bits);
  }
  instruction.write(instruction[0], bits);
}

// Of two operands, the first goes to the high byte.
void to_pair(Instruction& instruction, int format) {
  IRBuilder<>& builder = instruction.builder;
  const DataType from = instruction.take_type();
  const bool is_packed = from.type->isVectorTy();
  const bool saturates = instruction.take("satfinite");
  const int rounding = format == kE8m0 ? instruction.take_one_of({"rz", "rp"}) : instruction.take_one_of({"rn"});
  if (rounding < 0 || (!is_packed && !from.type->isFloatTy()) || (format != kE8m0 && !saturates)) instruction.refuse();
  instruction.require_count(is_packed ? 2 : 3, is_packed ? 2 : 3);
  const bool rectifies = format != kE8m0 && instruction.take("relu");
  Value* pair = builder.getInt32(0);
  for (uint64_t at = 0; at < 2; ++at) {
    Value* number = is_packed ? builder.CreateExtractElement(instruction.read(1, from.type), at)
                              : instruction.read(2 - at, from.type);
    number = builder.CreateFPExt(rectifies ? rectified(builder, number) : number, builder.getDoubleTy());
    Value* mode = format == kE8m0 ? builder.getInt1(rounding == 1) : instruction.number(format);
    Value* code = instruction.call_runtime(format == kE8m0 ? "to_e8m0" : "to_fp8", builder.getInt32Ty(),
                                           {number, mode, builder.getInt1(saturates)});
    pair = builder.CreateOr(builder.CreateShl(code, 8 * at), pair);
  }
  instruction.write(instruction[0], builder.CreateTrunc(pair, builder.getInt16Ty()));
}

void from_pair(Instruction& instruction, int format) {
  IRBuilder<>& builder = instruction.builder;
  const DataType to = instruction.take_type();
  if (!to.type->isVectorTy() || !instruction.take("rn")) instruction.refuse();
  instruction.require_count(2, 2);
  const bool rectifies = instruction.take("relu");
  Value* pair = builder.getInt32(0);
  for (uint64_t at = 0; at < 2; ++at) {
    Value* code = builder.CreateAnd(builder.CreateLShr(instruction.read_word(1), 8 * at), 0xff);
    Value* number = format == kE8m0 ? instruction.call_runtime("from_e8m0", builder.getFloatTy(), {code})
                                    : instruction.call_runtime("from_fp8", builder.getFloatTy(),
                                                               {code, instruction.number(format)});
    Value* narrow = round_to(builder, rectifies ? rectified(builder, number) : number, to.type->getScalarType(),
                             Rounding::NearestEven);
    Value* bits = builder.CreateSelect(builder.createIsFPClass(number, fcNan), builder.getInt32(0x7fff),
                                       reinterpret(builder, narrow, builder.getInt32Ty()));
    pair = builder.CreateOr(builder.CreateShl(bits, 16 * at), pair);
  }
  instruction.write(instruction[0], pair);
}

}  // namespace

bool translate_small_floats(Instruction& instruction) {
  if (instruction.name != "cvt") return false;
  // The result's type is named before the operand's.
  bool is_result = true;
  for (const std::string& qualifier : instruction.opcode.remaining()) {
    if (ptx_opcode::type_named(qualifier)) is_result = false;
    const auto format = static_cast<int>(find(kFormats, qualifier) - kFormats.begin());
    if (format > kTf32) continue;
    instruction.take(qualifier);
    if (format == kTf32 && !is_result) instruction.refuse();
    format == kTf32 ? to_tf32(instruction) : is_result ? to_pair(instruction, format) : from_pair(instruction, format);
    return true;
  }
  return false;
}

}  // namespace gpubmc::frontend::ptx
