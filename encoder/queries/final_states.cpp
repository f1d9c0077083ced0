#include "encoder/queries/final_states.hpp"

#include <algorithm>
#include <set>

#include "core/model/barriers.hpp"
#include "encoder/lemmas/lasting_value.hpp"

namespace gpubmc::encoder {
namespace {

// The thread has neither exited nor is it waiting.
bool is_cut(Ending ending) { return ending >= Ending::Bound; }

template <class Stops, class Predicate>
Term any_stop(Terms& terms, const Stops& stops, Predicate wanted) {
  Term any = kFalse;
  for (const Stop& stop : stops) {
    if (wanted(stop)) any = terms.either(any, stop.guard);
  }
  return any;
}

Term any_stop(Relations& relations, Ending ending) {
  return any_stop(relations.terms, relations.program.stops, [&](const Stop& stop) { return stop.ending == ending; });
}

Goal goal_at(FindingKind kind, const Stop& stop, Term holds) {
  return {kind, holds, {stop.site, kNone<SiteId>}, {stop.thread, stop.thread}};
}

std::vector<Goal> stops_as_goals(const Program& program, Ending ending, FindingKind kind) {
  std::vector<Goal> goals;
  std::set<std::pair<Term, SiteId>> seen;
  for (const Stop& stop : program.stops) {
    if (stop.ending == ending && seen.emplace(stop.guard, stop.site).second)
      goals.push_back(goal_at(kind, stop, stop.guard));
  }
  return goals;
}

void add_uses_after_free(Relations& relations, std::vector<Goal>& goals) {
  const Program& program = relations.program;
  Terms& terms = relations.terms;
  std::multimap<ObjectId, NodeId> frees;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    if (program.nodes[at].kind == Node::Kind::Free) frees.emplace(program.nodes[at].object, make_id<NodeId>(at));
  }
  std::set<std::tuple<Term, SiteId, SiteId>> seen;
  for (size_t at = 0; at < program.nodes.size() && !frees.empty(); ++at) {
    const auto use = make_id<NodeId>(at);
    const Node& user = program[use];
    if (user.kind != Node::Kind::Access && user.kind != Node::Kind::Free) continue;
    for (auto [entry, end] = frees.equal_range(user.object); entry != end; ++entry) {
      const NodeId free = entry->second;
      Term holds = terms.both(user.guard, program[free].guard);
      if (user.kind == Node::Kind::Free ? use <= free : relations.static_order.before(use, free, Space::Global))
        continue;
      if (user.kind == Node::Kind::Access && !relations.static_order.before(free, use, Space::Global))
        holds = terms.both(holds, relations.may_not_precede(use, free, 0));
      const std::array sites{user.instruction->site, program[free].instruction->site};
      if (holds != kFalse && seen.emplace(holds, sites[0], sites[1]).second)
        goals.push_back({FindingKind::InvalidAccess, holds, sites, {user.thread, program[free].thread}});
    }
  }
}

// A thread that waits at a barrier for ever has diverged only if nothing could still release it: a block-mate has
// exited or waits at another instance (the barrier is doomed), or all threads concerned have come to rest (it is
// settled). One that was cut or that spins might yet have arrived.
std::vector<Goal> divergences(Relations& relations) {
  Terms& terms = relations.terms;
  const std::vector<Stop>& stops = relations.program.stops;
  std::map<ThreadId, std::vector<std::reference_wrapper<const Stop>>> blocks;
  for (const Stop& stop : stops) {
    if (stop.ending == Ending::AtBarrier) blocks[stop.block];
  }
  if (blocks.empty()) return {};
  for (const Stop& stop : stops) {
    if (const auto block = blocks.find(stop.block); block != blocks.end()) block->second.emplace_back(stop);
  }
  const auto is_unsettled = [](const Stop& stop) { return is_cut(stop.ending) || stop.ending == Ending::Spinning; };
  const Term nobody_moves = !any_stop(terms, stops, is_unsettled);
  std::vector<Goal> goals;
  for (const auto& [first, own] : blocks) {
    const Term is_settled = terms.either(nobody_moves, !any_stop(terms, own, [&](const Stop& stop) {
                                           const bool waits_beyond = stop.ending == Ending::AtBarrier
                                                                         ? stop.participants == Participants::Counted
                                                                         : stop.ending == Ending::Joining;
                                           return is_unsettled(stop) || waits_beyond;
                                         }));
    Term is_doomed = any_stop(terms, own, [&](const Stop& stop) {
      return stop.ending == Ending::Exited && !excuses_exited(Participants::Block, relations.options);
    });
    std::map<std::pair<Participants, Instance>, Goal> waits;
    for (const Stop& stop : own) {
      if (stop.ending != Ending::AtBarrier) continue;
      Goal& wait =
          waits.try_emplace({stop.participants, stop.instance}, goal_at(FindingKind::BarrierDivergence, stop, kFalse))
              .first->second;
      wait.holds = terms.either(wait.holds, stop.guard);
    }
    for (Term earlier = kFalse; const auto& [where, wait] : waits) {
      if (where.first != Participants::Block) continue;
      is_doomed = terms.either(is_doomed, terms.both(earlier, wait.holds));
      earlier = terms.either(earlier, wait.holds);
    }
    for (auto& [where, wait] : waits) {
      const Term is_final = where.first == Participants::Counted ? nobody_moves : is_settled;
      wait.holds =
          terms.both(wait.holds, where.first == Participants::Block ? terms.either(is_doomed, is_final) : is_final);
      if (wait.holds != kFalse) goals.push_back(wait);
    }
  }
  return goals;
}

// A literal under which every thread that spins is stuck: no write follows a read of its last iteration, but for those
// of waiting iterations.
Term spinners_are_stuck(Relations& relations) {
  const Program& program = relations.program;
  Terms& terms = relations.terms;
  const auto threads = program.nodes_by_thread();
  const Term stuck = relations.formula.fresh();
  std::map<NodeId, Term> is_waiting;
  for (const Stop& stop : program.stops) {
    if (stop.ending != Ending::Spinning) continue;
    relations.formula.add({!stuck, !stop.guard, !stop.by_chance});
    const auto own = threads.find(stop.thread);
    if (own == threads.end()) continue;
    for (auto at = std::ranges::lower_bound(own->second, stop.first_node);
         at != own->second.end() && *at < stop.end_node; ++at) {
      Term& waiting = is_waiting.try_emplace(*at, kFalse).first->second;
      waiting = terms.either(waiting, stop.guard);
    }
  }
  std::map<AddressClassId, Term> lasting;
  for (const auto& [read, waiting] : is_waiting) {
    if (!program[read].reads() || program[read].guard == kFalse || !relations.locations().is_ordered(read)) continue;
    const Term watches = terms.both(stuck, terms.both(waiting, program[read].guard));
    if (const AddressClassId address_class = relations.classes.of(read);
        relations.options.uses(Reduction::Lemmas) && relations.locations().is_alone(address_class) &&
        program[read].loaded.exists()) {
      Term& value = lasting[address_class];
      if (!value.exists()) value = lasting_value(relations, relations.classes[address_class], is_waiting, stuck);
      relations.formula.add({!watches, terms.equal(program[read].loaded, value)});
    }
    for (const NodeId write : relations.locations().rivals(read)) {
      if (!program[write].may_write()) continue;
      const auto excuse = is_waiting.find(write);
      relations.formula.add({!watches, !program[write].writes, !relations.locations().overlap(read, write),
                             excuse == is_waiting.end() ? kFalse : excuse->second, relations.has_seen(read, write)});
    }
  }
  return stuck;
}

// Hangs, or else the divergences of threads that wait for ever for the other members of a split barrier or a product.
std::vector<Goal> endless_waits(Relations& relations, FindingKind kind) {
  Terms& terms = relations.terms;
  const std::vector<Stop>& stops = relations.program.stops;
  const auto waits = [&](const Stop& stop) {
    return (stop.ending == Ending::Spinning || stop.ending == Ending::Joining) &&
           stop.waits_for_members == (kind == FindingKind::BarrierDivergence);
  };
  if (std::ranges::none_of(stops, waits)) return {};
  const Term all_wait = !any_stop(terms, stops, [](const Stop& stop) { return is_cut(stop.ending); });
  const Term some_spin = any_stop(
      terms, stops, [](const Stop& stop) { return stop.ending == Ending::Spinning && !stop.waits_for_members; });
  const Term for_ever =
      any_stop(relations, Ending::Spinning) == kFalse ? all_wait : terms.both(all_wait, spinners_are_stuck(relations));
  const Term at_barrier = any_stop(
      terms, stops, [](const Stop& stop) { return stop.ending == Ending::AtBarrier || stop.waits_for_members; });
  const Term join_for_ever = terms.both(all_wait, terms.both(!some_spin, !at_barrier));
  const auto warpgroup = [&](const Stop& stop) {
    return std::pair(stop.block, warpgroup_of(index(stop.thread) - index(stop.block), relations.program.warp_size));
  };
  std::map<std::pair<ThreadId, uint32_t>, Term> spins_in;
  for (const Stop& stop : stops) {
    if (stop.ending != Ending::Spinning || stop.waits_for_members) continue;
    Term& spins = spins_in.try_emplace(warpgroup(stop), kFalse).first->second;
    spins = terms.either(spins, stop.guard);
  }
  // A member that spins might yet have come.
  const auto member_spins = [&](const Stop& stop) {
    if (!stop.waits_for_members) return kFalse;
    return stop.ending == Ending::Joining ? spins_in.try_emplace(warpgroup(stop), kFalse).first->second : some_spin;
  };
  std::vector<Goal> goals;
  for (const Stop& stop : stops) {
    const bool joins = stop.ending == Ending::Joining && !stop.waits_for_members;
    if (!waits(stop) || (joins && !relations.program.joins_can_cycle)) continue;
    const Term is_endless = joins ? join_for_ever : terms.both(for_ever, !member_spins(stop));
    if (const Term holds = terms.both(stop.guard, is_endless); holds != kFalse)
      goals.push_back(goal_at(kind, stop, holds));
  }
  return goals;
}

}  // namespace

std::vector<Goal> goals_of(Relations& relations, FindingKind kind) {
  if (kind == FindingKind::BarrierDivergence) {
    std::vector<Goal> goals = stops_as_goals(relations.program, Ending::Mismatch, kind);
    std::ranges::copy(divergences(relations), std::back_inserter(goals));
    std::ranges::copy(endless_waits(relations, kind), std::back_inserter(goals));
    return goals;
  }
  if (kind == FindingKind::Hang) return endless_waits(relations, kind);
  if (kind == FindingKind::Assertion) return stops_as_goals(relations.program, Ending::Assertion, kind);
  std::vector<Goal> goals = stops_as_goals(relations.program, Ending::Fault, kind);
  add_uses_after_free(relations, goals);
  return goals;
}

Term escapes_assumptions(Relations& relations) {
  const Term escapes = !any_stop(relations, Ending::Assume);
  if (escapes.is_constant() || any_stop(relations, Ending::Spinning) == kFalse) return escapes;
  return relations.terms.both(escapes, spinners_are_stuck(relations));
}

Term all_exit(Relations& relations) {
  return !any_stop(relations.terms, relations.program.stops,
                   [](const Stop& stop) { return stop.ending != Ending::Exited; });
}

}  // namespace gpubmc::encoder
