#include "encoder/unroll/program_builder.hpp"

#include <algorithm>

#include "core/support/invariant.hpp"

namespace gpubmc::encoder {

NodeId ProgramBuilder::add_node(const Node& node) {
  program_.nodes.push_back(node);
  return make_id<NodeId>(program_.nodes.size() - 1);
}

void ProgramBuilder::link(const Frontier& from, NodeId to, Term guard, Spaces spaces) {
  constexpr std::array kRoles{Spaces::Global, Spaces::Shared, Spaces::None};
  const size_t before = program_.links.size();
  for (size_t role = 0; role < from.size(); ++role) {
    const Spaces wanted = kRoles[role] & spaces;
    if (wanted == Spaces::None && kRoles[role] != Spaces::None) continue;
    const auto same = std::find_if(program_.links.begin() + static_cast<ptrdiff_t>(before), program_.links.end(),
                                   [&](const Link& added) { return added.from == from[role]; });
    if (same == program_.links.end()) {
      program_.links.push_back({from[role], to, guard, wanted});
    } else if (wanted != Spaces::None) {
      same->spaces = Spaces::All;
    }
  }
}

Node& ProgramBuilder::append(SymbolicState& state, Node::Kind kind, Term guard) {
  Thread& thread = thread_of(state);
  Node node{.kind = kind, .guard = guard, .place = state.place};
  if (kind != Node::Kind::SyncPoint) {
    node = {kind, guard, thread.id, state.place, scope_of(state), &state.current(), state.instance()};
  }
  node.agent = thread.as_agent.number;
  const NodeId id = add_node(node);
  if (NodeId& last_read = thread.as_agent.last_read;
      thread.is_agent() && thread.grid().origin.kind == AgentKind::BulkStore && state.current().op == Op::Load) {
    link({last_read, last_read, thread.frontier.back()}, id);
    last_read = thread.frontier.back() = id;
  } else {
    link(thread.frontier, id);
    thread.frontier.fill(id);
  }
  return program_.nodes.back();
}

NodeId ProgramBuilder::bridge(Thread& thread, const Node& node) {
  const NodeId id = add_node(node);
  link(thread.frontier, id);
  thread.frontier.fill(id);
  return id;
}

Term ProgramBuilder::variable(const SymbolicState& state, unsigned width, uint64_t at_most) {
  const Term made = program_.terms->variable(width, at_most);
  if (!made.is_constant()) program_.owners.emplace_back(made.node, state.thread_data().id);
  return made;
}

void ProgramBuilder::add_choice(const SymbolicState& state, Term value) {
  program_.choices.push_back({{state.thread_data().id, state.instance()}, state.guard(), value});
}

Scope ProgramBuilder::scope_of(const SymbolicState& state) const {
  const AccessMode& mode = state.current().access;
  if (mode.scope != Scope::Ambient) return options_.effective(mode.scope);
  invariant(!is_atomic(mode.order) || state.ambient_scope.is_constant(), "an atomic's ambient scope has been split");
  return options_.effective(static_cast<Scope>(state.ambient_scope.addend));
}

}  // namespace gpubmc::encoder
