// Which reads each access of a run depends on: by its value, by its address, or by a branch or an address before it.
// It is a graph with a vertex for each access, and one for each point at which two dependencies join.
#pragma once

#include "core/execution/execution.hpp"
#include "core/support/relation.hpp"

namespace gpubmc {

// A vertex. What derives from no read has the first.
enum class Origin : uint32_t {};

class Dependencies {
 public:
  Origin join(Origin a, Origin b);
  Origin add(EventId access, Origin on);
  // Whether rf ∪ dep is acyclic. Every access of the execution must have been added.
  bool is_grounded(const Execution& execution) const;

 private:
  std::vector<std::pair<Origin, Origin>> parents_{{}};  // by vertex
  std::unordered_map<EventId, Origin> accesses_;
};

}  // namespace gpubmc
