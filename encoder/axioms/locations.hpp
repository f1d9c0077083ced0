// Which accesses concern each other. Addresses can be symbolic, so a location here is a set of accesses that are
// connected by possibly overlapping, and whether two of them do overlap is a term.
//
// Part of the reduction `footprints`: a location that no access observes is left out, since any order of it will do.
#pragma once

#include "encoder/axioms/encoding_context.hpp"

namespace gpubmc::encoder {

struct Location {
  std::vector<AddressClassId> classes;
  std::vector<NodeId> accesses;  // by id
};

class Locations {
 public:
  explicit Locations(EncodingContext& encoding);

  const std::vector<Location>& all() const { return locations_; }
  // Whether the access is in a location, and so has a place in `co`.
  bool is_ordered(NodeId access) const { return !neighbours_[classes_.of(access)].empty(); }
  // Whether the class is a location by itself.
  bool is_alone(AddressClassId id) const { return neighbours_[id].size() == 1; }
  // The other accesses that may overlap one that is ordered.
  std::vector<NodeId> rivals(NodeId access) const;

  Term overlap(NodeId a, NodeId b) const;
  Term same_extent(NodeId a, NodeId b) const;
  // Whether the write touches a piece that it covers wholly or not at all.
  Term covers(NodeId write, const Extent& piece) const;
  // When `hb` between the two constrains their order: they have one extent, or they overlap and one writes.
  Term are_bound(NodeId a, NodeId b) const;

 private:
  void add_location(AddressClassId seed, const Budget& budget);

  const Program& program_;
  const AddressClasses& classes_;
  Terms& terms_;
  std::vector<Location> locations_;
  std::vector<std::vector<AddressClassId>> neighbours_;  // by class; empty unless it is ordered
};

}  // namespace gpubmc::encoder
