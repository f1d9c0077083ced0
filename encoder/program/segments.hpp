// The reduction `segments`. Most nodes have one link in and one out, and a run of them is ordered with the rest of the
// program only through the junctions at its two ends. Questions of order are put to the much smaller graph of those.
#pragma once

#include "encoder/program/program.hpp"
#include "encoder/terms/guarded_graph.hpp"

namespace gpubmc::encoder {

class Segments {
 public:
  // Over the links of one space, or over all. `pinned` marks the nodes that must be junctions, and may be empty.
  Segments(const Program& program, std::optional<Space> space, const std::vector<bool>& pinned, bool with_exits = true);

  Vertex entry(NodeId node) const {
    return entry_[index(node)];
  }  // the last junction at or before it; in `hb`, an agent's start
  Vertex exit(NodeId node) const { return exit_[index(node)]; }  // the first at or after it
  // Equal for the nodes between the same two links of junctions, which are in the order of their ids.
  uint32_t run(NodeId node) const { return run_[index(node)]; }

  Graph graph;

 private:
  std::vector<Vertex> entry_;
  std::vector<Vertex> exit_;
  std::vector<uint32_t> run_;
};

}  // namespace gpubmc::encoder
