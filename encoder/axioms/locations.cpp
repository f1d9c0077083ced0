#include "encoder/axioms/locations.hpp"

#include <algorithm>

namespace gpubmc::encoder {

Locations::Locations(EncodingContext& encoding)
    : program_(encoding.program), classes_(encoding.classes), terms_(encoding.terms), neighbours_(classes_.size()) {
  const auto needs_order = [&](NodeId access) {
    return program_[access].observed || !encoding.options.uses(Reduction::Footprints);
  };
  for (AddressClassId id = 0; id < classes_.size(); ++id) {
    if (neighbours_[id].empty() && std::ranges::any_of(classes_[id].accesses, needs_order))
      add_location(id, encoding.context.budget);
  }
  uint64_t unordered = 0;
  for (AddressClassId id = 0; id < classes_.size(); ++id)
    unordered += neighbours_[id].empty() ? classes_[id].accesses.size() : 0;
  encoding.context.applied(Reduction::Footprints, "accesses without rf or co", unordered);
}

void Locations::add_location(AddressClassId seed, const Budget& budget) {
  Location& location = locations_.emplace_back(Location{{seed}});
  neighbours_[seed] = classes_.neighbours(seed);
  for (size_t next = 0; next < location.classes.size(); ++next) {
    const AddressClassId id = location.classes[next];
    std::ranges::copy(classes_[id].accesses, std::back_inserter(location.accesses));
    for (const AddressClassId other : neighbours_[id]) {
      if (!neighbours_[other].empty()) continue;
      budget.check();
      neighbours_[other] = classes_.neighbours(other);
      location.classes.push_back(other);
    }
  }
  std::ranges::sort(location.accesses);
}

std::vector<NodeId> Locations::rivals(NodeId access) const {
  std::vector<NodeId> found;
  for (const AddressClassId id : neighbours_[classes_.of(access)])
    std::ranges::remove_copy(classes_[id].accesses, std::back_inserter(found), access);
  return found;
}

Term Locations::overlap(NodeId a, NodeId b) const {
  const AddressClass& first = classes_[classes_.of(a)];
  const AddressClass& second = classes_[classes_.of(b)];
  if (&first == &second) return kTrue;
  return first.object == second.object ? encoder::overlap(terms_, first.extent, second.extent) : kFalse;
}

Term Locations::same_extent(NodeId a, NodeId b) const {
  const Node& first = program_[a];
  const Node& second = program_[b];
  if (first.object != second.object || first.extent.size != second.extent.size) return kFalse;
  return terms_.equal(first.extent.offset, second.extent.offset);
}

Term Locations::are_bound(NodeId a, NodeId b) const {
  const Term same = same_extent(a, b);
  const Term overlaps = overlap(a, b);
  if (overlaps == same) return same;
  return terms_.either(same, terms_.both(overlaps, terms_.either(program_[a].writes, program_[b].writes)));
}

Term Locations::covers(NodeId write, const Extent& piece) const {
  const Extent& written = program_[write].extent;
  return written.same_as(piece) ? kTrue : encoder::overlap(terms_, piece, written);
}

}  // namespace gpubmc::encoder
