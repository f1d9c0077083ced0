// The accesses of a program, sorted by address, so that those that may overlap are found without trying every pair.
#pragma once

#include <functional>

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

using CohortId = uint32_t;

// Accesses with one object, one term for their offset and one size.
struct Cohort {
  ObjectId object{};
  Extent extent;
  std::vector<NodeId> accesses;
  // The reduction `affine`: within a family, two extents overlap exactly when they do at these positions.
  uint32_t family = 0;
  int64_t position = 0;
};

class Cohorts {
 public:
  Cohorts(const Program& program, const Options& options);

  size_t size() const { return cohorts_.size(); }
  const Cohort& operator[](CohortId id) const { return cohorts_[id]; }
  CohortId of(NodeId access) const { return cohort_of_[index(access)]; }
  // Those that may overlap it, itself first.
  std::vector<CohortId> neighbours(CohortId id) const;

 private:
  // Consecutive cohorts, by position.
  struct Family {
    CohortId begin = 0;
    CohortId end = 0;
    Hull hull;
    bool is_concrete = false;
  };

  std::vector<Cohort> cohorts_;
  std::vector<CohortId> cohort_of_;
  std::vector<Family> families_;
  std::map<ObjectId, std::pair<uint32_t, uint32_t>> families_of_;
};

}  // namespace gpubmc::encoder
