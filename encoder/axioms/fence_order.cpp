#include "encoder/axioms/fence_order.hpp"

#include "encoder/formula/acyclic.hpp"

namespace gpubmc::encoder {

std::vector<Link> fence_order(EncodingContext& encoding) {
  const Program& program = encoding.program;
  Terms& terms = encoding.terms;
  std::vector<NodeId> fences;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    if (is_seq_cst_fence(program.nodes[at])) fences.push_back(make_id<NodeId>(at));
  }
  std::vector<Link> steps;
  Graph graph(fences.size());
  const auto add = [&](Vertex from, Vertex to, Term guard) {
    const Spaces spaces =
        program[fences[from]].instruction->access.spaces & program[fences[to]].instruction->access.spaces;
    if (guard == kFalse || spaces == Spaces::None) return;
    steps.push_back({fences[from], fences[to], guard, spaces});
    graph[from].push_back({to, guard});
  };
  for (Vertex later = 0; later < fences.size(); ++later) {
    for (Vertex earlier = 0; earlier < later; ++earlier) {
      const Node& a = program[fences[earlier]];
      const Node& b = program[fences[later]];
      if (!inclusive(a, b)) continue;
      const Term is_forward = a.thread == b.thread ? kTrue : encoding.formula.fresh();
      add(earlier, later, terms.both(terms.both(a.guard, b.guard), is_forward));
      add(later, earlier, terms.both(terms.both(a.guard, b.guard), !is_forward));
    }
  }
  require_acyclic(encoding.formula, graph);
  return steps;
}

}  // namespace gpubmc::encoder
