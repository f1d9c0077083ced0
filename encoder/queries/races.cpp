#include "encoder/queries/races.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

constexpr size_t kLargestBatch = 1 << 16;

// The value by which a store can be excused, if it can.
Term excusing_value(const Node& node) {
  return node.instruction->access.allows_equal && node.agent == kNoAgent ? node.stored : Term{};
}

}  // namespace

std::vector<Goal> stale_loads(Relations& relations) {
  const Program& program = relations.program;
  const AddressClasses& classes = relations.classes;
  Terms& terms = relations.terms;
  const auto launch_of = [&](NodeId id) {
    const Node& node = program[id];
    return std::ranges::upper_bound(program.launches,
                                    node.agent == kNoAgent ? node.thread : program.agents[node.agent].launch);
  };
  std::vector<Goal> goals;
  std::set<std::tuple<Term, SiteId, SiteId>> seen;
  const auto pair_up = [&](NodeId load, NodeId write) {
    const Space space = program[load].space;
    if (!program[write].may_write() || launch_of(load) != launch_of(write) ||
        relations.static_order.before(load, write, space))
      return;
    Term holds =
        terms.both(terms.both(program[load].guard, program[write].writes), relations.locations().overlap(load, write));
    if (holds != kFalse && !relations.static_order.before(write, load, space))
      holds = terms.both(holds, relations.happens_before(space).separable(load, write, 0));
    const std::array sites{program[write].instruction->site, program[load].instruction->site};
    if (holds != kFalse && seen.emplace(holds, sites[0], sites[1]).second)
      goals.push_back({FindingKind::DataRace, holds, sites, {program[write].thread, program[load].thread}});
  };
  for (AddressClassId own = 0; own < classes.size(); ++own) {
    for (const NodeId load : classes[own].accesses) {
      if (!program[load].instruction->access.is_non_coherent) continue;
      relations.formula.budget().check();
      for (const AddressClassId neighbour : classes.neighbours(own)) {
        for (const NodeId write : classes[neighbour].accesses) pair_up(load, write);
      }
    }
  }
  return goals;
}

Races::Races(Relations& relations, const OrderedAccesses& ordered, AgentOrder& agents)
    : relations_(relations),
      ordered_(ordered),
      agents_(agents),
      program_(relations.program),
      representatives_(relations.classes.size()),
      batch_size_(relations.options.thresholds.first_race_batch) {
  for (const Node& node : program_.nodes) {
    if (node.kind != Node::Kind::Access || !node.is_atomic()) continue;
    atomic_summary_.try_emplace(node.object, AtomicSummary{.size = node.extent.size})
        .first->second.scopes.add(node.scope, node.place);
  }
}

// True for an aligned atomic whose scope contains every thread that accesses the object atomically. Two such accesses
// are inclusive and have one extent if they overlap, so they cannot race with each other.
bool Races::scope_covers_all(NodeId access) const {
  const Node& node = program_[access];
  if (!node.is_atomic() || !relations_.options.uses(Reduction::Subsumption)) return false;
  const auto& [scopes, size] = atomic_summary_.at(node.object);
  return node.scope >= scopes.common_scope() && node.extent.size == size && node.extent.alignment == size;
}

const std::vector<Races::Representative>& Races::representatives(AddressClassId address_class) {
  std::vector<Representative>& found = representatives_[address_class];
  if (!found.empty()) return found;
  const std::vector<NodeId>& accesses = relations_.classes[address_class].accesses;
  if (!relations_.options.uses(Reduction::Subsumption)) {
    for (const NodeId access : accesses) found.push_back({access});
    return found;
  }
  const Segments& segments = relations_.happens_before(program_[accesses[0]].space).segments();
  std::map<std::tuple<Vertex, Vertex, Term, Term, Term, bool, Scope, Place, SiteId>, size_t> known;
  for (const NodeId access : accesses) {
    const Node& node = program_[access];
    const bool is_atomic = node.is_atomic();
    const auto [entry, is_new] =
        known.try_emplace({segments.entry(access), segments.exit(access), node.guard, node.writes, excusing_value(node),
                           is_atomic, is_atomic ? node.scope : Scope::System, is_atomic ? node.place : Place{},
                           relations_.options.all_findings ? node.instruction->site : SiteId{}},
                          found.size());
    if (is_new) found.push_back({access});
    Representative& own_side = found[entry->second];
    if (own_side.second == kNone<NodeId> && segments.run(access) != segments.run(own_side.first))
      own_side.second = access;
  }
  relations_.context.applied(Reduction::Subsumption, "accesses whose races another stands for",
                             accesses.size() - found.size());
  if (relations_.options.all_findings)
    std::ranges::stable_sort(found, {}, [&](const Representative& one) { return instruction_of(one)->id; });
  return found;
}

void Races::pair_up(const Representative& one, const Representative& other, std::vector<Goal>& batch) {
  const Space space = program_[one.first].space;
  HappensBefore& hb = relations_.happens_before(space);
  NodeId a = one.first;
  NodeId b = other.first;
  if (hb.segments().run(a) == hb.segments().run(b)) other.second != kNone<NodeId> ? b = other.second : a = one.second;
  if (a == kNone<NodeId> || (!is_asynchronous_ && relations_.static_order.either_way(a, b, space))) return;
  if (hb.segments().exit(a) > hb.segments().exit(b)) std::swap(a, b);

  Terms& terms = relations_.terms;
  const Node& first = program_[a];
  const Node& second = program_[b];
  const Term overlaps = relations_.locations().overlap(a, b);
  const Term alike = first.is_atomic() && second.is_atomic() ? relations_.locations().same_extent(a, b) : kFalse;
  Term is_excused = kFalse;
  if (excusing_value(first).exists() && excusing_value(second).exists() && first.extent.size == second.extent.size)
    is_excused = terms.both(relations_.locations().same_extent(a, b), terms.equal(first.stored, second.stored));
  for (const FindingKind kind : {FindingKind::DataRace, FindingKind::ScopeRace}) {
    Term holds = terms.both(overlaps, !alike);
    if (kind == FindingKind::ScopeRace)
      holds = (program_.is_strict ? inclusive(first, second) : continues_sequence(first, second)) ? kFalse : alike;
    if (holds == kFalse || !relations_.options.kinds.has(kind)) continue;
    const bool one_stores = first.writes == first.guard || second.writes == second.guard;
    if (!one_stores) holds = terms.both(holds, terms.either(first.writes, second.writes));
    holds = terms.both(terms.both(first.guard, second.guard), terms.both(holds, !is_excused));
    if (holds == kFalse) continue;
    holds = terms.both(
        holds, is_asynchronous_ ? agents_.are_unordered(a, b)
                                : terms.both(relations_.may_not_precede(a, b, 0), relations_.may_not_precede(b, a, 1)));
    const std::array sites{first.instruction->site, second.instruction->site};
    const bool by_site = relations_.options.all_findings;
    if (holds != kFalse &&
        asked_.emplace(kind, holds, by_site ? sites[0] : SiteId{}, by_site ? sites[1] : SiteId{}).second)
      batch.push_back({kind, holds, sites, {first.thread, second.thread}});
  }
}

// Each pair is made once: from the side whose scope does not cover all; if that is both, from one that writes; and then
// from the lower id.
void Races::pair_with_all(const Representative& own, std::span<const Representative> others, const IsKnown& is_known,
                          std::vector<Goal>& batch) {
  const auto may_write = [&](NodeId access) { return program_[access].may_write(); };
  const auto precedence = [&](NodeId access) {
    return std::tuple(scope_covers_all(access), !may_write(access), access);
  };
  const bool skips_known = relations_.options.all_findings && relations_.options.uses(Reduction::Subsumption);
  for (auto other = others.begin(); other != others.end();) {
    const Instruction* instruction = instruction_of(*other);
    const auto end =
        !skips_known ? others.end() : std::partition_point(other, others.end(), [&](const Representative& next) {
          return instruction_of(next) == instruction;
        });
    const bool is_plain = !program_[own.first].is_atomic() || !is_atomic(instruction->access.order);
    if (skips_known && is_plain && is_known(instruction_of(own)->site, instruction->site)) other = end;
    for (; other != end; ++other) {
      if (precedence(own.first) <= precedence(other->first) && (may_write(own.first) || may_write(other->first)))
        pair_up(own, *other, batch);
    }
  }
}

std::vector<Goal> Races::next_batch(const IsKnown& is_known) {
  const AddressClasses& classes = relations_.classes;
  std::vector<Goal> batch;
  for (; next_class_ < classes.size(); ++next_class_, next_representative_ = 0) {
    if (std::ranges::all_of(classes[next_class_].accesses, [&](NodeId access) { return scope_covers_all(access); }))
      continue;
    const std::vector<AddressClassId> neighbours = classes.neighbours(next_class_);
    if (neighbours.size() == 1 && classes[next_class_].accesses.size() == 1) continue;
    for (const std::vector<Representative>& own = representatives(next_class_); next_representative_ < own.size();
         ++next_representative_) {
      if (batch.size() >= batch_size_) {
        batch_size_ = std::min(4 * batch_size_, kLargestBatch);
        return batch;
      }
      const Representative& own_side = own[next_representative_];
      if (scope_covers_all(own_side.first)) continue;
      relations_.formula.budget().check();
      for (const AddressClassId neighbour : neighbours) {
        if (neighbour == next_class_ && ordered_.is_totally_ordered(neighbour)) continue;
        pair_with_all(own_side, representatives(neighbour), is_known, batch);
      }
    }
  }
  return batch;
}

}  // namespace gpubmc::encoder
