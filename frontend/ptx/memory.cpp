// PTX's accesses, fences and conversions of addresses.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

constexpr int kPlain = -1;

int take_scope(Instruction& instruction) {
  const int at = instruction.take_one_of({"cta", "gpu", "sys"});
  return at < 0 ? -1 : std::array{__GPUBMC_BLOCK, __GPUBMC_DEVICE, __GPUBMC_SYSTEM}[at];
}

int take_order(Instruction& instruction, int fallback) {
  const int at = instruction.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  return at < 0 ? fallback : std::array{__ATOMIC_RELAXED, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE, __ATOMIC_ACQ_REL}[at];
}

// Whether it is shared memory. The addresses of every other space are generic ones here.
bool take_space(Instruction& instruction) {
  return instruction.take_one_of({"global", "local", "const", "shared", "shared::cta"}) >= 3;
}

void ignore_cache_hints(Instruction& instruction) {
  instruction.ignore({"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  instruction.ignore_starting("L1::");
  instruction.ignore_starting("L2::");
}

// Programs also hand generic addresses to instructions on shared memory, whose low bits happen to serve.
Value* as_pointer(Instruction& instruction, Value* address, bool is_shared) {
  IRBuilder<>& builder = instruction.builder;
  if (address->getType()->isPointerTy() || !is_shared) return reinterpret(builder, address, builder.getPtrTy());
  Value* bits = reinterpret(builder, address, builder.getInt64Ty());
  Value* low = builder.CreateAnd(bits, UINT32_MAX);
  const auto in_window = [&](Value* at) {
    return call_marker(builder, Marker::SharedPointer, builder.getPtrTy(), {at});
  };
  if (address->getType()->getPrimitiveSizeInBits() <= 32) return in_window(low);
  Value* is_generic = builder.CreateICmpNE(bits, low);
  return builder.CreateSelect(is_generic, builder.CreateIntToPtr(bits, builder.getPtrTy()),
                              in_window(builder.CreateSelect(is_generic, builder.getInt64(0), low)));
}

// The elements of one access, which is a vector's or a single value's.
class Access {
 public:
  Access(Instruction& instruction, size_t address_at) : instruction_(instruction), builder_(instruction.builder) {
    ignore_cache_hints(instruction);
    const bool is_shared = take_space(instruction);
    lanes = 1U << (instruction.take_one_of({"v2", "v4", "v8"}) + 1);
    data = instruction.take_type();
    const Term& address = instruction[address_at];
    if (address.kind != Term::Kind::Address || data.width() < 8) instruction.refuse();
    const Term offset{.kind = Term::Kind::Sum, .parts = {address.parts.begin() + 1, address.parts.end()}};
    Value* base = as_pointer(instruction, instruction.read_as_it_is(address.parts[0]), is_shared);
    pointer_ = builder_.CreatePtrAdd(base, instruction.read(offset, builder_.getInt64Ty()));
  }

  unsigned lanes = 1;
  DataType data;

  Value* pointer(unsigned lane) const { return byte_offset(builder_, pointer_, uint64_t{lane} * data.width() / 8); }
  Align alignment(unsigned lane) const { return Align((lane == 0 ? lanes : 1) * data.width() / 8); }

  const Term& element(size_t operand, unsigned lane) const {
    const Term& term = instruction_[operand];
    if (term.kind != Term::Kind::List && lanes == 1) return term;
    if (term.kind != Term::Kind::List || term.parts.size() != lanes) instruction_.refuse();
    return term.parts[lane];
  }

 private:
  Instruction& instruction_;
  IRBuilder<>& builder_;
  Value* pointer_ = nullptr;
};

void load_or_store(Instruction& instruction, bool stores) {
  IRBuilder<>& builder = instruction.builder;
  instruction.require_count(2, 3);  // the third is a cache policy
  instruction.take("mmio");
  int order = instruction.take("weak") ? kPlain : take_order(instruction, kPlain);
  const int scope = order == kPlain ? __GPUBMC_SYSTEM : take_scope(instruction);
  if (order == kPlain && instruction.take("volatile")) order = __ATOMIC_RELAXED;
  if (scope < 0 || order == __ATOMIC_ACQ_REL || order == (stores ? __ATOMIC_ACQUIRE : __ATOMIC_RELEASE)) {
    instruction.refuse();
  }
  const Access access(instruction, stores ? 0 : 1);
  Type* type = builder.getIntNTy(access.data.width());
  for (unsigned lane = 0; lane < access.lanes; ++lane) {
    const Term& element = access.element(stores ? 1 : 0, lane);
    Value* pointer = access.pointer(lane);
    if (!stores) {
      Value* value =
          order == kPlain
              ? load_from(builder, type, pointer, access.alignment(lane))
              : static_cast<Value*>(call_marker(builder, Marker::Load, type,
                                                {pointer, instruction.number(order), instruction.number(scope)}));
      instruction.write(element, value, access.data.is_signed);
      continue;
    }
    if (element.name == "_") continue;
    Value* value = instruction.read(element, type);
    if (order == kPlain) {
      store_to(builder, value, pointer, access.alignment(lane));
    } else {
      call_marker(builder, Marker::Store, builder.getVoidTy(),
                  {pointer, value, instruction.number(order), instruction.number(scope)});
    }
  }
}

int take_update(Instruction& instruction, const DataType& data) {
  const bool has_sign = data.is_signed || data.is_float();
  const int at = instruction.take_one_of({"exch", "add", "and", "or", "xor", "inc", "dec", "min", "max"});
  if (at < 0) instruction.refuse();
  return std::array{__GPUBMC_EXCHANGE,
                    __GPUBMC_ADD,
                    __GPUBMC_AND,
                    __GPUBMC_OR,
                    __GPUBMC_XOR,
                    __GPUBMC_INC,
                    __GPUBMC_DEC,
                    has_sign ? __GPUBMC_MIN : __GPUBMC_UNSIGNED_MIN,
                    has_sign ? __GPUBMC_MAX : __GPUBMC_UNSIGNED_MAX}[at];
}

// `atom` has a result and `red` has none. Each number of a vector or a pair is updated by itself.
void read_modify_write(Instruction& instruction, bool has_result) {
  IRBuilder<>& builder = instruction.builder;
  instruction.take("noftz");
  Value* order = instruction.number(take_order(instruction, __ATOMIC_RELAXED));
  const int named_scope = take_scope(instruction);
  Value* scope = instruction.number(named_scope < 0 ? __GPUBMC_DEVICE : named_scope);
  const Access access(instruction, has_result ? 1 : 0);
  Type* type = access.data.type;
  if (has_result && access.lanes == 1 && instruction.take("cas")) {
    Value* outcome = call_marker(builder, Marker::CompareExchange, StructType::get(type, builder.getInt1Ty()),
                                 {access.pointer(0), instruction.read(2, type), instruction.read(3, type),
                                  builder.getFalse(), order, order, scope});
    return instruction.write(instruction[0], builder.CreateExtractValue(outcome, 0));
  }
  Value* kind = instruction.number(take_update(instruction, access.data));
  const auto update = [&](Value* pointer, Value* operand) -> Value* {
    return call_marker(builder, has_result ? Marker::Update : Marker::Reduce, operand->getType(),
                       {pointer, operand, kind, order, scope});
  };
  SmallVector<Value*> values;
  for (unsigned lane = 0; lane < access.lanes; ++lane) {
    Value* value = instruction.read(access.element(has_result ? 2 : 1, lane), type);
    if (!type->isVectorTy()) value = update(access.pointer(lane), value);
    for (uint64_t half = 0; type->isVectorTy() && half < 2; ++half) {
      Value* pointer = byte_offset(builder, access.pointer(lane), 2 * half);
      value = builder.CreateInsertElement(value, update(pointer, builder.CreateExtractElement(value, half)), half);
    }
    values.push_back(value);
  }
  for (unsigned lane = 0; has_result && lane < access.lanes; ++lane) {
    instruction.write(access.element(0, lane), values[lane]);
  }
}

void fence(Instruction& instruction) {
  const bool is_membar = instruction.name == "membar";
  const int order = is_membar || instruction.take("sc") ? __ATOMIC_SEQ_CST : take_order(instruction, __ATOMIC_ACQ_REL);
  const int scope = is_membar && instruction.take("gl") ? __GPUBMC_DEVICE : take_scope(instruction);
  if (scope < 0 || order == __ATOMIC_RELAXED) instruction.refuse();
  call_marker(instruction.builder, Marker::Fence, instruction.builder.getVoidTy(),
              {instruction.number(order), instruction.number(scope), instruction.number(__GPUBMC_ALL_SPACES)});
}

void convert_address(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const bool from_generic = instruction.take("to");
  const bool is_shared = take_space(instruction);
  instruction.take_type();
  Value* value = as_pointer(instruction, instruction.read_as_it_is(instruction[1]), is_shared && !from_generic);
  if (is_shared && from_generic) value = call_marker(builder, Marker::SharedAddress, builder.getInt64Ty(), {value});
  instruction.write(instruction[0], value);
}

}  // namespace

bool translate_memory(Instruction& instruction) {
  const StringRef name = instruction.name;
  if (name == "ld" || name == "ldu" || name == "st") {
    load_or_store(instruction, name == "st");
  } else if (name == "atom" || name == "red") {
    read_modify_write(instruction, name == "atom");
  } else if (name == "fence" || name == "membar") {
    fence(instruction);
  } else if (name == "cvta") {
    convert_address(instruction);
  } else if (name == "prefetch" || name == "prefetchu") {
    take_space(instruction);
    ignore_cache_hints(instruction);
    instruction.ignore({"L1", "L2"});
  } else if (name == "createpolicy") {
    // A policy is only a hint to the cache, so its value does not matter.
    instruction.ignore_starting("");
    instruction.write(instruction[0], instruction.builder.getInt64(0));
  } else {
    return false;
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
