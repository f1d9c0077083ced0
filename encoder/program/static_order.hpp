// The part of `hb` that holds in every execution: paths of links that have no guard.
#pragma once

#include "core/execution/options.hpp"
#include "encoder/program/segments.hpp"

namespace gpubmc::encoder {

class StaticOrder {
 public:
  // Without the reduction `segments` it knows program order only, and leaves all else to the solver.
  StaticOrder(const Program& program, const Options& options)
      : program_(program), crosses_threads_(options.uses(Reduction::Segments)) {}

  bool before(NodeId a, NodeId b, Space space);
  bool either_way(NodeId a, NodeId b, Space space) { return before(std::min(a, b), std::max(a, b), space); }

 private:
  struct Reach {
    Segments segments;
    std::vector<std::vector<bool>> rows;  // by junction, those that it reaches; empty until asked for
  };

  const Program& program_;
  bool crosses_threads_;
  std::array<std::optional<Reach>, 2> reach_;  // by space
};

}  // namespace gpubmc::encoder
