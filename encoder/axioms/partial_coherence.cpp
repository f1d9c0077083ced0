#include "encoder/axioms/partial_coherence.hpp"

#include "encoder/formula/acyclic.hpp"

namespace gpubmc::encoder {
namespace {

// As with `hb`, every use of `co` and `rb` is negative.
class LocationEncoder {
 public:
  LocationEncoder(Relations& relations, const Location& location)
      : relations_(relations), accesses_(location.accesses), per_location_(2 * accesses_.size()) {}

  void run() {
    for (Vertex a = 0; a < accesses_.size(); ++a) {
      formula_.budget().check();
      per_location_[reading(a)].push_back({writing(a), kTrue});
      for (Vertex b = 0; b < accesses_.size(); ++b) {
        if (a == b || overlap(a, b) == kFalse) continue;
        if (node(a).may_write() && node(b).may_write()) order_writes(a, b);
        if (node(a).reads() && node(b).may_write()) order_read(a, b);
        if (a < b && node(a).thread == node(b).thread)
          add_arc(writing(a), reading(b), terms_.both(terms_.both(node(a).guard, node(b).guard), overlap(a, b)));
      }
    }
    require_acyclic(formula_, per_location_);
  }

 private:
  // The two halves of an access, in the graph of SC-per-location.
  static Vertex reading(Vertex access) { return 2 * access; }
  static Vertex writing(Vertex access) { return 2 * access + 1; }

  const Node& node(Vertex at) const { return relations_.program[accesses_[at]]; }
  Term overlap(Vertex a, Vertex b) const { return locations_.overlap(accesses_[a], accesses_[b]); }
  Term causes(Vertex a, Vertex b) { return relations_.causality(node(a).space).before(accesses_[a], accesses_[b]); }
  Term morally_strong(Vertex a, Vertex b) const {
    return inclusive(node(a), node(b)) ? locations_.same_extent(accesses_[a], accesses_[b]) : kFalse;
  }

  Term co(NodeId a, NodeId b) {
    Term& holds = co_[{a, b}];
    if (!holds.exists()) holds = relations_.order().before(a, b) == kFalse ? kFalse : formula_.fresh();
    return holds;
  }

  void add_arc(Vertex from, Vertex to, Term guard) {
    if (guard != kFalse) per_location_[from].push_back({to, guard});
  }

  void order_writes(Vertex a, Vertex b) {
    const Term is_first = relations_.order().before(accesses_[a], accesses_[b]);
    const Term meet = terms_.both(terms_.both(node(a).writes, node(b).writes), overlap(a, b));
    const Term ordered = co(accesses_[a], accesses_[b]);
    formula_.add({!meet, !causes(a, b), is_first});
    formula_.add({!meet, !causes(a, b), ordered});
    formula_.add({!meet, !is_first, !morally_strong(a, b), ordered});
    add_arc(writing(a), writing(b), terms_.both(ordered, morally_strong(a, b)));
    for (Vertex c = 0; c < accesses_.size(); ++c) {
      if (c == a || c == b || !node(c).may_write() || overlap(a, c) == kFalse || overlap(b, c) == kFalse) continue;
      formula_.add({!ordered, !co(accesses_[b], accesses_[c]), !overlap(a, c), co(accesses_[a], accesses_[c])});
      if (a < b && a < c) relations_.order().forbid_cycle(std::array{accesses_[a], accesses_[b], accesses_[c]});
    }
  }

  void order_read(Vertex read, Vertex write) {
    const NodeId id = accesses_[write];
    Term rf = kFalse;
    const Term rb = formula_.fresh();
    for (const Piece& piece : relations_.reads_from().pieces(accesses_[read])) {
      const Term hits = terms_.both(node(write).writes, locations_.covers(id, piece.extent));
      for (const auto& [source, chosen] : piece.sources) {
        if (source == id) rf = terms_.either(rf, chosen);
        if (source != id && hits != kFalse)
          formula_.add({!chosen, !hits, source == kNone<NodeId> ? kFalse : !co(source, id), rb});
      }
    }
    if (rf != kFalse) formula_.add({!rf, !relations_.causality(node(read).space).happens_before(accesses_[read], id)});
    formula_.add({!rb, !causes(write, read)});
    const Term is_strong = morally_strong(read, write);
    add_arc(writing(write), reading(read), terms_.both(rf, is_strong));
    add_arc(reading(read), writing(write), terms_.both(rb, is_strong));
    if (node(read).may_write() && is_strong != kFalse) formula_.add({!rb, !is_strong, !co(id, accesses_[read])});
  }

  Relations& relations_;
  const std::vector<NodeId>& accesses_;
  Graph per_location_;
  const Locations& locations_ = relations_.locations();
  Formula& formula_ = relations_.formula;
  Terms& terms_ = relations_.terms;
  std::map<std::pair<NodeId, NodeId>, Term> co_;
};

}  // namespace

void require_partial_coherence(Relations& relations) {
  if (relations.locations().all().empty()) return;
  for (const Location& location : relations.locations().all()) LocationEncoder(relations, location).run();
  for (const Space space : kSpaces)
    require_acyclic(relations.formula, relations.happens_before(space).segments().graph);
}

}  // namespace gpubmc::encoder
