// The accesses of a program, sorted by address, so that those that may overlap are found without trying every pair. Two
// accesses to one object may overlap if their byte ranges meet, unless the reduction `affine` tells them apart.
#pragma once

#include "core/execution/options.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

using AddressClassId = uint32_t;

// Accesses with one object, one term for their offset and one size.
struct AddressClass {
  ObjectId object{};
  Extent extent;
  std::vector<NodeId> accesses;
  // Two classes of one group overlap exactly when they would at these positions.
  uint32_t group = 0;
  int64_t position = 0;
};

class AddressClasses {
 public:
  AddressClasses(const Program& program, const Options& options);

  size_t size() const { return classes_.size(); }
  const AddressClass& operator[](AddressClassId id) const { return classes_[id]; }
  AddressClassId of(NodeId access) const { return class_of_[index(access)]; }
  // How many classes have a symbolic offset and share its base with another.
  size_t told_apart() const;
  // Those that may overlap it, itself first.
  std::vector<AddressClassId> neighbours(AddressClassId id) const;

 private:
  // The classes whose offsets have one symbolic base. They are consecutive, and sorted by position.
  struct BaseGroup {
    AddressClassId begin = 0;
    AddressClassId end = 0;
    ByteRange range;
    bool is_concrete = false;
  };

  std::vector<AddressClass> classes_;
  std::vector<AddressClassId> class_of_;
  std::vector<BaseGroup> groups_;
  std::map<ObjectId, std::pair<uint32_t, uint32_t>> groups_of_;
};

}  // namespace gpubmc::encoder
