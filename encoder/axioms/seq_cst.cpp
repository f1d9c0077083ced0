// A read-modify-write is one vertex, since whatever follows its read in `psc` follows its write too.
//
// This encoding has a known gap: it may miss an edge of `psc`, as it does between accesses of mixed sizes and across a
// long chain of conditional barriers. It never adds one, so proofs are sound. A model that owes its existence to the
// gap fails replay and is excluded by itself. For any other axiom that would be an internal error.
#include "encoder/axioms/seq_cst.hpp"

#include <algorithm>

#include "encoder/formula/acyclic.hpp"

namespace gpubmc::encoder {
namespace {

using Future = HappensBefore::Future;

class SeqCst {
 public:
  explicit SeqCst(Relations& relations)
      : relations_(relations),
        program_(relations.program),
        terms_(relations.terms),
        formula_(relations.formula),
        threads_(program_.nodes_by_thread()) {
    for (size_t at = 0; at < program_.nodes.size(); ++at) {
      const Term guard = is_seq_cst(program_.nodes[at]);
      if (guard != kFalse) events_.push_back({make_id<NodeId>(at), guard});
    }
    for (auto& side : links_) side.resize(program_.nodes.size());
    for (const Link& link : program_.links) {
      links_[kForward][index(link.from)].push_back(&link);
      links_[kBackward][index(link.to)].push_back(&link);
    }
  }

  void run() {
    Graph psc(events_.size());
    for (const Space space : kSpaces) {
      if (space == Space::Shared && !spaces_differ()) continue;
      space_ = space;
      for (Vertex from = 0; from < events_.size(); ++from) {
        if (!takes_part(events_[from].node)) continue;
        formula_.budget().check();
        const std::vector<Term> edges = is_fence(events_[from].node) ? from_fence(from) : from_access(from);
        for (Vertex to = 0; to < events_.size(); ++to) {
          if (edges[to] == kFalse) continue;
          psc[from].push_back({to, terms_.both(terms_.both(events_[from].guard, events_[to].guard), edges[to])});
        }
      }
    }
    require_acyclic(formula_, psc);
  }

 private:
  static constexpr size_t kForward = 0;
  static constexpr size_t kBackward = 1;

  Term is_seq_cst(const Node& node) {
    if (node.kind == Node::Kind::Access)
      return reads_with(terms_, node, [](Order order) { return order == Order::SeqCst; });
    const bool counts = node.kind == Node::Kind::Fence || node.kind == Node::Kind::Settled;
    return counts && node.order() == Order::SeqCst ? node.guard : kFalse;
  }

  bool is_fence(NodeId id) const { return program_[id].kind == Node::Kind::Fence; }
  bool takes_part(NodeId id) const { return !is_fence(id) || names(program_[id].instruction->access.spaces, space_); }
  bool has_location_here(NodeId id) const {
    return program_[id].kind == Node::Kind::Access && program_[id].space == space_;
  }

  // If not, the edges of the shared space are among those of the global one.
  bool spaces_differ() const {
    const auto is_particular = [](const Node& node) {
      return node.kind == Node::Kind::Fence ? node.instruction->access.spaces != Spaces::All
                                            : node.space == Space::Shared;
    };
    return std::ranges::any_of(program_.nodes, is_particular) ||
           std::ranges::any_of(program_.links, [](const Link& link) { return link.spaces == Spaces::Shared; });
  }

  std::vector<Vertex> targets(Vertex from) const {
    std::vector<Vertex> found;
    for (Vertex to = 0; to < events_.size(); ++to) {
      const NodeId node = events_[to].node;
      if (to != from && takes_part(node) && inclusive(program_[events_[from].node], program_[node]))
        found.push_back(to);
    }
    return found;
  }

  // Where a step of `po` from the node leads, or comes from.
  std::vector<Seed> adjacent(NodeId id, size_t direction) const {
    std::vector<Seed> found;
    for (const Link* link : links_[direction][index(id)]) {
      if (names(link->spaces, space_)) found.push_back({direction == kForward ? link->to : link->from, link->guard});
    }
    return found;
  }

  // The same for po∖loc. Barriers, launches and joins are events at no location.
  std::vector<Seed> elsewhere(NodeId origin, size_t direction) {
    std::vector<NodeId> own = threads_.at(program_[origin].thread);
    if (direction == kBackward) std::ranges::reverse(own);
    std::vector<Seed> found;
    Term met = kFalse;
    for (auto at = std::ranges::find(own, origin); at != own.end(); ++at) {
      const Node& node = program_[*at];
      if (*at != origin) {
        const bool are_accesses = node.kind == Node::Kind::Access && program_[origin].kind == Node::Kind::Access;
        const Term apart = are_accesses ? !relations_.locations().overlap(origin, *at) : kTrue;
        met = terms_.either(met, terms_.both(node.guard, apart));
        found.push_back({*at, met});
        if (terms_.implies(program_[origin].guard, met)) break;
      }
      for (const Link* link : links_[direction][index(*at)]) {
        const NodeId next = direction == kForward ? link->to : link->from;
        if (program_[next].kind == Node::Kind::SyncPoint)
          met = terms_.either(met, terms_.both(link->guard, program_[next].guard));
      }
      add_sync_points(*at, kTrue, direction, found);
    }
    return found;
  }

  // The barriers, launches and joins that are reached through nodes of no thread.
  void add_sync_points(NodeId from, Term guard, size_t direction, std::vector<Seed>& found, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 4;
    for (const auto& [next, linked] : adjacent(from, direction)) {
      const Node& node = program_[next];
      if (node.thread != kNone<ThreadId>) continue;
      const Term reached = terms_.both(guard, linked);
      const bool is_event = node.kind == Node::Kind::SyncPoint;
      if (is_event) found.push_back({next, terms_.both(reached, node.guard)});
      if (depth < kMaxDepth && (!is_event || node.guard != kTrue))
        add_sync_points(next, reached, direction, found, depth + 1);
    }
  }

  Term reaches_any(const Future& future, const std::vector<Seed>& ends) {
    Term any = kFalse;
    for (const auto& [node, guard] : ends) any = terms_.either(any, terms_.both(future[node], guard));
    return any;
  }

  // (hb ∩ loc) ∪ co ∪ rb, given whether `a` happens before `b`.
  Term at_location(NodeId a, NodeId b, Term happens_before) {
    const Term overwrites =
        program_[b].may_write() ? terms_.both(program_[b].writes, relations_.order().before(a, b)) : kFalse;
    return terms_.both(relations_.locations().overlap(a, b), terms_.either(happens_before, overwrites));
  }

  std::vector<Term> from_access(Vertex from) {
    const NodeId a = events_[from].node;
    const HappensBefore& hb = relations_.happens_before(space_);
    std::vector<Term> edges(events_.size(), kFalse);
    std::unordered_map<NodeId, Term> same_location;
    std::vector<Seed> scb = adjacent(a, kForward);
    if (has_location_here(a)) {
      const Future later = hb.future(a);
      for (const NodeId b : relations_.locations().rivals(a)) {
        same_location[b] = at_location(a, b, later[b]);
        scb.push_back({b, terms_.both(program_[b].guard, same_location[b])});
      }
    }
    std::optional<Future> after_scb;
    std::optional<Future> after_elsewhere;
    for (const Vertex to : targets(from)) {
      const NodeId b = events_[to].node;
      if (program_[a].thread == program_[b].thread && (a < b || !is_fence(b))) {
        edges[to] = truth(a < b);
      } else if (is_fence(b)) {
        if (!after_scb) after_scb = hb.future(scb);
        edges[to] = (*after_scb)[b];
      } else {
        if (!after_elsewhere) after_elsewhere = hb.future(elsewhere(a, kForward));
        const auto [cached, is_new] = before_elsewhere_.try_emplace({b, space_});
        if (is_new) cached->second = elsewhere(b, kBackward);
        edges[to] = reaches_any(*after_elsewhere, cached->second);
        if (same_location.contains(b)) edges[to] = terms_.either(edges[to], same_location[b]);
      }
    }
    return edges;
  }

  // The accesses that follow in `eco` one that is in the given future.
  std::vector<Seed> communicated(const Future& later) {
    std::vector<Seed> found;
    for (const Location& location : relations_.locations().all()) {
      const auto is_later = [&](NodeId access) { return has_location_here(access) && later[access] != kFalse; };
      if (std::ranges::none_of(location.accesses, is_later)) continue;
      std::unordered_map<NodeId, Term> follows;
      for (const NodeId access : location.accesses) found.push_back({access, follows[access] = formula_.fresh()});
      for (const NodeId a : location.accesses) {
        const Term starts = terms_.either(later[a], follows[a]);
        for (const NodeId b : relations_.locations().rivals(a)) {
          const auto [first, second, writes, overlaps, ordered] = relations_.order().communicates(a, b);
          formula_.add({!starts, !first, !second, !writes, !overlaps, !ordered, follows[b]});
        }
      }
    }
    return found;
  }

  std::vector<Term> from_fence(Vertex from) {
    const NodeId fence = events_[from].node;
    const HappensBefore& hb = relations_.happens_before(space_);
    const Future later = hb.future(fence);
    std::optional<Future> after_eco;
    std::vector<Term> edges(events_.size(), kFalse);
    for (const Vertex to : targets(from)) {
      const NodeId b = events_[to].node;
      if (is_fence(b)) {
        if (!after_eco) after_eco = hb.future(communicated(later));
        edges[to] = terms_.either(later[b], (*after_eco)[b]);
        continue;
      }
      edges[to] = reaches_any(later, adjacent(b, kBackward));
      if (!has_location_here(b)) continue;
      for (const NodeId a : relations_.locations().rivals(b)) {
        const Term is_later = terms_.both(later[a], program_[a].guard);
        if (is_later == kFalse) continue;
        const auto [cached, is_new] = futures_.try_emplace(a);
        if (is_new) cached->second = hb.future(a);
        edges[to] = terms_.either(edges[to], terms_.both(is_later, at_location(a, b, cached->second[b])));
      }
    }
    return edges;
  }

  Relations& relations_;
  const Program& program_;
  Terms& terms_;
  Formula& formula_;
  std::unordered_map<ThreadId, std::vector<NodeId>> threads_;
  std::vector<Seed> events_;
  std::array<std::vector<std::vector<const Link*>>, 2> links_;  // by direction and node
  Space space_ = Space::Global;
  std::map<std::pair<NodeId, Space>, std::vector<Seed>> before_elsewhere_;
  std::unordered_map<NodeId, Future> futures_;  // of accesses, each in its own space
};

}  // namespace

void require_seq_cst(Relations& relations) { SeqCst(relations).run(); }

}  // namespace gpubmc::encoder
