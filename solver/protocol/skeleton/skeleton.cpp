#include "solver/protocol/skeleton/skeleton.hpp"

#include <algorithm>
#include <set>

#include "solver/protocol/skeleton/expressions.hpp"
#include "solver/protocol/skeleton/processes.hpp"

namespace gpubmc::protocol {
namespace {

using encoder::kTrue;
using encoder::Node;
using encoder::NodeId;
using encoder::Term;

// What is known of all processes before any is described.
struct Layout {
  Layout(const encoder::Program& program, const Roles& roles, const std::vector<Vertex>& graph)
      : processes(find_processes(program, roles, graph)), seats(graph.size()), out(graph.size()) {
    for (uint32_t process = 0; process < processes.size(); ++process) {
      for (uint32_t step = 0; const uint32_t vertex : processes[process]) seats[vertex] = {process, StepId{step++}};
    }
    for (uint32_t to = 0; to < graph.size(); ++to) {
      for (const Arc& arc : graph[to].in) out[arc.vertex].push_back({to, arc.guard, arc.orders});
      if (graph[to].role != Role::Word && graph[to].role != Role::Data) continue;
      for (const NodeId id : graph[to].nodes) {
        const Node& node = program[id];
        const uint32_t user = users.try_emplace(node.object, seats[to].process).first->second;
        if (user != seats[to].process || node.space != Space::Shared || node.is_atomic()) is_public.insert(node.object);
      }
    }
  }

  struct Seat {
    uint32_t process = 0;
    StepId step{};
  };
  std::vector<std::vector<uint32_t>> processes;
  std::vector<Seat> seats;  // by vertex
  std::vector<std::vector<Arc>> out;
  std::unordered_map<ObjectId, uint32_t> users;  // the first of each object
  std::set<ObjectId> is_public;
};

// Describes one process as a class of its own, in which Wait::of is the number of a process. Two processes with the
// same signature are interchangeable, if their constants are allowed for.
class Describer {
 public:
  Describer(const encoder::Program& program, const Roles& roles, const std::vector<Vertex>& graph, const Layout& layout,
            const Options& options)
      : program_(program), roles_(roles), graph_(graph), layout_(layout), exprs_(terms_, options.thresholds, process) {}

  void describe(uint32_t number) {
    number_ = number;
    process.members = 1;
    for (const uint32_t vertex : layout_.processes[number]) add_step(vertex);
    std::set<uint32_t> ended;
    std::set<std::pair<uint32_t, ObjectId>> stored_later;
    for (size_t at = process.steps.size(); at-- > 0;) {
      Step& step = process.steps[at];
      if (step.role.role != Role::Word && step.role.role != Role::Fence) continue;
      step.is_last_of_thread = ended.insert(step.thread).second;
      step.thread_has_fence = fencing_.contains(step.thread);
      if (step.role.role != Role::Word || !step.role.is_strong) continue;
      step.is_continued = stored_later.contains({step.thread, step.node->object});
      if (!step.node->reads() && !releases(step.node->order())) stored_later.emplace(step.thread, step.node->object);
    }
    exprs_.append_shapes(signature);
  }

  ProcessClass process;
  Key signature;

 private:
  StepId current() const { return make_id<StepId>(process.steps.size()); }
  uint32_t rank_of(ThreadId thread) { return ranks_.try_emplace(thread, ranks_.size()).first->second; }

  void add_step(uint32_t at) {
    const Vertex& vertex = graph_[at];
    const Node& node = program_[vertex.nodes[0]];
    Step step{.role = roles_[vertex.nodes[0]], .node = &node, .is_parallel = vertex.is_parallel};
    append(signature, vertex.role, vertex.is_parallel, vertex.in.size());
    for (const Arc& arc : vertex.in) add_wait(step, arc);
    for (const Arc& arc : layout_.out[at]) {
      if (layout_.seats[arc.vertex].process == number_) continue;
      step.is_awaited = true;
      append(signature, arc.vertex, arc.guard.node, arc.guard.addend, arc.orders);
    }
    if (vertex.role != Role::None) {
      step.thread = rank_of(node.thread);
      step.guard = exprs_.of(node.guard);
    }
    append(signature, UINT64_MAX, step.guard);
    if (vertex.role == Role::Data || vertex.role == Role::Word) add_touches(step, vertex);
    if (vertex.role == Role::Word) describe_word(step, vertex.nodes[0]);
    if (vertex.role == Role::Stop) describe_stop(step);
    if (vertex.role == Role::Fence) {
      fencing_.insert(step.thread);
      append(signature, step.thread, node.order(), node.scope, step.role.orders_fences);
    }
    add_to_chain(step);
    process.steps.push_back(std::move(step));
  }

  void add_wait(Step& step, const Arc& arc) {
    const auto [owner, source] = layout_.seats[arc.vertex];
    const bool is_own = owner == number_;
    const ExprId guard = arc.guard == kTrue ? kNone<ExprId> : exprs_.of(arc.guard);
    step.waits.push_back({is_own ? kNone<ClassId> : ClassId{owner}, source, guard, arc.orders});
    if (is_own) process.steps[index(source)].followers.push_back(current());
    append(signature, is_own, is_own ? index(source) : arc.vertex, guard, arc.orders);
  }

  // A step continues a chain that it always waits for, and by preference its own thread's.
  void add_to_chain(Step& step) {
    const Step* before = nullptr;
    for (const Wait& wait : step.waits) {
      if (wait.of != kNone<ClassId> || wait.guard != kNone<ExprId>) continue;
      const Step& source = process[wait.source];
      if (process.chains[source.chain].back() != wait.source) continue;
      if (before == nullptr || source.chain < before->chain) before = &source;
    }
    step.chain = before != nullptr ? before->chain : process.chains.size();
    if (before == nullptr) process.chains.emplace_back();
    step.position = process.chains[step.chain].size();
    process.chains[step.chain].push_back(current());
  }

  // An object that no other process uses is named by the order of first use.
  void append_object(ObjectId object) {
    const bool is_public = layout_.is_public.contains(object);
    append(signature, is_public,
           is_public ? index(object) : own_objects_.try_emplace(object, own_objects_.size()).first->second);
  }

  void add_touches(Step& step, const Vertex& vertex) {
    append(signature, step.node->kind, step.role.can_race);
    for (const NodeId id : vertex.nodes) {
      const Node& node = program_[id];
      const Touch& touch = step.touches.emplace_back(Touch{.object = node.object,
                                                           .bytes = bytes_of(node),
                                                           .thread = rank_of(node.thread),
                                                           .site = node.instruction->site,
                                                           .size = node.extent.size,
                                                           .writes = node.may_write() || node.kind == Node::Kind::Free,
                                                           .is_atomic = node.is_atomic(),
                                                           .is_strong = roles_[id].is_strong});
      if (node.extent.offset.is_constant()) continue;
      step.offsets.push_back(exprs_.of(node.extent.offset));
      append_object(node.object);
      append(signature, step.offsets.back(), touch.thread, touch.size, touch.writes, touch.is_strong);
    }
    append(signature, UINT64_MAX);
  }

  void describe_word(Step& step, NodeId id) {
    const Node& node = program_[id];
    words_[node.thread].emplace_back(id, current());
    step.is_private = !layout_.is_public.contains(node.object);
    step.loaded = exprs_.loaded(node.loaded, current());
    step.can_change = node.may_write();
    step.begins_poll = node.is_atomic();
    if (node.may_write()) {
      step.writes = exprs_.of(node.writes);
      step.stored = exprs_.of(node.stored);
    }
    if (node.may_write() && node.loaded.exists() && node.stored.exists()) {
      const Term rewrites = terms_.equal(node.loaded, node.stored);
      step.can_change = !terms_.implies(node.writes, rewrites);
      step.rewrites = exprs_.of(step.can_change ? rewrites : kTrue);
    }
    append_object(node.object);
    append(signature, step.thread, node.instruction->id, node.extent.size, step.role.is_strong, step.role.level,
           step.role.can_order, step.offsets.empty() ? node.extent.offset.addend : 0, step.loaded, step.writes,
           step.stored, step.rewrites, step.can_change, step.role.field, step.role.kept_bits);
  }

  void describe_stop(Step& step) {
    const encoder::Stop& stop = *step.role.stop;
    step.iteration = current();
    if (stop.ending == Ending::Spinning) {
      step.by_chance = exprs_.of(stop.by_chance);
      const auto& own = words_[stop.thread];
      const auto first = std::ranges::lower_bound(own, std::pair(stop.first_node, StepId{}));
      if (first != own.end()) step.iteration = first->second;
      for (auto later = first; later != own.end(); ++later)
        process.steps[index(later->second)].begins_poll &= later == first;
    }
    append(signature, stop.ending, stop.bound, step.by_chance, step.iteration,
           step.iteration != current() ? step.thread : 0);
  }

  const encoder::Program& program_;
  encoder::Terms& terms_ = *program_.terms;
  const Roles& roles_;
  const std::vector<Vertex>& graph_;
  const Layout& layout_;
  ExpressionBuilder exprs_;
  uint32_t number_ = 0;
  std::unordered_map<ThreadId, uint32_t> ranks_;
  std::unordered_map<ObjectId, uint32_t> own_objects_;
  std::unordered_map<ThreadId, std::vector<std::pair<NodeId, StepId>>> words_;
  std::set<uint32_t> fencing_;
};

// Says whether they differ in a constant.
bool add_member(ProcessClass& into, const ProcessClass& member) {
  bool differs = false;
  for (size_t at = 0; at < into.constants.size(); ++at) {
    std::vector<uint64_t>& values = into.constants[at];
    if (values.size() == 1 && values[0] == member.constants[at][0]) continue;
    values.resize(into.members, values[0]);
    values.push_back(member.constants[at][0]);
    differs = true;
  }
  for (size_t at = 0; at < into.steps.size(); ++at) {
    for (Touch touch : member.steps[at].touches) {
      touch.member = into.members;
      into.steps[at].touches.push_back(touch);
    }
  }
  ++into.members;
  return differs;
}

}  // namespace

Skeleton skeleton_of(const encoder::Program& program, const Roles& roles, const std::vector<Vertex>& graph,
                     const Options& options, Likeness likeness) {
  const Layout layout(program, roles, graph);
  Skeleton skeleton;
  Interner signatures;
  std::vector<ClassId> class_of;
  for (uint32_t number = 0; number < layout.processes.size(); ++number) {
    Describer describer(program, roles, graph, layout, options);
    describer.describe(number);
    if (!options.uses(Reduction::Symmetry)) append(describer.signature, number);
    if (likeness == Likeness::Exact) {
      for (const std::vector<uint64_t>& constant : describer.process.constants)
        append(describer.signature, constant[0]);
    }
    const auto [id, is_new] = signatures.intern(describer.signature);
    class_of.push_back(ClassId{id});
    if (is_new) {
      skeleton.classes.push_back(std::move(describer.process));
    } else {
      skeleton.has_differing_constants |= add_member(skeleton.classes[id], describer.process);
    }
  }
  // A step that waits for one member of a class waits for all, since their signatures name it.
  const auto parts = [](const Wait& wait) { return std::tuple(wait.of, wait.source, wait.guard, wait.orders); };
  for (ProcessClass& process : skeleton.classes) {
    for (Step& step : process.steps) {
      for (Wait& wait : step.waits) {
        if (wait.of != kNone<ClassId>) wait.of = class_of[index(wait.of)];
      }
      std::ranges::sort(step.waits, {}, parts);
      step.waits.erase(std::ranges::unique(step.waits, {}, parts).begin(), step.waits.end());
    }
  }
  return skeleton;
}

}  // namespace gpubmc::protocol
