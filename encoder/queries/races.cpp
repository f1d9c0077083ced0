#include <algorithm>

#include "encoder/queries/goals.hpp"

namespace gpubmc::encoder {
namespace {

constexpr size_t kFirstBatch = 4096;
constexpr size_t kLargestBatch = 1 << 16;

}  // namespace

Races::Races(Relations& relations, const Lineups& lineups)
    : relations_(relations),
      lineups_(lineups),
      program_(relations.program),
      parties_(relations.cohorts.size()),
      batch_size_(kFirstBatch) {
  std::map<ObjectId, Place> first_place;
  for (const Node& node : program_.nodes) {
    if (node.kind != Node::Kind::Access || !node.is_atomic()) continue;
    Scope& spread = habits_.try_emplace(node.object, Scope::Warp, node.extent.size).first->second.first;
    spread = std::max(spread, distance(first_place.try_emplace(node.object, node.place).first->second, node.place));
  }
}

// No two calm accesses race.
bool Races::is_calm(NodeId access) const {
  const Node& node = program_[access];
  if (!node.is_atomic()) return false;
  const auto [spread, size] = habits_.at(node.object);
  return node.scope >= spread && node.extent.size == size && node.extent.alignment == size;
}

const std::vector<Races::Party>& Races::parties(CohortId cohort) {
  std::vector<Party>& found = parties_[cohort];
  if (!found.empty()) return found;
  const std::vector<NodeId>& accesses = relations_.cohorts[cohort].accesses;
  const Segments& segments = relations_.happens_before(program_[accesses[0]].space).segments();
  std::map<std::tuple<Vertex, Vertex, Term, Term, bool, Scope, Place, SiteId>, size_t> known;
  for (const NodeId access : accesses) {
    const Node& node = program_[access];
    const bool is_atomic = node.is_atomic();
    const auto [entry, is_new] =
        known.try_emplace({segments.entry(access), segments.exit(access), node.guard, node.writes, is_atomic,
                           is_atomic ? node.scope : Scope::System, is_atomic ? node.place : Place{},
                           relations_.options.all_findings ? node.instruction->site : SiteId{}},
                          found.size());
    if (is_new) found.push_back({access});
    Party& party = found[entry->second];
    if (party.second == kNone<NodeId> && segments.run(access) != segments.run(party.first)) party.second = access;
  }
  return found;
}

void Races::pair_up(const Party& one, const Party& other, std::vector<Goal>& batch) {
  const Space space = program_[one.first].space;
  HappensBefore& hb = relations_.happens_before(space);
  NodeId a = one.first;
  NodeId b = other.first;
  if (hb.segments().run(a) == hb.segments().run(b)) other.second != kNone<NodeId> ? b = other.second : a = one.second;
  if (a == kNone<NodeId> || relations_.static_order.either_way(a, b, space)) return;
  if (hb.segments().exit(a) > hb.segments().exit(b)) std::swap(a, b);

  Terms& terms = relations_.terms;
  const Node& first = program_[a];
  const Node& second = program_[b];
  const Term overlaps = relations_.communication().overlap(a, b);
  const Term alike = first.is_atomic() && second.is_atomic() ? relations_.communication().same_extent(a, b) : kFalse;
  for (const FindingKind kind : {FindingKind::DataRace, FindingKind::ScopeRace}) {
    Term holds = terms.both(overlaps, !alike);
    if (kind == FindingKind::ScopeRace) holds = inclusive(first, second) ? kFalse : alike;
    if (holds == kFalse || !relations_.options.kinds.has(kind)) continue;
    const bool one_stores = first.writes == first.guard || second.writes == second.guard;
    if (!one_stores) holds = terms.both(holds, terms.either(first.writes, second.writes));
    holds = terms.both(terms.both(first.guard, second.guard), holds);
    if (holds == kFalse) continue;
    holds = terms.both(holds, terms.both(hb.separable(a, b, 0), hb.separable(b, a, 1)));
    const std::array sites{first.instruction->site, second.instruction->site};
    const bool by_site = relations_.options.all_findings;
    if (holds != kFalse &&
        asked_.emplace(kind, holds, by_site ? sites[0] : SiteId{}, by_site ? sites[1] : SiteId{}).second)
      batch.push_back({kind, holds, sites, {first.thread, second.thread}});
  }
}

// A pair is made from the side of a party that is not calm; if neither is, from one that writes; then from the first.
std::vector<Goal> Races::next_batch() {
  const Cohorts& cohorts = relations_.cohorts;
  const auto may_write = [&](NodeId access) { return program_[access].may_write(); };
  const auto precedence = [&](NodeId access) { return std::tuple(is_calm(access), !may_write(access), access); };
  std::vector<Goal> batch;
  for (; next_cohort_ < cohorts.size(); ++next_cohort_, next_party_ = 0) {
    if (std::ranges::all_of(cohorts[next_cohort_].accesses, [&](NodeId access) { return is_calm(access); })) continue;
    const std::vector<CohortId> neighbours = cohorts.neighbours(next_cohort_);
    if (neighbours.size() == 1 && cohorts[next_cohort_].accesses.size() == 1) continue;
    for (const std::vector<Party>& own = parties(next_cohort_); next_party_ < own.size(); ++next_party_) {
      if (batch.size() >= batch_size_) {
        batch_size_ = std::min(4 * batch_size_, kLargestBatch);
        return batch;
      }
      const Party& party = own[next_party_];
      if (is_calm(party.first)) continue;
      relations_.formula.budget().check();
      for (const CohortId neighbour : neighbours) {
        if (neighbour == next_cohort_ && lineups_.is_in_line(neighbour)) continue;
        for (const Party& other : parties(neighbour)) {
          if (precedence(party.first) <= precedence(other.first) && (may_write(party.first) || may_write(other.first)))
            pair_up(party, other, batch);
        }
      }
    }
  }
  return batch;
}

}  // namespace gpubmc::encoder
