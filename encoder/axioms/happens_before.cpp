#include "encoder/axioms/happens_before.hpp"

#include <utility>

#include "core/support/invariant.hpp"

namespace gpubmc::encoder {
namespace {

std::vector<bool> ends_of(const Program& program, const Options& options, const Synchronisation& synchronisation) {
  std::vector<bool> pinned(program.nodes.size() + synchronisation.relays,
                           !options.uses(Reduction::Segments) || program.has_asynchronous_nodes());
  for (const Synchronisation::Step& step : synchronisation.steps) pinned[step.from] = pinned[step.to] = true;
  return pinned;
}

}  // namespace

HappensBefore::HappensBefore(EncodingContext& encoding, const Synchronisation& synchronisation, Space space)
    : formula_(encoding.formula),
      program_(encoding.program),
      space_(space),
      segments_(encoding.program, space, ends_of(encoding.program, encoding.options, synchronisation)) {
  const Program& program = encoding.program;
  Graph& graph = segments_.graph;
  const size_t junctions = graph.size();
  encoding.context.applied(Reduction::Segments, "nodes that are no vertices of hb", program.nodes.size() - junctions);
  graph.resize(junctions + synchronisation.relays);
  const auto vertex_of = [&](Vertex vertex) {
    const size_t nodes = program.nodes.size();
    return vertex < nodes ? segments_.exit(make_id<NodeId>(vertex)) : static_cast<Vertex>(vertex - nodes + junctions);
  };
  for (const Synchronisation::Step& step : synchronisation.steps) {
    if (names(step.spaces, space)) graph[vertex_of(step.from)].push_back({vertex_of(step.to), step.guard});
  }
}

void HappensBefore::close(const std::vector<Term>& holds) const {
  for (Vertex from = 0; from < holds.size(); ++from) {
    if (holds[from] == kFalse) continue;
    for (const Arc& arc : segments_.graph[from]) formula_.add({!holds[from], !arc.guard, holds[arc.to]});
  }
}

HappensBefore::Future HappensBefore::future(std::span<const Seed> seeds) const {
  Future result;
  result.relation_ = this;
  std::vector<Term>& holds = result.holds_;
  holds.assign(segments_.graph.size(), kFalse);
  // What unguarded arcs reach is in the set for sure, and what no arc reaches is not. Only the rest needs a variable.
  std::vector<Arc> unsure;
  for (const Seed& seed : seeds) {
    if (seed.guard == kFalse) continue;
    result.in_runs_.emplace(segments_.run(seed.node), seed);
    if (segments_.exit(seed.node) != kNowhere) unsure.push_back({segments_.exit(seed.node), seed.guard});
  }
  const std::vector<Arc> starts = unsure;
  for (const bool sure : {true, false}) {
    for (std::vector<Arc> open = std::exchange(unsure, {}); !open.empty();) {
      const Arc arc = open.back();
      open.pop_back();
      if (holds[arc.to] != kFalse) continue;
      if (sure && arc.guard != kTrue) {
        unsure.push_back(arc);
        continue;
      }
      holds[arc.to] = sure ? kTrue : formula_.fresh();
      open.insert(open.end(), segments_.graph[arc.to].begin(), segments_.graph[arc.to].end());
    }
  }
  for (const Arc& start : starts) formula_.add({!start.guard, holds[start.to]});
  close(holds);
  return result;
}

Term HappensBefore::Future::entering(NodeId node) const {
  const Vertex entry = relation_->segments_.entry(node);
  return entry == kNowhere ? kFalse : holds_[entry];
}

Term HappensBefore::Future::operator[](NodeId node) const {
  const Segments& segments = relation_->segments_;
  Term holds = entering(node);
  if (segments.entry(node) == segments.exit(node) && segments.entry(node) != kNowhere) return holds;
  for (auto [seed, end] = in_runs_.equal_range(segments.run(node)); seed != end; ++seed) {
    if (seed->second.node <= node) holds = relation_->formula_.terms().either(holds, seed->second.guard);
  }
  return holds;
}

Term HappensBefore::separable(NodeId a, NodeId b, size_t which_set) {
  invariant(a > b || segments_.run(a) != segments_.run(b),
            "hb within a run is program order, and no question for the solver");
  const Vertex from = segments_.exit(a);
  const Vertex to = segments_.entry(b);
  if (from == kNowhere || to == kNowhere || (from != to && segments_.graph[from].empty())) return kTrue;
  const std::vector<Term>& holds = closed_set(cuts_[which_set]);
  return formula_.terms().both(holds[from], !holds[to]);
}

const std::vector<Term>& HappensBefore::closed_set(std::vector<Term>& holds) {
  if (holds.empty()) {
    formula_.comment("a set of events that is closed under hb");
    for (size_t vertex = 0; vertex < segments_.graph.size(); ++vertex) holds.push_back(formula_.fresh());
    close(holds);
  }
  return holds;
}

Term HappensBefore::unfenced(NodeId a, NodeId b, size_t which_set) {
  const std::vector<Term>& later = closed_set(cuts_[which_set]);
  const bool is_new = fenced_[which_set].empty();
  const std::vector<Term>& fenced = closed_set(fenced_[which_set]);
  for (size_t at = 0; is_new && at < program_.nodes.size(); ++at) {
    const Vertex fence = segments_.exit(make_id<NodeId>(at));
    if (names(program_.nodes[at].fences, space_))
      formula_.add({!later[fence], !program_.nodes[at].guard, fenced[fence]});
  }
  return formula_.terms().both(later[segments_.exit(a)], !fenced[segments_.entry(b)]);
}

}  // namespace gpubmc::encoder
