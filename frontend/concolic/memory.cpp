#include "frontend/concolic/memory.hpp"

#include <llvm/ADT/Hashing.h>
#include <llvm/IR/Instructions.h>

#include <bit>

namespace gpubmc::frontend::concolic {
namespace {

using Cell = Object::Cell;
using Fill = Object::Fill;

// Beyond this a copy or a fill leaves unknown contents.
constexpr uint64_t kMostFollowedBytes = 4096;
constexpr uint64_t kUsualInteger = 4;

int64_t end_of(const Cell& cell) { return cell.offset + cell.size; }

// The first that ends after the offset.
Cell* cell_from(Object& object, int64_t offset) {
  return llvm::partition_point(object.cells, [&](const Cell& cell) { return end_of(cell) <= offset; });
}

void describe(Object& object) {
  if (!object.name.empty()) return;
  object.name = "memory";
  if (object.origin == nullptr) return;
  const llvm::DIVariable* variable = variable_at(*object.origin);
  const bool is_named = variable != nullptr && !variable->getName().empty();
  object.name = (is_named ? variable->getName() : object.origin->getName()).str();
  if (variable != nullptr && object.type == nullptr) object.type = variable->getType();
  if (const auto* local = llvm::dyn_cast<llvm::Instruction>(object.origin))
    object.scope += llvm::hash_value(local->getFunction()->getName());
}

std::string name_of(const Object& object, const std::string& path) {
  if (!object.is_pointee) return object.name + path;
  if (path.empty()) return object.name + "[0]";
  return object.name + (path[0] == '.' ? "->" + path.substr(1) : path);
}

uint64_t usual_value(Input::Kind kind, unsigned width) {
  if (kind == Input::Kind::Integer) return kUsualInteger;
  if (kind != Input::Kind::Float) return 0;
  return width == 32 ? std::bit_cast<uint32_t>(1.0F) : std::bit_cast<uint64_t>(1.0);
}

}  // namespace

Memory::Memory(Terms& terms, Inputs& inputs, const Assignment& assignment, const Start& start,
               const DeviceFacts& device)
    : terms_(terms), inputs_(inputs), assignment_(assignment), start_(start), device_(device), objects_(1) {}

uint64_t Memory::allocate(Object object) {
  if (released_.empty()) {
    objects_.push_back(std::move(object));
    return address_of(objects_.size() - 1, 0);
  }
  const uint64_t address = released_.back();
  released_.pop_back();
  *object_at(address) = std::move(object);
  return address;
}

void Memory::release(uint64_t address) { released_.push_back(address); }

Object* Memory::object_at(uint64_t address) {
  const uint64_t number = object_of(address);
  return number != 0 && number < objects_.size() ? &objects_[number] : nullptr;
}

std::string Memory::name_at(uint64_t address) {
  Object* object = object_at(address);
  if (object == nullptr) return "nullptr";
  describe(*object);
  return object->name + (offset_of(address) != 0 ? "+" + std::to_string(offset_of(address)) : "");
}

Scalar Memory::draw(Input input, uint64_t scope) {
  if (input.usual == 0) input.usual = usual_value(input.kind, input.width);
  if (const auto given = start_.usual.find(input.name); given != start_.usual.end()) {
    input.usual = given->second;
  } else if (const std::optional<uint64_t> fact = device_.by_name(input.name)) {
    input.usual = *fact;
    input.describes_machine = input.is_fact = true;
  } else if (input.describes_machine && input.kind == Input::Kind::Integer && input.width == 64) {
    input.usual = device_.shared_bytes;  // a number of bytes, and most often that one
  }
  const unsigned width = input.width;
  const InputId id = inputs_.intern(std::move(input), scope);
  return terms_.input(id, width, inputs_.value(id, assignment_));
}

Scalar Memory::draw_pointer(Object pointee, bool may_be_null) {
  if (pointee.fill == Fill::Indeterminate) pointee.fill = Fill::Given;
  pointee.space = Object::Space::Buffer;
  const Input is_null{pointee.name, Input::Kind::IsNull, 1, 0, pointee.describes_machine, pointee.fill == Fill::Lost};
  const uint64_t scope = pointee.scope;
  const Scalar address{allocate(std::move(pointee))};
  return may_be_null ? terms_.apply(Op::Select, 64, 64, draw(is_null, scope), {}, address) : address;
}

// Gives the byte at the address a cell, which has at most `size` bytes unless the type says more.
void Memory::fill_in(uint64_t address, unsigned size, Input::Kind kind) {
  Object& object = *object_at(address);
  const int64_t offset = offset_of(address);
  const Cell* next = cell_from(object, offset);
  const int64_t gap_begin = next == object.cells.begin() ? INT64_MIN : end_of(next[-1]);
  const int64_t gap_end = next == object.cells.end() ? INT64_MAX : next->offset;
  Member member{
      .offset = offset, .size = static_cast<unsigned>(std::min(offset + size, gap_end) - offset), .kind = kind};
  Scalar value;
  if (object.fill != Fill::Zeros) {
    describe(object);
    member.path = offset != 0 ? "+" + std::to_string(offset) : "";
    const std::optional<Member> typed = member_at(object.type, offset);
    if (typed && typed->offset >= gap_begin && typed->offset + typed->size <= gap_end) member = *typed;
    const std::string name = name_of(object, member.path);
    const bool is_lost = object.fill == Fill::Lost;
    if (const std::optional<uint64_t> inner = member.offset_in_device_properties) {
      value.bits = device_.property(*inner - (offset - member.offset), member.size);
    } else if (member.kind == Input::Kind::IsNull && member.size == 8) {
      value = draw_pointer({.name = name,
                            .type = member.pointee,
                            .is_pointee = !member.is_reference,
                            .describes_machine = object.describes_machine,
                            .fill = is_lost ? Fill::Lost : Fill::Given,
                            .scope = object.scope},
                           !member.is_reference);
    } else {
      value = draw({name, member.kind, 8 * member.size, 0, object.describes_machine, is_lost}, object.scope);
    }
  }
  Object& same = *object_at(address);
  same.cells.insert(cell_from(same, offset), {member.offset, member.size, value, 0});
}

Scalar Memory::part_of(const Cell& cell, int64_t offset, unsigned size) {
  return size == cell.size ? cell.value : terms_.extract(cell.value, 8 * (offset - cell.offset), 8 * size);
}

Scalar Memory::read(uint64_t address, unsigned size, Input::Kind kind) {
  if (object_at(address) == nullptr || object_of(address + size) != object_of(address)) return {};
  Scalar value;
  for (unsigned done = 0; done < size;) {
    Object& object = *object_at(address);
    const int64_t offset = offset_of(address) + done;
    const Cell* cell = cell_from(object, offset);
    if (cell == object.cells.end() || cell->offset > offset) {
      if (object.fill == Fill::Zeros && object.cells.empty()) return {};
      fill_in(address + done, size - done, kind);
      continue;
    }
    const auto taken = static_cast<unsigned>(std::min<int64_t>(size - done, end_of(*cell) - offset));
    value = terms_.join(value, 8 * done, part_of(*cell, offset, taken), 8 * taken);
    done += taken;
  }
  return value;
}

void Memory::erase(Object& object, int64_t offset, uint64_t size) {
  const int64_t end = offset + static_cast<int64_t>(std::min(size, kFarOffset));
  Cell* first = cell_from(object, offset);
  Cell* last = std::partition_point(first, object.cells.end(), [&](const Cell& cell) { return cell.offset < end; });
  if (first == last) return;
  llvm::SmallVector<Cell, 2> kept;
  const auto keep = [&](const Cell& cell, int64_t from, int64_t to) {
    const auto bytes = static_cast<unsigned>(to - from);
    if (from < to) kept.push_back({from, bytes, part_of(cell, from, bytes), cell.written_at});
  };
  keep(*first, first->offset, offset);
  keep(last[-1], end, end_of(last[-1]));
  object.cells.insert(object.cells.erase(first, last), kept.begin(), kept.end());
}

void Memory::write(uint64_t address, unsigned size, Scalar value) {
  Object* object = object_at(address);
  if (object == nullptr) return;
  const Cell cell{offset_of(address), size, value, clock_};
  Cell* old = cell_from(*object, cell.offset);
  if (old != object->cells.end() && old->offset == cell.offset && old->size == size) {
    *old = cell;
    return;
  }
  erase(*object, cell.offset, size);
  object->cells.insert(cell_from(*object, cell.offset), cell);
}

void Memory::copy(uint64_t to, uint64_t from, uint64_t size) {
  if (object_at(to) == nullptr || object_at(from) == nullptr || to == from) return;
  if (size > kMostFollowedBytes) return forget(to, Fill::Lost);
  const int64_t begin = offset_of(from);
  const int64_t end = begin + static_cast<int64_t>(size);
  if (Object& source = *object_at(from); source.fill != Fill::Indeterminate) {
    describe(source);
    const Object description{.name = source.name, .type = source.type, .fill = source.fill, .scope = source.scope};
    for (int64_t at = begin; at < end;) {
      const std::optional<Member> member = member_at(description.type, at);
      const int64_t next = member ? member->offset + member->size : at + 1;
      if (member || description.fill == Fill::Zeros) read(from + (at - begin), std::min(next, end) - at);
      at = next;
    }
    // What has no type cannot be told apart yet, so the copy goes by the same names.
    Object& target = *object_at(to);
    if (description.type == nullptr && target.fill == Fill::Indeterminate && begin == 0 && offset_of(to) == 0) {
      describe(target);
      target.name = description.name;
      target.fill = description.fill;
      target.scope = description.scope;
    }
  }
  llvm::SmallVector<Cell> cells;
  for (const Cell& cell : object_at(from)->cells) {
    const int64_t first = std::max(cell.offset, begin);
    const int64_t bytes = std::min(end_of(cell), end) - first;
    if (bytes > 0) cells.push_back({first - begin, static_cast<unsigned>(bytes), part_of(cell, first, bytes)});
  }
  Object& target = *object_at(to);
  if (target.fill == Fill::Zeros && object_at(from)->fill != Fill::Zeros) target.fill = Fill::Lost;
  erase(target, offset_of(to), size);
  for (const Cell& cell : cells) write(to + cell.offset, cell.size, cell.value);
}

void Memory::set(uint64_t to, uint8_t byte, uint64_t size) {
  const Object* object = object_at(to);
  if (object == nullptr) return;
  if (byte == 0 && offset_of(to) == 0 && object->size && size >= *object->size) return forget(to, Fill::Zeros);
  if (size > kMostFollowedBytes) return forget(to, Fill::Lost);
  for (uint64_t at = 0; at < size; at += 8) {
    const unsigned bytes = std::min<uint64_t>(8, size - at);
    write(to + at, bytes, {byte * (UINT64_MAX / 0xff) & mask_of(8 * bytes)});
  }
}

void Memory::forget(uint64_t address, Fill fill) {
  Object* object = object_at(address);
  if (object == nullptr) return;
  object->cells.clear();
  object->fill = fill;
  ++object->scope;
}

void Memory::lose_writes_since(uint64_t time) {
  const auto is_recent = [&](const Cell& cell) { return cell.written_at >= time; };
  for (Object& object : objects_) {
    if (llvm::none_of(object.cells, is_recent)) continue;
    llvm::erase_if(object.cells, is_recent);
    object.fill = Fill::Lost;
    ++object.scope;
  }
}

}  // namespace gpubmc::frontend::concolic
