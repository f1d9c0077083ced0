// The reduction `affine` groups accesses whose offsets differ by a known amount, so that their overlap needs no solver.
// It applies to four shapes of offset, each under its own condition:
//   - `base + c`, if |c| is too small for the difference of two constants to wrap;
//   - a field of the element `extend(base + k)`, or of an element chosen by a counter, if the field lies within the
//   element;
//   - `row * width + column`, under the conditions in delinearise.hpp;
//   - a row that a permutation chooses, under those in permuted_rows.hpp.
#include "encoder/program/address_classes.hpp"

#include <algorithm>

#include "encoder/program/delinearise.hpp"
#include "encoder/program/permuted_rows.hpp"

namespace gpubmc::encoder {
namespace {

constexpr int64_t kMaxAccessSize = 8;
constexpr int64_t kMaxPosition = int64_t{1} << 62;  // nothing wraps round below it
constexpr uint64_t kMaxStride = uint64_t{1} << 24;

struct Shape {
  Term base;
  Op extension = Op::Move;
  uint64_t stride = 0;
  std::pair<uint64_t, int64_t> skew;  // of tickets: what is added to them before and after extension
  auto operator<=>(const Shape&) const = default;
};

using Tickets = std::unordered_map<TermId, std::pair<Term, int64_t>>;  // to the counter's first, and their own number

Tickets tickets_of(const Program& program) {
  Tickets tickets;
  for (const Counter& counter : program.derived.counters) {
    for (int64_t number = 0; const NodeId update : counter.updates) {
      const Term ticket = program[update].loaded;
      if (!ticket.is_constant()) tickets[ticket.node] = {program[counter.updates[0]].loaded.base(), number++};
    }
  }
  return tickets;
}

// An offset is `base + position`, or a field of the element `extend(base + k)` of an array. There the sum may wrap, so
// the distance between two elements is not known; but if k differs, so do they.
//
// Likewise if the elements are chosen by the tickets of one counter.
std::pair<Shape, int64_t> shape_of(const Terms& terms, const Extent& extent, bool is_affine, const Tickets& tickets) {
  const Term offset = extent.offset;
  const auto addend = static_cast<int64_t>(offset.addend);
  if (offset.is_constant()) return {{}, addend};
  if (!is_affine || addend <= -kMaxPosition || addend >= kMaxPosition) return {{offset, Op::Add}, 0};
  Term element = offset.base();
  uint64_t stride = 1;
  if (const TermNode& node = terms[element]; node.is(Op::Mul) && node.arguments[1].is_constant()) {
    element = node.arguments[0];
    stride = node.arguments[1].addend;
  }
  const TermNode& node = terms[element];
  const Term narrow = node.arguments[0];
  const bool is_extended = node.is(Op::ZExt) || node.is(Op::SExt);
  if (element.addend != 0 || !is_extended || narrow.width > 32 || stride > kMaxStride) return {{offset.base()}, addend};
  const auto length = static_cast<int64_t>(stride);
  const int64_t field = (addend % length + length) % length;
  if (const auto ticket = tickets.find(narrow.node); ticket != tickets.end() && field + extent.size <= length) {
    const auto [counter, number] = ticket->second;
    return {{counter, node.op, stride, {narrow.addend + 1, addend - field}}, number * length + field};
  }
  if (addend == field && field + extent.size <= length)
    return {{narrow.base(), node.op, stride}, static_cast<int64_t>(narrow.addend) * length + field};
  return {{offset.base()}, addend};
}

}  // namespace

AddressClasses::AddressClasses(const Program& program, const Options& options) : class_of_(program.nodes.size()) {
  struct Entry {
    ObjectId object;
    Shape shape;
    int64_t position;
    uint8_t size;
    Term offset;
    NodeId access;
    auto operator<=>(const Entry&) const = default;
  };
  const Tickets tickets = tickets_of(program);
  const bool is_affine = options.uses(Reduction::Affine);
  std::unordered_map<NodeId, RowPlace> rows;
  std::unordered_map<NodeId, PermutedPlace> permuted;
  if (is_affine) {
    rows = places_in_rows(program);
    permuted = places_in_permuted_rows(program);
  }
  const auto place_of = [&](NodeId access) {
    if (const auto row = permuted.find(access); row != permuted.end()) {
      const auto [table, stride, origin, position] = row->second;
      return std::pair(Shape{{}, Op::Load, static_cast<uint64_t>(stride), {index(table), origin}}, position);
    }
    const auto row = rows.find(access);
    return row != rows.end() ? std::pair(Shape{row->second.unknown, Op::Mul}, row->second.position)
                             : shape_of(*program.terms, program[access].extent, is_affine, tickets);
  };
  std::vector<Entry> entries;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (node.kind != Node::Kind::Access || node.guard == kFalse) continue;
    const auto [shape, position] = place_of(make_id<NodeId>(at));
    entries.push_back({node.object, shape, position, node.extent.size, node.extent.offset, make_id<NodeId>(at)});
  }
  std::ranges::sort(entries);
  for (const Entry* last = nullptr; const Entry& entry : entries) {
    const Extent& extent = program[entry.access].extent;
    const bool is_new_group = last == nullptr || last->object != entry.object || last->shape != entry.shape;
    if (is_new_group) {
      const auto number = static_cast<uint32_t>(groups_.size());
      groups_of_.try_emplace(entry.object, number, number).first->second.second = number + 1;
      groups_.push_back({.begin = static_cast<AddressClassId>(size()), .is_concrete = entry.shape == Shape{}});
    }
    if (is_new_group || last->offset != entry.offset || last->size != entry.size)
      classes_.push_back({entry.object, extent, {}, static_cast<uint32_t>(groups_.size() - 1), entry.position});
    AddressClass& address_class = classes_.back();
    address_class.accesses.push_back(entry.access);
    address_class.extent.range.include(extent.range);
    address_class.extent.alignment = std::min(address_class.extent.alignment, extent.alignment);
    class_of_[index(entry.access)] = static_cast<AddressClassId>(size() - 1);
    groups_.back().end = static_cast<AddressClassId>(size());
    groups_.back().range.include(extent.range);
    last = &entry;
  }
}

size_t AddressClasses::told_apart() const {
  size_t count = 0;
  for (const BaseGroup& group : groups_) {
    if (!group.is_concrete && group.end - group.begin > 1) count += group.end - group.begin;
  }
  return count;
}

std::vector<AddressClassId> AddressClasses::neighbours(AddressClassId id) const {
  const AddressClass& own = classes_[id];
  std::vector<AddressClassId> found{id};
  const auto search = [&](const BaseGroup& group, ByteRange positions) {
    const int64_t lowest = std::max(positions.first, INT64_MIN + kMaxAccessSize) - kMaxAccessSize;
    auto other = std::ranges::lower_bound(classes_.begin() + group.begin, classes_.begin() + group.end, lowest, {},
                                          &AddressClass::position);
    for (; other != classes_.begin() + group.end && other->position <= positions.last; ++other) {
      const bool ends_before =
          other->position < positions.first &&
          static_cast<uint64_t>(positions.first) - static_cast<uint64_t>(other->position) >= other->extent.size;
      if (&*other != &own && !ends_before) found.push_back(static_cast<AddressClassId>(other - classes_.begin()));
    }
  };
  const auto [first, last] = groups_of_.at(own.object);
  for (uint32_t number = first; number < last; ++number) {
    const BaseGroup& group = groups_[number];
    if (number == own.group) {
      search(group, {own.position, std::min(own.position, INT64_MAX - kMaxAccessSize) + (own.extent.size - 1)});
    } else if (group.is_concrete) {
      search(group, own.extent.range);
    } else if (group.range.meets(own.extent.range)) {
      for (AddressClassId other = group.begin; other < group.end; ++other) {
        if (classes_[other].extent.range.meets(own.extent.range)) found.push_back(other);
      }
    }
  }
  return found;
}

}  // namespace gpubmc::encoder
