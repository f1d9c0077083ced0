#include "encoder/queries/ptx_candidates.hpp"

#include <algorithm>

#include "core/support/invariant.hpp"
#include "encoder/axioms/dependencies.hpp"
#include "encoder/axioms/fence_order.hpp"
#include "encoder/axioms/partial_coherence.hpp"

namespace gpubmc::encoder {
namespace {

constexpr unsigned kMaxExcluded = 500;

Moment moment_of(const Node& node) { return {node.thread, node.instance}; }

}  // namespace

PtxCandidates::PtxCandidates(Relations& relations) : relations_(relations) {
  const PhaseTimer timer(relations.context.stats, "encode");
  for (const Location& location : relations.locations().all())
    accesses_.insert(accesses_.end(), location.accesses.begin(), location.accesses.end());
  relations.formula.comment("PTX's axioms on each location");
  require_partial_coherence(relations);
  relations.formula.comment("the axiom no-thin-air");
  require_no_dependency_cycle(relations);
}

std::optional<Candidate> PtxCandidates::solve(Term assumption) {
  Formula& formula = relations_.formula;
  std::optional<Valuation> model = formula.solve(assumption);
  if (!model) return std::nullopt;
  Candidate candidate = decode(std::move(*model));
  if (!candidate.witness.buffers_loads) return candidate;
  if (!is_acyclic_.exists()) is_acyclic_ = without_load_buffering(relations_);
  const Term both = formula.fresh();
  formula.add({!both, assumption});
  formula.add({!both, is_acyclic_});
  model = formula.solve(both);
  return model ? decode(std::move(*model)) : std::move(candidate);
}

Candidate PtxCandidates::decode(Valuation model) {
  Candidate candidate{std::move(model)};
  Witness& witness = candidate.witness;
  Successors sources(program_.nodes.size());
  add_readings(candidate.model, witness, sources);
  const std::vector<uint32_t> rank = ranks(candidate.model);
  for (const Vertex vertex : schedule(candidate.model, sources, witness)) {
    const Node& node = program_.nodes[vertex];
    if (node.kind == Node::Kind::Access && candidate.model.holds(node.guard))
      witness.steps.push_back({moment_of(node), rank[vertex]});
  }
  if (!accesses_.empty()) witness.fence_order = ordered_fences(candidate.model);
  return candidate;
}

void PtxCandidates::add_readings(Valuation& model, Witness& witness, Successors& sources) {
  for (const NodeId read : accesses_) {
    const Node& node = program_[read];
    if (!node.reads() || !model.holds(node.guard)) continue;
    Witness::Reading& reading = witness.readings[moment_of(node)];
    reading.value = model[node.loaded];
    for (unsigned byte = 0; const Piece& piece : relations_.reads_from().pieces(read)) {
      const NodeId write =
          std::ranges::find_if(piece.sources, [&](const Source& one) { return model.holds(one.chosen); })->write;
      if (write != kNone<NodeId>) {
        std::fill_n(reading.sources.begin() + byte, piece.extent.size, moment_of(program_[write]));
        sources[index(read)].push_back(index(write));
      }
      byte += piece.extent.size;
    }
  }
}

// The lowest node that waits for nothing goes next, or else the lowest that waits only for its sources.
std::vector<Vertex> PtxCandidates::schedule(Valuation& model, const Successors& sources, Witness& witness) const {
  Successors graph(program_.nodes.size());
  for (const Link& link : program_.links) {
    if (model.holds(link.guard)) graph[index(link.from)].push_back(index(link.to));
  }
  for (Vertex read = 0; read < sources.size(); ++read) {
    for (const Vertex write : sources[read]) graph[write].push_back(read);
  }
  for (;;) {
    std::vector<Vertex> sorted = topological_order(graph);
    if (sorted.size() == graph.size()) return sorted;
    witness.buffers_loads = true;
    // Links go from lower ids to higher ones, so the lowest node that is left waits for none of them.
    std::vector<bool> is_sorted(graph.size());
    for (const Vertex vertex : sorted) is_sorted[vertex] = true;
    const auto read = static_cast<Vertex>(std::find(is_sorted.begin(), is_sorted.end(), false) - is_sorted.begin());
    for (const Vertex write : sources[read]) std::erase(graph[write], read);
  }
}

std::vector<uint32_t> PtxCandidates::ranks(Valuation& model) {
  Successors graph(program_.nodes.size());
  for (const NodeId a : accesses_) {
    if (!model.holds(program_[a].writes)) continue;
    for (const NodeId b : relations_.locations().rivals(a)) {
      if (model.holds(program_[b].writes) && relations_.order().modelled_order(model, a, b) == true)
        graph[index(a)].push_back(index(b));
    }
  }
  std::vector<uint32_t> rank(graph.size());
  uint32_t next = 0;
  for (const Vertex vertex : topological_order(graph)) rank[vertex] = ++next;
  invariant(next == graph.size(), "the order of the writes is acyclic");
  return rank;
}

std::vector<Moment> PtxCandidates::ordered_fences(Valuation& model) {
  Successors graph(program_.nodes.size());
  for (const Link& step : relations_.fence_steps()) {
    if (model.holds(step.guard)) graph[index(step.from)].push_back(index(step.to));
  }
  std::vector<Moment> order;
  for (const Vertex vertex : topological_order(graph)) {
    const Node& node = program_.nodes[vertex];
    if (is_seq_cst_fence(node) && model.holds(node.guard)) order.push_back(moment_of(node));
  }
  return order;
}

void PtxCandidates::exclude(Valuation& model) {
  if (++excluded_ > kMaxExcluded)
    throw LimitReached("too many candidates under PTX's model came out of thin air; give the inputs with --arg");
  std::vector<Term> differs;
  const auto vary = [&](Term term) {
    differs.push_back(!relations_.terms.equal(term, Term::constant(model[term], term.width)));
  };
  for (const NodeId read : accesses_) {
    if (!program_[read].reads() || !model.holds(program_[read].guard)) continue;
    vary(program_[read].loaded);
    for (const Piece& piece : relations_.reads_from().pieces(read)) {
      for (const Source& source : piece.sources) vary(source.chosen);
    }
  }
  for (const Choice& choice : program_.choices) {
    if (model.holds(choice.guard)) vary(choice.value);
  }
  for (const auto& [input, thread] : program_.inputs) vary({0, input, relations_.terms[{0, input}].width});
  relations_.formula.add(differs);
  ++relations_.context.stats.counts["excluded candidates"];
}

}  // namespace gpubmc::encoder
