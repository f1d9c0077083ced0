#include "encoder/queries/agent_order.hpp"

#include <algorithm>

#include "core/model/proxies.hpp"
#include "encoder/axioms/no_thin_air.hpp"

namespace gpubmc::encoder {
namespace {

Path path_of(const Program& program, const Node& node) {
  return path_of(node.agent == kNoAgent ? AgentKind::None : program.agents[node.agent].kind,
                 node.instruction->access.barrier_use);
}

// Where an access counts as being for `hb`: at each lane's arrival if any lane may make it.
std::vector<NodeId> places_of(const Program& program, NodeId access) {
  const Node& node = program[access];
  const bool by_any_lane =
      node.agent != kNoAgent && node.instruction->access.by_any_lane && !program.agents[node.agent].lanes.empty();
  return by_any_lane ? program.agents[node.agent].lanes : std::vector{access};
}

}  // namespace

const std::vector<Term>& AgentOrder::closed_under_xb(size_t which_set) {
  std::vector<Term>& holds = sets_[which_set];
  if (!holds.empty()) return holds;
  Formula& formula = relations_.formula;
  if (!reads_from_) reads_from_ = reads_from_steps(relations_);
  formula.comment("a set of events that is closed under xb");
  for (size_t node = 0; node < program_.nodes.size(); ++node) holds.push_back(formula.fresh());
  for (const std::vector<Link>* steps : std::array<const std::vector<Link>*, 2>{&program_.links, &*reads_from_}) {
    for (const Link& step : *steps) formula.add({!holds[index(step.from)], !step.guard, holds[index(step.to)]});
  }
  return holds;
}

Term AgentOrder::may_not_execute_before(NodeId a, NodeId b, size_t which_set) {
  if (relations_.static_order.before(a, b, program_[a].space)) return kFalse;
  const std::vector<Term>& holds = closed_under_xb(which_set);
  return terms_.both(holds[index(a)], !holds[index(b)]);
}

Term AgentOrder::is_unordered(NodeId a, NodeId b, size_t direction) {
  const Node& first = program_[a];
  const Node& second = program_[b];
  HappensBefore& hb = relations_.happens_before(first.space);
  const std::vector<NodeId> sources = places_of(program_, a);
  const std::vector<NodeId> targets = places_of(program_, b);
  // Only generic accesses write on some of their paths, and whether the second of those does makes no difference.
  const auto lacks = [&](bool first_writes) {
    Needed need =
        needed({path_of(program_, first), first_writes, first.place.block},
               {path_of(program_, second), second.may_write(), second.place.block, second.space}, program_.is_strict);
    // An update reads what the first wrote.
    if (first_writes && second.reads()) need = std::max(need, Needed::Hb);
    if (need == Needed::Xb) return may_not_execute_before(a, b, 2 * direction);
    if (need == Needed::Hb && sources[0] == a && targets[0] == b && relations_.static_order.before(a, b, first.space))
      return kFalse;
    Term any = kFalse;
    for (const NodeId from : sources) {
      for (const NodeId to : targets)
        any = terms_.either(
            any, need == Needed::Fence ? hb.unfenced(from, to, direction) : hb.separable(from, to, direction));
    }
    return any;
  };
  if (!first.may_write() || first.writes == first.guard) return lacks(first.may_write());
  return terms_.select(first.writes, lacks(true), lacks(false));
}

// Some common byte has no agent's write between the two.
Term AgentOrder::is_not_overwritten(NodeId a, NodeId b, size_t direction) {
  const AddressClasses& classes = relations_.classes;
  std::vector<std::pair<NodeId, Term>> between;
  for (const AddressClassId neighbour : classes.neighbours(classes.of(a))) {
    for (const NodeId write : classes[neighbour].accesses) {
      const Node& node = program_[write];
      if (write == a || write == b || node.agent == kNoAgent || node.is_atomic() || !node.may_write()) continue;
      const Term is_outside = terms_.either(may_not_execute_before(a, write, 2 * direction),
                                            may_not_execute_before(write, b, 2 * direction + 1));
      between.emplace_back(write, terms_.both(node.writes, !is_outside));
    }
  }
  if (between.empty()) return kTrue;
  Term any = kFalse;
  for (unsigned at = 0; at < program_[a].extent.size; ++at) {
    const Extent byte = piece_of(program_[a].extent, at, 1);
    Term is_left = overlap(terms_, byte, program_[b].extent);
    for (const auto& [write, lies_between] : between)
      is_left = terms_.both(is_left, !terms_.both(lies_between, overlap(terms_, byte, program_[write].extent)));
    any = terms_.either(any, is_left);
  }
  return any;
}

Term AgentOrder::are_unordered(NodeId a, NodeId b) {
  const bool are_of_one_warp =
      places_of(program_, a)[0] != a && places_of(program_, b)[0] != b && program_[a].place == program_[b].place;
  if (program_[a].thread == program_[b].thread || are_of_one_warp) return kFalse;
  Term holds = is_unordered(a, b, 0);
  if (holds != kFalse) holds = terms_.both(holds, is_unordered(b, a, 1));
  if (holds != kFalse) holds = terms_.both(holds, is_not_overwritten(a, b, 0));
  return holds == kFalse ? kFalse : terms_.both(holds, is_not_overwritten(b, a, 1));
}

std::vector<Goal> AgentOrder::lapses() {
  std::vector<Goal> goals;
  for (size_t at = 0; at < program_.nodes.size(); ++at) {
    const Node& access = program_.nodes[at];
    if (access.visited == kNone<ThreadId>) continue;
    const std::vector<Term>& holds = closed_under_xb(0);
    const BlockEnds& block = program_.blocks.at(access.visited);
    Term is_late = terms_.both(block.has_exited, holds[at]);
    for (const NodeId exit : block.exits) is_late = terms_.both(is_late, !holds[index(exit)]);
    const Term is_early = terms_.both(holds[index(block.start)], !holds[at]);
    const SiteId site = access.instruction->site;
    goals.push_back({FindingKind::InvalidAccess,
                     terms_.both(access.guard, terms_.either(is_early, is_late)),
                     {site, site},
                     {access.thread, access.visited}});
  }
  return goals;
}

Concessions possible_concessions(const Program& program) {
  Concessions possible = program.concessions;
  bool has_copy = false;
  bool has_async_read = false;
  for (const Node& node : program.nodes) {
    if (node.kind != Node::Kind::Access || program.is_strict) continue;
    const Path path = path_of(program, node);
    has_copy = has_copy || (path == Path::Copy && node.may_write());
    has_async_read = has_async_read || (path == Path::AsyncProxy && !node.may_write());
    if (path == Path::AsyncProxy && node.may_write()) possible.add(Concession::WriteAfterUse);
    const BarrierUse use = node.space == Space::Shared ? node.instruction->access.barrier_use : BarrierUse::None;
    if (use == BarrierUse::Init) possible.add(Concession::BarrierReuse);
    if (use != BarrierUse::Step) continue;
    possible.add(Concession::UntestedPhase);
    if (program.has_clusters) possible.add(Concession::BarrierScopes);
  }
  if (has_copy && has_async_read) possible.add(Concession::ReadWithoutFence);
  return possible;
}

}  // namespace gpubmc::encoder
