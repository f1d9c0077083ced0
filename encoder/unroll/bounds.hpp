// How far loops, recursion and threads are followed. Every bound starts small. A path that reaches one ends in a Stop,
// and the bound is raised only if the solver shows that an execution can get there.
#pragma once

#include "core/execution/options.hpp"
#include "encoder/unroll/refinements.hpp"

namespace gpubmc::encoder {

class Bounds {
 public:
  Bounds(const Code& code, const Options& options, Refinements& refinements)
      : code_(code), options_(options), refinements_(refinements) {}

  static BoundId of(LoopId loop) { return make_id<BoundId>(index(loop)); }
  BoundId of(FunctionId recursive) const { return make_id<BoundId>(code_.loops.size() + index(recursive)); }

  uint64_t operator[](BoundId bound) const;
  // How many iterations a loop with a concrete exit test may run uncounted when it has a symbolic one too.
  uint64_t free_iterations(LoopId loop) const;
  bool can_deepen(BoundId bound) const { return (*this)[bound] < ceiling(bound); }
  void deepen(BoundId bound);

 private:
  uint64_t ceiling(BoundId bound) const;

  const Code& code_;
  const Options& options_;
  Refinements& refinements_;
};

}  // namespace gpubmc::encoder
