// Decides whether renaming some threads maps a Program to itself. The program and its image are each brought to a
// canonical form, in which conjunctions, sums, sets of predecessors and the nodes and stops themselves have no order,
// and in which a variable is named by its thread and its number there. The two forms are compared exactly.
#pragma once

#include "core/execution/options.hpp"
#include "core/ir/scope_summary.hpp"
#include "encoder/program/program.hpp"
#include "encoder/reduce/labels.hpp"

namespace gpubmc::encoder {

using Renaming = std::unordered_map<ThreadId, ThreadId>;
using NodesByThread = std::unordered_map<ThreadId, std::vector<NodeId>>;

class CanonicalForm {
 public:
  CanonicalForm(const Program& program, const Options& options, const NodesByThread& threads);

  // All about a thread's nodes but their terms and their places in the graph. Interchangeable threads have equal
  // shapes.
  Label shape(const std::vector<NodeId>& nodes);
  // None if a term is deferred: there is no telling whose variables it has.
  std::optional<Label> under(const Renaming& renaming);

 private:
  enum class Tag : uint8_t {
    Shape,
    Shapes,
    Name,
    Link,
    Node,
    Stop,
    Term,
    FreeVariable,
    OwnVariable,
    Whole,
    Flattened,
    Operation
  };
  struct TermLabels {
    Label whole = Labels::kEmpty;
    Label operands = Labels::kEmpty;  // of a conjunction or a sum, with nested ones flattened
  };

  Label shape(NodeId id);
  ThreadId renamed(ThreadId thread) const;
  size_t ordinal_at(const Stop& stop, NodeId node) const;
  void add_nodes(std::vector<Label>& parts);
  void add_stops(std::vector<Label>& parts);
  Label label(Term term);
  Label known(Term term);
  TermLabels compute(Term term);

  const Program& program_;
  const Options& options_;
  Terms& terms_;
  const NodesByThread& threads_;
  Labels labels_;
  std::vector<uint32_t> ordinals_;  // of each node in its thread
  std::vector<Label> shapes_;       // of each node; empty until asked for
  std::unordered_map<TermId, std::pair<ThreadId, uint32_t>> owners_;
  std::vector<std::vector<const Link*>> links_;  // by target
  ScopeSummary scopes_;                          // of all atomic events
  bool has_seq_cst_access_ = false;
  bool blocks_matter_ = false;

  // Of the renaming in hand.
  const Renaming* renaming_ = nullptr;
  std::vector<TermLabels> term_labels_;
  bool is_opaque_ = false;
};

}  // namespace gpubmc::encoder
