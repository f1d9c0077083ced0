// PTX's moves, logic, shifts and operations on bit fields and bytes.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

// A list on either side is cut from, or joined to, one value; its first element is lowest.
void move(Instruction& instruction, const DataType& data) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(2, 2);
  const Term& to = instruction[0];
  const Term& from = instruction[1];
  const auto piece_of = [&](const Term& list) {
    if (data.is_float() || data.width() % list.parts.size() != 0) instruction.refuse();
    return builder.getIntNTy(data.width() / list.parts.size());
  };
  Value* value = from.kind == Term::Kind::List ? Constant::getNullValue(data.type) : instruction.read(from, data.type);
  for (size_t at = 0; from.kind == Term::Kind::List && at < from.parts.size(); ++at) {
    IntegerType* piece = piece_of(from);
    Value* part = builder.CreateZExt(instruction.read(from.parts[at], piece), data.type);
    value = builder.CreateOr(value, builder.CreateShl(part, at * piece->getBitWidth()));
  }
  if (to.kind != Term::Kind::List) return instruction.write(to, value);
  IntegerType* piece = piece_of(to);
  for (size_t at = 0; at < to.parts.size(); ++at) {
    instruction.write(to.parts[at], builder.CreateTrunc(builder.CreateLShr(value, at * piece->getBitWidth()), piece));
  }
}

class Bits {
 public:
  Bits(Instruction& instruction, const DataType& data)
      : instruction_(instruction), builder_(instruction.builder), data_(data) {}

  Value* compute() {
    const StringRef name = instruction_.name;
    Value* a = x(1);
    if (name == "not") return builder_.CreateNot(a);
    if (name == "cnot") return builder_.CreateIsNull(a);
    if (name == "and") return builder_.CreateAnd(a, x(2));
    if (name == "or") return builder_.CreateOr(a, x(2));
    if (name == "xor") return builder_.CreateXor(a, x(2));
    if (name == "popc") return builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, a);
    if (name == "brev") return builder_.CreateUnaryIntrinsic(Intrinsic::bitreverse, a);
    if (name == "clz") return leading_zeros(a);
    if (name == "shl") return shift(BinaryOperator::Shl, a, instruction_.read_word(2));
    if (name == "shr") return shift_right(a, instruction_.read_word(2));
    if (name == "bfind") return find_highest(a);
    if (name == "bfe") return extract(a);
    if (name == "bfi") {
      Value* field = shift(BinaryOperator::Shl, ones(byte(4)), byte(3));
      return blend(field, shift(BinaryOperator::Shl, a, byte(3)), x(2));
    }
    if (data_.width() != 32) instruction_.refuse();
    if (name == "bmsk") return mask(a, x(2));
    if (name == "lop3") return look_up(a, x(2), x(3), x(4));
    if (name == "dp4a") return dot_product(a, x(2), x(3));
    Value* pair = builder_.CreateOr(wide(a), builder_.CreateShl(wide(x(2)), 32));
    return name == "prmt" ? permute(pair, x(3)) : funnel(pair, x(3));
  }

 private:
  Value* x(size_t position) { return instruction_.read(position, data_.type); }
  Value* byte(size_t position) { return builder_.CreateAnd(instruction_.read_word(position), 0xff); }
  Value* wide(Value* value) { return builder_.CreateZExt(value, builder_.getInt64Ty()); }
  Value* constant(uint64_t value) const { return ConstantInt::get(data_.type, value); }
  Value* at_most(Value* word, unsigned limit) {
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, word, builder_.getInt32(limit));
  }
  Value* leading_zeros(Value* a) { return builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, a, builder_.getFalse()); }
  Value* blend(Value* mask, Value* set, Value* clear) {
    return builder_.CreateOr(builder_.CreateAnd(mask, set), builder_.CreateAnd(builder_.CreateNot(mask), clear));
  }

  // A shift by the width or more moves every bit out.
  Value* shift(BinaryOperator::BinaryOps op, Value* a, Value* by) {
    Value* shifted =
        builder_.CreateBinOp(op, a, builder_.CreateZExtOrTrunc(at_most(by, data_.width() - 1), data_.type));
    if (op == BinaryOperator::AShr) return shifted;
    return builder_.CreateSelect(builder_.CreateICmpULT(by, builder_.getInt32(data_.width())), shifted, constant(0));
  }
  Value* shift_right(Value* a, Value* by) {
    return shift(data_.is_signed ? BinaryOperator::AShr : BinaryOperator::LShr, a, by);
  }
  Value* ones(Value* count) {
    return builder_.CreateNot(shift(BinaryOperator::Shl, Constant::getAllOnesValue(data_.type), count));
  }

  Value* extract(Value* a) {
    Value* length = byte(3);
    Value* shifted = shift_right(a, byte(2));
    if (!data_.is_signed) return builder_.CreateAnd(shifted, ones(length));
    Value* sign = builder_.CreateAnd(shift_right(shifted, builder_.CreateSub(length, builder_.getInt32(1))), 1);
    return builder_.CreateSelect(builder_.CreateIsNull(length), constant(0),
                                 blend(ones(length), shifted, builder_.CreateNeg(sign)));
  }

  Value* mask(Value* first, Value* count) {
    const int mode = instruction_.take_one_of({"clamp", "wrap"});
    if (mode < 0) instruction_.refuse();
    const auto limited = [&](Value* number) { return mode == 0 ? number : builder_.CreateAnd(number, 31); };
    return shift(BinaryOperator::Shl, ones(limited(count)), limited(first));
  }

  Value* find_highest(Value* a) {
    if (data_.is_signed) a = builder_.CreateXor(a, builder_.CreateAShr(a, data_.width() - 1));
    Value* zeros = leading_zeros(a);
    Value* found = instruction_.take("shiftamt") ? zeros : builder_.CreateSub(constant(data_.width() - 1), zeros);
    return builder_.CreateSelect(builder_.CreateIsNull(a), Constant::getAllOnesValue(data_.type), found);
  }

  Value* look_up(Value* a, Value* b, Value* c, Value* table) {
    const auto entry = [&](unsigned row) {
      return builder_.CreateNeg(builder_.CreateAnd(builder_.CreateLShr(table, row), 1));
    };
    const auto by_c = [&](unsigned row) { return blend(c, entry(row + 1), entry(row)); };
    const auto by_b = [&](unsigned row) { return blend(b, by_c(row + 2), by_c(row)); };
    return blend(a, by_b(4), by_b(0));
  }

  Value* dot_product(Value* a, Value* b, Value* total) {
    const bool second_is_signed = instruction_.take_type().is_signed;
    for (unsigned at = 0; at < 32; at += 8) {
      const auto part = [&](Value* word, bool is_signed) {
        return builder_.CreateIntCast(builder_.CreateTrunc(builder_.CreateLShr(word, at), builder_.getInt8Ty()),
                                      data_.type, is_signed);
      };
      total = builder_.CreateAdd(total, builder_.CreateMul(part(a, data_.is_signed), part(b, second_is_signed)));
    }
    return total;
  }

  // The high bit of a selector asks for the byte's sign in all of its bits.
  Value* permute(Value* pair, Value* selectors) {
    Value* result = constant(0);
    for (uint64_t at = 0; at < 4; ++at) {
      Value* selector = builder_.CreateLShr(selectors, 4 * at);
      Value* offset = wide(builder_.CreateShl(builder_.CreateAnd(selector, 7), 3));
      Value* chosen = builder_.CreateTrunc(builder_.CreateLShr(pair, offset), builder_.getInt8Ty());
      chosen = builder_.CreateSelect(builder_.CreateIsNull(builder_.CreateAnd(selector, 8)), chosen,
                                     builder_.CreateAShr(chosen, 7));
      result = builder_.CreateOr(result, builder_.CreateShl(builder_.CreateZExt(chosen, data_.type), 8 * at));
    }
    return result;
  }

  Value* funnel(Value* pair, Value* by) {
    const int direction = instruction_.take_one_of({"l", "r"});
    const int mode = instruction_.take_one_of({"clamp", "wrap"});
    if (direction < 0 || mode < 0) instruction_.refuse();
    by = wide(mode == 0 ? at_most(by, 32) : builder_.CreateAnd(by, 31));
    Value* moved =
        direction == 0 ? builder_.CreateLShr(builder_.CreateShl(pair, by), 32) : builder_.CreateLShr(pair, by);
    return builder_.CreateTrunc(moved, data_.type);
  }

  Instruction& instruction_;
  IRBuilder<>& builder_;
  const DataType& data_;
};

}  // namespace

bool translate_bits(Instruction& instruction) {
  constexpr std::array kNames{"mov", "selp", "not", "cnot",  "and", "or",  "xor",  "popc", "brev", "clz",
                              "shl", "shr",  "shf", "bfind", "bfe", "bfi", "lop3", "dp4a", "prmt", "bmsk"};
  if (!is_contained(kNames, instruction.name)) return false;
  const DataType data = instruction.take_type();
  if (instruction.name == "mov") {
    move(instruction, data);
  } else if (instruction.name == "selp") {
    Value* first = instruction.read(1, data.type);
    Value* second = instruction.read(2, data.type);
    instruction.write(instruction[0], instruction.builder.CreateSelect(instruction.read_predicate(3), first, second));
  } else {
    if (data.is_float()) instruction.refuse();
    instruction.write(instruction[0], Bits(instruction, data).compute());
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
