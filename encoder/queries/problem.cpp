#include "encoder/queries/problem.hpp"

#include <algorithm>

#include "encoder/axioms/no_thin_air.hpp"
#include "encoder/axioms/seq_cst.hpp"
#include "encoder/formula/acyclic.hpp"
#include "encoder/program/validate.hpp"
#include "encoder/queries/ptx_candidates.hpp"

namespace gpubmc::encoder {

Problem::Problem(const Program& program, Context& context)
    : program_(program),
      options_(context.options),
      stats_(context.stats),
      formula_(*program.terms, context),
      relations_(program, context, formula_, lemmas_) {
  if (options_.uses(Reduction::Affine))
    context.applied(Reduction::Affine, "symbolic addresses compared without the solver",
                    relations_.classes.told_apart());
}

Problem::~Problem() = default;

bool Problem::refine(Axiom axiom, Candidate& candidate) {
  if (ptx_) {
    if (axiom == Axiom::NoThinAir) ptx_->exclude(candidate.model);
    return axiom == Axiom::NoThinAir;
  }
  if (require(axiom)) return true;
  if (axiom != Axiom::Coherence) return false;
  bool is_refined = false;
  for (const History& history : candidate.histories) {
    const auto differs = [&](NodeId access) {
      return program_[access].extent.size != program_[history[0]].extent.size ||
             candidate.model[program_[access].extent.offset] != candidate.model[program_[history[0]].extent.offset];
    };
    if (std::ranges::any_of(history, differs)) is_refined |= mixed_sizes_.require_for(history, candidate.model);
  }
  return is_refined;
}

bool Problem::require(Axiom axiom) {
  if (axiom == Axiom::Atomicity) return false;  // it lies in the order of each location
  if (options_.rules().is_interleaving && axiom != Axiom::NoThinAir && axiom != Axiom::Agents)
    axiom = Axiom::Interleaving;
  if (!required_.insert(axiom).second) return false;
  const PhaseTimer timer(stats_, "encode");
  formula_.comment("the axiom " + std::string(name(axiom)));
  if (axiom == Axiom::NoThinAir) require_no_thin_air(relations_);
  if (axiom == Axiom::Coherence) {
    require_coherence(relations_);
    lemmas_.after_coherence(relations_);
  }
  if (axiom == Axiom::Agents) require_agents_order(relations_);
  if (axiom == Axiom::SeqCst) require_seq_cst(relations_);
  if (axiom == Axiom::Interleaving) require_interleaving(relations_);
  return true;
}

std::optional<Candidate> Problem::solve_under_ptx(Term assumption, const std::string& question) {
  if (!ptx_) ptx_ = std::make_unique<PtxCandidates>(relations_);
  formula_.comment("looking for: " + question);
  std::optional<Candidate> candidate = ptx_->solve(assumption);
  if (candidate) add_unknowns(*candidate);
  return candidate;
}

std::optional<Candidate> Problem::solve(Term assumption, const std::string& question) {
  if (!options_.rules().has(kRc11Axioms)) return solve_under_ptx(assumption, question);
  Communication& communication = relations_.communication();
  if (options_.encoding == Encoding::Eager) {
    for (const Axiom axiom : {Axiom::NoThinAir, Axiom::Coherence, Axiom::SeqCst, Axiom::Agents}) require(axiom);
  }
  for (;; ++stats_.counts["refinement rounds"]) {
    formula_.comment("looking for: " + question);
    std::optional<Valuation> model = formula_.solve(assumption);
    if (!model) return std::nullopt;
    if (options_.validates) validate(program_, *model);
    auto histories = communication.histories(*model);
    if (!histories) continue;
    Candidate candidate{std::move(*model), {}, std::move(*histories)};
    // An interleaving is the easiest to explain, and the likeliest to suit the memory that was given no order.
    auto order = schedule(candidate, true);
    const bool breaks_sc = !order && options_.rules().is_interleaving && !schedule(candidate, true, false);
    if (!order && !breaks_sc) order = schedule(candidate, false);
    if (order) {
      decode(candidate, *order);
      return candidate;
    }
    if (!require(breaks_sc ? Axiom::Interleaving : Axiom::NoThinAir))
      throw TooCoarse("a model has a cycle that its formula forbids");
  }
}

// All nodes, in an order that extends the links and `rf`, and in an interleaving `co` and `rb` too.
std::optional<std::vector<Vertex>> Problem::schedule(Candidate& candidate, bool as_interleaving, bool with_exits) {
  Valuation& model = candidate.model;
  Successors graph(program_.nodes.size());
  for (const Link& link : program_.links) {
    if ((with_exits || !link.awaits_exit) && model.holds(link.guard)) graph[index(link.from)].push_back(index(link.to));
  }
  for (const History& history : candidate.histories) {
    // By byte: its last write, then the reads since.
    std::map<uint64_t, std::pair<NodeId, std::vector<NodeId>>> latest;
    for (const NodeId access : history) {
      const Node& node = program_[access];
      const bool writes = model.holds(node.writes);
      for (unsigned at = 0; at < node.extent.size; ++at) {
        auto& [write, reads] = latest.try_emplace(model[node.extent.offset] + at, kNone<NodeId>, 0).first->second;
        if (write != kNone<NodeId> && (as_interleaving || node.reads())) graph[index(write)].push_back(index(access));
        if (!writes) {
          reads.push_back(access);
          continue;
        }
        for (const NodeId read : reads) {
          if (as_interleaving) graph[index(read)].push_back(index(access));
        }
        write = access;
        reads.clear();
      }
    }
  }
  std::vector<Vertex> sorted = topological_order(graph);
  if (sorted.size() < graph.size()) return std::nullopt;
  return sorted;
}

void Problem::decode(Candidate& candidate, const std::vector<Vertex>& schedule) {
  Witness& witness = candidate.witness;
  std::vector<uint32_t> ranks(program_.nodes.size());
  for (const History& history : candidate.histories) {
    for (uint32_t rank = 0; const NodeId access : history) ranks[index(access)] = ++rank;
  }
  for (const Vertex vertex : schedule) {
    const Node& node = program_.nodes[vertex];
    if (ranks[vertex] != 0) witness.steps.push_back({{node.thread, node.instance}, ranks[vertex]});
  }
  add_unknowns(candidate);
}

void Problem::add_unknowns(Candidate& candidate) {
  Witness& witness = candidate.witness;
  for (const Choice& choice : program_.choices) {
    if (candidate.model.holds(choice.guard)) witness.unknowns[choice.moment] = candidate.model[choice.value];
  }
  for (const Stop& stop : program_.stops) {
    if (stop.ending == Ending::Bound && candidate.model.holds(stop.guard)) witness.bounds[stop.thread] = stop.instance;
  }
  witness.contents = candidate.model.contents;
}

void Problem::exclude(Candidate& candidate) {
  Valuation& model = candidate.model;
  Terms& terms = formula_.terms();
  std::vector<Term> differs;
  const auto vary = [&](Term term) { differs.push_back(!terms.equal(term, Term::constant(model[term], term.width))); };
  for (const Link& link : program_.links) vary(link.guard);
  for (const Node& node : program_.nodes) {
    vary(node.guard);
    vary(node.writes);
    if (node.kind == Node::Kind::Access && model.holds(node.guard)) vary(node.extent.offset);
  }
  for (const History& history : candidate.histories) {
    for (size_t later = 0; later < history.size(); ++later) {
      const NodeId b = history[later];
      for (const NodeId a : std::span(history).first(later)) {
        const bool one_writes = model.holds(program_[a].writes) || model.holds(program_[b].writes);
        if (one_writes && model.holds(relations_.locations().overlap(a, b)))
          differs.push_back(relations_.order().before(b, a));
      }
    }
  }
  formula_.add(differs);
  ++stats_.counts["excluded candidates"];
}

}  // namespace gpubmc::encoder
