#include "solver/protocol/skeleton/roles.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/ir/scope_summary.hpp"

namespace gpubmc::protocol {
namespace {

using encoder::Node;
using encoder::Term;

// How the program uses one object.
struct Usage {
  Bytes observed;
  Bytes written;
  Bytes plain;  // what is accessed other than by strong accesses
  // By offset, or all under 0 unless the atomics are at constant addresses and of one size.
  std::map<uint64_t, ScopeSummary> scopes;
  std::set<uint8_t> atomic_sizes;
  bool has_moving_atomic = false;
  bool has_misaligned_atomic = false;
  std::set<const ThreadId*> writing_launches;

  bool has_mixed_atomics() const { return atomic_sizes.size() > 1 || has_misaligned_atomic; }
  ScopeSummary& scopes_of(const Node& node) {
    return scopes[has_moving_atomic || has_mixed_atomics() ? 0 : node.extent.offset.addend];
  }
};

bool touches_memory(const Node& node) {
  return (node.kind == Node::Kind::Access || node.kind == Node::Kind::Free) && node.guard != encoder::kFalse;
}

bool is_atomic_access(const Node& node) { return node.kind == Node::Kind::Access && node.is_atomic(); }
bool writes(const Node& node) { return node.may_write() || node.kind == Node::Kind::Free; }

const ThreadId* launch_of(const encoder::Program& program, const Node& node) {
  return &*std::prev(std::ranges::upper_bound(program.launches, node.thread));
}

std::map<ObjectId, Usage> usage_of(const encoder::Program& program) {
  std::map<ObjectId, Usage> objects;
  for (const Node& node : program.nodes) {
    if (!touches_memory(node)) continue;
    Usage& usage = objects[node.object];
    if (writes(node)) {
      usage.written.add(*program.terms, node);
      usage.writing_launches.insert(launch_of(program, node));
    }
    if (!is_atomic_access(node)) continue;
    usage.atomic_sizes.insert(node.extent.size);
    usage.has_moving_atomic |= !node.extent.offset.is_constant();
    usage.has_misaligned_atomic |= node.extent.alignment != node.extent.size;
  }
  for (const Node& node : program.nodes) {
    if (touches_memory(node) && is_atomic_access(node))
      objects[node.object].scopes_of(node).add(node.scope, node.place);
  }
  return objects;
}

// Scopes are judged by one place for each thread.
void require_fixed_places(const encoder::Program& program) {
  std::unordered_map<ThreadId, Place> places;
  for (const Node& node : program.nodes) {
    if (node.is_atomic() && places.try_emplace(node.thread, node.place).first->second != node.place)
      throw Declined("a thread moves to another block between its atomics");
  }
}

// The reads that can synchronise or whose values steer something, the writes that they may read, and so on.
void cast_words(const encoder::Program& program, std::map<ObjectId, Usage>& objects, Roles& roles) {
  encoder::Terms& terms = *program.terms;
  std::unordered_set<encoder::TermId> needed;
  const auto is_needed = [&](Term term) { return needed.contains(term.node); };
  const auto need = [&](Term root) {
    encoder::bottom_up(terms, root, is_needed, [&](Term term) { needed.insert(term.node); });
  };
  for (const encoder::Link& link : program.links) need(link.guard);
  for (const encoder::Stop& stop : program.stops) need(stop.by_chance);
  for (const Node& node : program.nodes) {
    for (const Term term : {node.guard, node.extent.offset}) need(term);
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t at = program.nodes.size(); at-- > 0;) {
      const Node& node = program.nodes[at];
      if (node.kind != Node::Kind::Access || !touches_memory(node) || roles.of_nodes[at].role == Role::Word) continue;
      Bytes& observed = objects[node.object].observed;
      const bool is_observed = (node.observed && node.is_atomic()) || is_needed(node.loaded);
      if (!is_observed && !(node.may_write() && observed.meet(terms, node))) continue;
      if (node.reads()) observed.add(terms, node);
      for (const Term term : {node.writes, node.stored}) need(term);
      roles.of_nodes[at].role = Role::Word;
      has_grown = true;
    }
  }
}

void cast_fences(const encoder::Program& program, const Options& options, Roles& roles) {
  const auto is_seq_cst_fence = [](const Node& node) {
    return node.kind == Node::Kind::Fence && node.order() == Order::SeqCst;
  };
  std::set<ThreadId> actors;
  ScopeSummary fences;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (roles.of_nodes[at].role == Role::Word && roles.of_nodes[at].is_strong) actors.insert(node.thread);
    if (is_seq_cst_fence(node)) fences.add(node.scope, node.place);
  }
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (node.kind != Node::Kind::Fence || (node.instruction->access.spaces & roles.spaces) != roles.spaces) continue;
    NodeRole& own = roles.of_nodes[at];
    own.orders_fences = is_seq_cst_fence(node) && node.scope >= fences.common_scope();
    if ((own.orders_fences && options.rules().seq_cst_fences_synchronise) || actors.contains(node.thread))
      own.role = Role::Fence;
  }
}

}  // namespace

Roles::Roles(const encoder::Program& program, const Options& options) : of_nodes(program.nodes.size()) {
  require_fixed_places(program);
  std::map<ObjectId, Usage> objects = usage_of(program);
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (!touches_memory(node)) continue;
    Usage& usage = objects[node.object];
    NodeRole& own = of_nodes[at];
    spaces = spaces | only(node.space);
    if (is_atomic_access(node)) {
      own.level = usage.scopes_of(node).common_scope();
      own.is_strong = node.scope >= own.level && !usage.has_mixed_atomics();
    }
    if (!own.is_strong) usage.plain.add(*program.terms, node);
    if (node.instruction->access.is_non_coherent && usage.writing_launches.contains(launch_of(program, node)))
      throw Declined(program.where(make_id<encoder::NodeId>(at)) + ": this load's launch writes its object");
  }
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (!touches_memory(node)) continue;
    const Usage& usage = objects[node.object];
    NodeRole& own = of_nodes[at];
    own.can_race = usage.plain.meet(*program.terms, node) && usage.written.meet(*program.terms, node);
    own.can_order = own.is_strong && (node.instruction->access.spaces_at(node.space) & spaces) == spaces;
    if (own.can_race) own.role = Role::Data;
  }
  cast_words(program, objects, *this);
  cast_fences(program, options, *this);
  for (const encoder::Stop& stop : program.stops) {
    if (stop.node != kNone<encoder::NodeId>) of_nodes[index(stop.node)] = {.role = Role::Stop, .stop = &stop};
  }
}

}  // namespace gpubmc::protocol
