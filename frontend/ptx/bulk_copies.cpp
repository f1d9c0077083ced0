// PTX's bulk copies and reductions, of a range or of a tensor's box, and its asynchronous stores to another block.
// runtime/bulk_copies.h and runtime/tensor_copies.h issue their agents.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

constexpr std::string_view kSignals = "mbarrier::complete_tx::bytes";
constexpr int kMostDimensions = 5;

enum class Space : uint8_t { Global, Block, Cluster };

// The first that remains: the destination's comes before the source's.
Space take_next_space(Instruction& instruction) {
  for (const std::string& qualifier : instruction.opcode.remaining()) {
    if (!is_contained({"global", "shared", "shared::cta", "shared::cluster"}, StringRef(qualifier))) continue;
    instruction.take(qualifier);
    if (qualifier == "global") return Space::Global;
    return qualifier == "shared::cluster" ? Space::Cluster : Space::Block;
  }
  instruction.refuse();
}

// An instruction that only copies exchanges.
struct Reduction {
  Update update = Update::Exchange;
  unsigned type = __GPUBMC_INT32;
};

Update take_operation(Instruction& instruction, const std::optional<ptx_opcode::Type>& type) {
  const std::optional<Update> update = instruction.opcode.take_update(type);
  if (!update || update == Update::Exchange) instruction.refuse();
  return *update;
}

Reduction take_reduction(Instruction& instruction) {
  instruction.take("noftz");
  const ptx_opcode::Type type = instruction.take_type().decoded;
  const Update update = take_operation(instruction, type);
  if (type.lanes != 1 || type.width > 64 || type.width < (type.is_float() ? 16 : 32)) instruction.refuse();
  if (!type.is_float()) return {update, type.width == 32 ? __GPUBMC_INT32 : __GPUBMC_INT64};
  if (type.kind == ptx_opcode::Type::Kind::BrainFloat) return {update, __GPUBMC_BRAIN_FLOAT};
  if (type.width == 16) return {update, __GPUBMC_HALF};
  return {update, type.width == 32 ? __GPUBMC_FLOAT : __GPUBMC_DOUBLE};
}

// The directions and the operands that all copies have.
class Copy {
 public:
  // `barrier_at` is where the barrier is among the operands, if there is one. A mask and a cache policy follow it.
  Copy(Instruction& instruction, size_t barrier_at)
      : to(take_next_space(instruction)), from(take_next_space(instruction)) {
    const bool is_store = to == Space::Global;
    const bool is_allowed = from == Space::Global ? !is_store : from == Space::Block && to != Space::Block;
    if (!is_allowed || !instruction.take(is_store ? "bulk_group" : kSignals)) instruction.refuse();
    const bool multicasts = from == Space::Global && to == Space::Cluster && instruction.take("multicast::cluster");
    const size_t count = barrier_at + (is_store ? 0 : 1) + (multicasts ? 1 : 0);
    instruction.require_count(count, count + (instruction.take("L2::cache_hint") ? 1 : 0));
    if (is_store) return;
    IRBuilder<>& builder = instruction.builder;
    Value* mask = multicasts ? instruction.read(barrier_at + 1, builder.getInt16Ty()) : builder.getInt16(0);
    target = {address_operand(instruction, 0, true), address_operand(instruction, barrier_at, true),
              builder.getInt1(to == Space::Block), builder.getInt1(multicasts),
              builder.CreateZExt(mask, builder.getInt32Ty())};
  }

  Space to;
  Space from;
  SmallVector<Value*> target;  // of a copy to shared memory, the first arguments of its function
};

void copy_range(Instruction& instruction, bool reduces) {
  const Copy copy(instruction, 3);
  if (reduces && copy.from == Space::Global) instruction.refuse();
  const Reduction reduction = reduces ? take_reduction(instruction) : Reduction{};
  SmallVector<Value*> arguments = copy.target;
  if (copy.to == Space::Global) arguments.push_back(address_operand(instruction, 0, false));
  arguments.append({address_operand(instruction, 1, copy.from != Space::Global), instruction.read_word(2)});
  if (copy.from != Space::Global)
    arguments.append({instruction.number(reduction.update), instruction.number(reduction.type)});
  const char* function = copy.to == Space::Global     ? "bulk_store"
                         : copy.from == Space::Global ? "bulk_load"
                                                      : "bulk_send";
  instruction.call_runtime(function, instruction.builder.getVoidTy(), arguments);
}

// The map, the number of dimensions, and a coordinate for each that there can be.
void append_box(Instruction& instruction, const Term& box, SmallVectorImpl<Value*>& arguments) {
  IRBuilder<>& builder = instruction.builder;
  const int dimensions = instruction.take_one_of({"1d", "2d", "3d", "4d", "5d"}) + 1;
  if (box.kind != Term::Kind::Box || std::cmp_not_equal(box.parts[1].parts.size(), dimensions)) instruction.refuse();
  const std::vector<Term>& map = box.parts[0].parts;
  const Term offset{.kind = Term::Kind::Sum, .parts = {map.begin() + 1, map.end()}};
  arguments.push_back(builder.CreatePtrAdd(instruction.read(map[0], builder.getPtrTy()),
                                           instruction.read(offset, builder.getInt64Ty())));
  arguments.push_back(instruction.number(dimensions));
  for (int at = 0; at < kMostDimensions; ++at)
    arguments.push_back(at < dimensions ? instruction.read(box.parts[1].parts[at], builder.getInt32Ty())
                                        : instruction.number(0));
}

void copy_box(Instruction& instruction, bool reduces) {
  if (instruction.is_in_file()) instruction.refuse("a copy by a tensor map, which only host code can make,");
  instruction.ignore({"tile", "cta_group::1"});
  if (any_of(instruction.opcode.remaining(), [](StringRef qualifier) { return qualifier.starts_with("im2col"); }))
    instruction.refuse();
  const Copy copy(instruction, 2);
  const bool is_store = copy.to == Space::Global;
  if (!is_store && (reduces || copy.from != Space::Global)) instruction.refuse();
  SmallVector<Value*> arguments = copy.target;
  if (is_store) {
    arguments = {address_operand(instruction, 1, true),
                 instruction.number(reduces ? take_operation(instruction, std::nullopt) : Update::Exchange)};
  }
  append_box(instruction, instruction[is_store ? 0 : 1], arguments);
  instruction.call_runtime(is_store ? "tensor_store" : "tensor_load", instruction.builder.getVoidTy(), arguments);
}

void translate_bulk(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  Value* queue = instruction.number(__GPUBMC_BULK);
  if (instruction.take("commit_group")) {
    instruction.require_count(0, 0);
    call_marker(builder, Marker::Commit, builder.getVoidTy(), {queue});
  } else if (instruction.take("wait_group")) {
    instruction.require_count(1, 1);
    Value* awaited = instruction.number(instruction.take("read") ? __GPUBMC_GROUP_READS : __GPUBMC_GROUPS);
    call_marker(builder, Marker::Await, builder.getVoidTy(), {queue, awaited, instruction.read_word(0)});
  } else if (instruction.take("prefetch")) {
    instruction.opcode.drop_starting("");  // it only fills the cache
  } else {
    const bool reduces = instruction.take("reduce");
    instruction.take("tensor") ? copy_box(instruction, reduces) : copy_range(instruction, reduces);
  }
}

// `st.async` and `red.async`, in the forms that signal a barrier.
void store_remotely(Instruction& instruction, bool reduces) {
  IRBuilder<>& builder = instruction.builder;
  if (!instruction.take(kSignals)) instruction.refuse();
  if (!instruction.take(reduces ? "relaxed" : "weak") && reduces) instruction.refuse();
  instruction.take("cluster");
  const bool is_shared = instruction.take("shared::cluster");
  instruction.require_count(3, 3);
  SmallVector<Value*> arguments{address_operand(instruction, 0, is_shared), address_operand(instruction, 2, is_shared)};
  if (reduces) {
    const Reduction reduction = take_reduction(instruction);
    if (reduction.type != __GPUBMC_INT32 && reduction.type != __GPUBMC_INT64) instruction.refuse();
    arguments.append({instruction.read(1, builder.getInt64Ty()), instruction.number(reduction.update),
                      instruction.number(reduction.type)});
    instruction.call_runtime("reduce_remotely", builder.getVoidTy(), arguments);
    return;
  }
  const size_t lanes = size_t{1} << (instruction.take_one_of({"v2", "v4"}) + 1);
  const unsigned width = instruction.take_type().width();
  const Term& value = instruction[1];
  const ArrayRef<Term> elements = value.kind == Term::Kind::List ? ArrayRef(value.parts) : ArrayRef(value);
  if ((width != 32 && width != 64) || elements.size() != lanes || lanes * width > 128) instruction.refuse();
  arguments.append({instruction.number(width / 8), instruction.number(lanes)});
  for (size_t lane = 0; lane < 4; ++lane) {
    Value* bits = lane < lanes ? instruction.read(elements[lane], builder.getIntNTy(width)) : builder.getInt64(0);
    arguments.push_back(builder.CreateZExt(bits, builder.getInt64Ty()));
  }
  instruction.call_runtime("store_remotely", builder.getVoidTy(), arguments);
}

}  // namespace

bool translate_bulk_copies(Instruction& instruction) {
  const StringRef name = instruction.name;
  if (name == "cp" && instruction.opcode.has("async") && instruction.take("bulk")) {
    instruction.take("async");
    translate_bulk(instruction);
  } else if ((name == "st" || name == "red") && instruction.take("async")) {
    store_remotely(instruction, name == "red");
  } else {
    return false;
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
