// PTX's accesses, fences and conversions of addresses. Plain accesses become LLVM's loads and stores; atomic ones and
// fences become markers, which carry the order and scope that the decoder found.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

using ptx_opcode::Family;
using ptx_opcode::StateSpace;

// Only shared memory has addresses of its own. Those of every other state space are generic ones here.
bool is_shared(StateSpace space) { return space == StateSpace::Shared || space == StateSpace::SharedCluster; }

// Refuses an atomic order that has no scope, or one that is not modelled.
ptx_opcode::Ordering take_ordering(Instruction& instruction) {
  const ptx_opcode::Ordering ordering = instruction.opcode.take_ordering();
  if (is_atomic(ordering.order) && !ordering.scope) instruction.refuse();
  return ordering;
}

// The elements of one access, which is a vector's or a single value's.
class Access {
 public:
  // `demands` are those of the instruction with a generic address.
  Access(Instruction& instruction, size_t address_at, unsigned demands)
      : instruction_(instruction), builder_(instruction.builder) {
    if (instruction.take("nc")) demands = __GPUBMC_IN_GLOBAL | __GPUBMC_NON_COHERENT;
    instruction.opcode.drop_cache_hints();
    const StateSpace space = instruction.opcode.take_space();
    if (space == StateSpace::Shared) demands = __GPUBMC_IN_SHARED | __GPUBMC_IN_OWN_BLOCK;
    if (space == StateSpace::SharedCluster) demands = __GPUBMC_IN_SHARED;
    if (space == StateSpace::Local) demands = __GPUBMC_IN_LOCAL;
    if (space == StateSpace::Constant) demands = __GPUBMC_IN_CONSTANT;
    if (space == StateSpace::Global) demands &= __GPUBMC_IN_GLOBAL | __GPUBMC_NON_COHERENT;
    lanes = 1U << (instruction.take_one_of({"v2", "v4", "v8"}) + 1);
    data = instruction.take_type();
    if (data.width() < 8) instruction.refuse();
    pointer_ = qualified(instruction, address_operand(instruction, address_at, is_shared(space)), demands,
                         lanes * data.width() / 8);
  }

  unsigned lanes = 1;
  DataType data;

  Value* pointer(unsigned lane) const { return byte_offset(builder_, pointer_, uint64_t{lane} * data.width() / 8); }
  Align alignment() const { return Align(data.width() / 8); }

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
  if (instruction.opcode.has("volatile")) instruction.take("weak");  // the stronger of the two counts
  // In a file it is what a compiler makes of C++'s `volatile`, and means what --volatile says.
  const bool is_volatile = instruction.is_in_file() && instruction.take("volatile");
  const auto [order, scope] = take_ordering(instruction);
  const Access access(instruction, stores ? 0 : 1, __GPUBMC_IN_ANY);
  Type* type = builder.getIntNTy(access.data.width());
  for (unsigned lane = 0; lane < access.lanes; ++lane) {
    const Term& element = access.element(stores ? 1 : 0, lane);
    Value* pointer = access.pointer(lane);
    if (!stores) {
      Value* value =
          order == Order::Plain
              ? builder.CreateAlignedLoad(type, pointer, access.alignment(), is_volatile)
              : static_cast<Value*>(call_marker(builder, Marker::Load, type,
                                                {pointer, instruction.number(order), instruction.number(*scope)}));
      instruction.write(element, value, access.data.is_signed);
      continue;
    }
    if (element.name == "_") continue;
    Value* value = instruction.read(element, type);
    if (order == Order::Plain) {
      builder.CreateAlignedStore(value, pointer, access.alignment(), is_volatile);
    } else {
      call_marker(builder, Marker::Store, builder.getVoidTy(),
                  {pointer, value, instruction.number(order), instruction.number(*scope)});
    }
  }
}

// `atom` has a result and `red` has none. PTX makes each number of a vector or a pair atomic by itself, so each is
// an update of its own.
void read_modify_write(Instruction& instruction, bool has_result) {
  IRBuilder<>& builder = instruction.builder;
  instruction.take("noftz");
  const ptx_opcode::Ordering ordering = take_ordering(instruction);
  Value* order = instruction.number(ordering.order);
  Value* scope = instruction.number(*ordering.scope);
  const Access access(instruction, has_result ? 1 : 0, __GPUBMC_IN_GLOBAL | __GPUBMC_IN_SHARED);
  Type* type = access.data.type;
  if (access.lanes == 1 && instruction.opcode.take_compare_exchange()) {
    Value* outcome = call_marker(builder, Marker::CompareExchange, StructType::get(type, builder.getInt1Ty()),
                                 {access.pointer(0), instruction.read(2, type), instruction.read(3, type),
                                  builder.getFalse(), order, order, scope});
    return instruction.write(instruction[0], builder.CreateExtractValue(outcome, 0));
  }
  const std::optional<Update> operation = instruction.opcode.take_update(access.data.decoded);
  if (!operation) instruction.refuse();
  Value* kind = instruction.number(*operation);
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
  const auto [order, scope] = take_ordering(instruction);
  call_marker(instruction.builder, Marker::Fence, instruction.builder.getVoidTy(),
              {instruction.number(order), instruction.number(*scope), instruction.number(__GPUBMC_ALL_SPACES)});
}

// A fence for one block's shared memory is taken to cover the cluster's.
void proxy_fence(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  if (instruction.take("tensormap::generic")) {
    take_ordering(instruction);
    call_marker(builder, Marker::Assumes, "the fences of a tensor map in global memory are not checked");
    return;
  }
  const StateSpace space = instruction.opcode.take_space();
  if (!instruction.take("async") || space == StateSpace::Local || space == StateSpace::Constant) instruction.refuse();
  const unsigned spaces = space == StateSpace::Generic ? __GPUBMC_ALL_SPACES
                          : is_shared(space)           ? __GPUBMC_LOCAL_SPACE
                                                       : __GPUBMC_GLOBAL_SPACE;
  call_marker(builder, Marker::ProxyFence, builder.getVoidTy(), {instruction.number(spaces)});
}

void convert_address(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const bool from_generic = instruction.take("to");
  const bool in_window = is_shared(instruction.opcode.take_space());
  instruction.take_one_of({"param", "param::entry"});
  instruction.take_type();
  Value* value = instruction.read_as_it_is(instruction[1]);
  value = in_window && !from_generic ? shared_pointer(instruction, value, __GPUBMC_CONVERTED)
                                     : reinterpret(builder, value, builder.getPtrTy());
  if (in_window && from_generic) value = call_marker(builder, Marker::SharedAddress, builder.getInt64Ty(), {value});
  instruction.write(instruction[0], value);
}

}  // namespace

// An instruction on shared memory takes a 32-bit offset into it. Programs also pass it a generic 64-bit address, which
// works on a GPU because its low bits are that offset; so an address with high bits set is taken as generic.
Value* shared_pointer(Instruction& instruction, Value* address, unsigned use) {
  IRBuilder<>& builder = instruction.builder;
  if (address->getType()->isPointerTy()) return reinterpret(builder, address, builder.getPtrTy());
  Value* bits = reinterpret(builder, address, builder.getInt64Ty());
  Value* low = builder.CreateAnd(bits, UINT32_MAX);
  const auto in_window = [&](Value* at) {
    return call_marker(builder, Marker::SharedPointer, builder.getPtrTy(), {at, instruction.number(use)});
  };
  // In a file, ptx_file/pointers.cpp sees which kind it is.
  if (address->getType()->getPrimitiveSizeInBits() <= 32 || instruction.is_in_file()) return in_window(low);
  Value* is_generic = builder.CreateICmpNE(bits, low);
  return builder.CreateSelect(is_generic, builder.CreateIntToPtr(bits, builder.getPtrTy()),
                              in_window(builder.CreateSelect(is_generic, builder.getInt64(0), low)));
}

Value* address_operand(Instruction& instruction, size_t position, bool is_shared) {
  const Term& address = instruction[position];
  if (address.kind != Term::Kind::Address) instruction.refuse();
  const Term offset{.kind = Term::Kind::Sum, .parts = {address.parts.begin() + 1, address.parts.end()}};
  IRBuilder<>& builder = instruction.builder;
  Value* base = instruction.find_symbol(address.parts[0].name);
  if (base == nullptr) base = instruction.read_as_it_is(address.parts[0]);
  base =
      is_shared ? shared_pointer(instruction, base, __GPUBMC_ACCESSED) : reinterpret(builder, base, builder.getPtrTy());
  return builder.CreatePtrAdd(base, instruction.read(offset, builder.getInt64Ty()));
}

Value* qualified(Instruction& instruction, Value* pointer, unsigned demands, unsigned alignment) {
  return call_marker(instruction.builder, Marker::Qualified, instruction.builder.getPtrTy(),
                     {pointer, instruction.number(demands), instruction.number(alignment)});
}

bool translate_memory(Instruction& instruction) {
  const StringRef name = instruction.name;
  const Family family = instruction.opcode.family();
  if (family == Family::Load || family == Family::Store) {
    load_or_store(instruction, family == Family::Store);
  } else if (family == Family::Atomic || family == Family::Reduction) {
    read_modify_write(instruction, family == Family::Atomic);
  } else if (family == Family::Fence) {
    instruction.take("proxy") ? proxy_fence(instruction) : fence(instruction);
  } else if (name == "cvta") {
    convert_address(instruction);
  } else if (name == "prefetch" || name == "prefetchu") {
    instruction.opcode.take_space();
    instruction.opcode.drop_cache_hints();
    instruction.ignore({"L1", "L2", "tensormap", "param"});
  } else if (name == "createpolicy") {
    // A policy is only a hint to the cache, so its value does not matter.
    instruction.opcode.drop_starting("");
    instruction.write(instruction[0], instruction.builder.getInt64(0));
  } else {
    return false;
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
