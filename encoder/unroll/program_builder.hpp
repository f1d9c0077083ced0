// Adds nodes, links and unknowns to the Program of a round, and keeps each thread's nodes linked in program order.
#pragma once

#include "encoder/unroll/threads.hpp"

namespace gpubmc::encoder {

class ProgramBuilder {
 public:
  explicit ProgramBuilder(UnrollContext& unrolling) : options_(unrolling.options), program_(unrolling.program) {}

  NodeId add_node(const Node& node);
  // Puts `to` after the frontier in no-thin-air's relation, and in the `hb` of the given spaces.
  void link(const Frontier& from, NodeId to, Term guard = kTrue, Spaces spaces = Spaces::All);
  // A node for the state's current instruction, next in its thread. The reference lasts until the next node is added.
  Node& append(SymbolicState& state, Node::Kind kind, Term guard);
  // A node that is no event, next in the thread.
  NodeId bridge(Thread& thread, const Node& node = {});

  // A new variable that belongs to the state's thread, so that symmetry can rename it along with the thread.
  Term variable(const SymbolicState& state, unsigned width, uint64_t at_most = UINT64_MAX);
  // Tells a witness to give the current instruction this value; see Witness::unknowns.
  void add_choice(const SymbolicState& state, Term value);

  // Of the current instruction. If that is the ambient scope, it must be a constant.
  Scope scope_of(const SymbolicState& state) const;

 private:
  const Options& options_;
  Program& program_;
};

}  // namespace gpubmc::encoder
