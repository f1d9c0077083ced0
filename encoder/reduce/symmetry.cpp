#include "encoder/reduce/symmetry.hpp"

#include <algorithm>

#include "encoder/reduce/canonical_form.hpp"

namespace gpubmc::encoder {
namespace {

bool same_bytes(const Node& a, const Node& b) {
  return b.kind == Node::Kind::Access && a.object == b.object && a.extent.same_as(b.extent);
}

// Which of a thread's nodes to order by: the drawing of a ticket, or else its last write to memory that it watches,
// which for a lock is the release. Ordering by either leaves nothing to search for.
std::optional<size_t> ordering_write(const Program& program, const std::vector<NodeId>& nodes) {
  std::optional<size_t> write;
  for (size_t at = 0; at < nodes.size(); ++at) {
    const Node& node = program[nodes[at]];
    if (!node.may_supply() || !node.extent.offset.is_constant()) continue;
    const auto watches = [&](NodeId other) { return program[other].observed && same_bytes(node, program[other]); };
    if (std::ranges::none_of(nodes, watches)) continue;
    write = at;
    if (node.instruction->op == Op::Update && node.instruction->update != Update::Exchange && node.loaded.exists())
      break;
  }
  return write;
}

// A thread that fails an assertion inside a critical section never makes its release, but must still be ordered ahead
// of the threads that never enter. So threads are also ordered by how far they get towards the write.
std::vector<std::vector<NodeId>> stages_before(const Program& program, const NodesByThread& threads,
                                               const std::vector<ThreadId>& members, size_t write) {
  const std::vector<NodeId>& nodes = threads.at(members[0]);
  std::vector<std::vector<NodeId>> stages;
  for (Term further = program[nodes[write]].guard; write-- > 0;) {
    const Node& node = program[nodes[write]];
    if (node.is_atomic() || node.guard == further || !program.terms->implies(further, node.guard)) continue;
    further = node.guard;
    std::vector<NodeId>& stage = stages.emplace_back();
    for (const ThreadId member : members) stage.push_back(threads.at(member)[write]);
  }
  return stages;
}

// Threads of one shape, each class sorted, and the classes by their first threads. A thread that observes nothing has
// no ordering write, so it is left out.
std::vector<std::vector<ThreadId>> similar_threads(const Program& program, CanonicalForm& form,
                                                   const NodesByThread& threads) {
  std::map<Label, std::vector<ThreadId>> by_shape;
  for (const auto& [thread, nodes] : threads) {
    if (std::ranges::any_of(nodes, [&](NodeId node) { return program[node].observed; }))
      by_shape[form.shape(nodes)].push_back(thread);
  }
  std::vector<std::vector<ThreadId>> classes;
  for (auto& [shape, members] : by_shape) {
    std::ranges::sort(members);
    if (members.size() > 1) classes.push_back(std::move(members));
  }
  std::ranges::sort(classes);
  return classes;
}

// A swap and a rotation generate all permutations.
bool are_interchangeable(CanonicalForm& form, Label original, const std::vector<ThreadId>& members) {
  Renaming rotation;
  for (size_t at = 0; at < members.size(); ++at) rotation[members[at]] = members[(at + 1) % members.size()];
  return form.under({{members[0], members[1]}, {members[1], members[0]}}) == original &&
         (members.size() == 2 || form.under(rotation) == original);
}

SymmetryOrder order_of(const Program& program, const NodesByThread& threads, const std::vector<ThreadId>& members,
                       size_t position) {
  SymmetryOrder order;
  for (const ThreadId member : members) order.writes.push_back(threads.at(member)[position]);
  // A write that is not made can go last, unless an access that is made has to follow it.
  const Node& write = program[order.writes[0]];
  order.unmade_go_last =
      std::ranges::all_of(std::span(threads.at(members[0])).subspan(position + 1), [&](NodeId later) {
        return !same_bytes(write, program[later]) || program.terms->implies(program[later].guard, write.guard);
      });
  if (order.unmade_go_last) order.stages = stages_before(program, threads, members, position);
  return order;
}

}  // namespace

void break_symmetry(Program& program, Context& context) {
  if (std::ranges::none_of(program.nodes, [](const Node& node) { return node.observed; })) return;
  const NodesByThread threads = program.nodes_by_thread();
  CanonicalForm form(program, context.options, threads);
  const std::vector<std::vector<ThreadId>> classes = similar_threads(program, form, threads);
  if (classes.empty())
    context.declined(Reduction::Symmetry, "no two threads that observe contended memory make the same accesses");
  std::optional<Label> original;
  size_t tried = 0;
  for (const std::vector<ThreadId>& members : classes) {
    const std::vector<NodeId>& nodes = threads.at(members[0]);
    const std::optional<size_t> write = ordering_write(program, nodes);
    const auto decline = [&](const std::string& why) {
      context.declined(Reduction::Symmetry, program.where(nodes[write.value_or(0)]) + ": " + why);
    };
    if (!write) {
      decline("similar threads write no constant address that they also read, so there is nothing to order them by");
      continue;
    }
    if (++tried > context.options.thresholds.symmetry_classes)
      return decline("there are too many classes of similar threads to test all");
    context.budget.check();
    if (!original) original = form.under({});
    if (!original)
      return decline("the program reads memory at an address with too many possible values to compare threads");
    if (!are_interchangeable(form, *original, members)) {
      decline("the threads that write here differ in a value, a condition or what they follow");
      continue;
    }
    program.derived.symmetry_orders.push_back(order_of(program, threads, members, *write));
    context.applied(Reduction::Symmetry, "interchangeable threads", members.size());
  }
}

}  // namespace gpubmc::encoder
