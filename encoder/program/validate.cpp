#include "encoder/program/validate.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/support/invariant.hpp"

namespace gpubmc::encoder {
namespace {

class Validator {
 public:
  Validator(const Program& program, std::string_view stage) : program_(program), stage_(stage) {}

  void run() {
    each("node", program_.nodes);
    each("link", program_.links);
    each("stop", program_.stops);
    each("choice", program_.choices);
    each("symmetry order", program_.derived.symmetry_orders);
    each("counter", program_.derived.counters);
    each("forced coherence order", program_.derived.forced_coherence);
    each("set of monotone updates", program_.derived.monotone_updates);
  }

 private:
  template <class Item>
  void each(std::string_view kind, const std::vector<Item>& items) {
    kind_ = kind;
    for (number_ = 0; number_ < items.size(); ++number_) check(items[number_]);
  }

  void require(bool holds, std::string_view claim) const {
    if (holds) return;
    invariant_broken("after " + std::string(stage_) + ", in " + std::string(kind_) + " " + std::to_string(number_) +
                     ": " + std::string(claim));
  }

  bool has_width(Term term, unsigned width) const {
    if (term.width != width || term.addend > mask_of(width) || index(term.node) >= program_.terms->size()) return false;
    return term.is_constant() || (*program_.terms)[term].width == width;
  }
  bool is_node(NodeId id) const { return index(id) < program_.nodes.size(); }

  void check(const Node& node) const {
    require(has_width(node.guard, 1) && has_width(node.writes, 1), "guards are Booleans");
    require(node.guard != kFalse || !node.may_write(), "what is never executed never writes");
    const bool is_shared = node.kind == Node::Kind::SyncPoint || node.kind == Node::Kind::Bridge;
    require(is_shared == (node.thread == kNone<ThreadId>) && is_shared == (node.instruction == nullptr),
            "just the events of threads have a thread and an instruction");
    require(!node.is_atomic() || node.scope <= Scope::System, "an atomic event has a definite scope");
    if (node.kind == Node::Kind::Access) return check_access(node);
    require(!node.may_write() && !node.loaded.exists() && !node.stored.exists(), "only an access reads or writes");
  }

  void check_access(const Node& node) const {
    const Extent& extent = node.extent;
    require(is_access(node.instruction->op) && extent.size == node.instruction->access_size(),
            "it has its instruction's size");
    require(std::has_single_bit(extent.alignment) && extent.alignment <= extent.size, "its alignment divides its size");
    require(has_width(extent.offset, 64), "its offset has 64 bits");
    require(extent.range.first <= extent.range.last && extent.range.span() >= extent.size - 1U,
            "its range has room for it");
    for (const Term value : {node.loaded, node.stored})
      require(!value.exists() || has_width(value, 8 * extent.size), "its values are as wide as it is");
    require(node.reads() || !node.loaded.exists(), "a store loads nothing");
    require(!only_reads(node.instruction->op) || !node.may_write(), "a load writes nothing");
    require(!node.is_silent || (node.is_atomic() && node.reads()), "only an atomic update is silent");
    require(program_.initial.contains(node.object), "its object has initial contents");
  }

  void check(const Link& link) const {
    require(link.from < link.to && is_node(link.to), "links go from a lower id to a higher one");
    require(has_width(link.guard, 1), "guards are Booleans");
    require(!link.awaits_exit || link.spaces == Spaces::None, "waiting for an exit orders no memory");
  }

  void check(const Stop& stop) const {
    require(has_width(stop.guard, 1) && has_width(stop.by_chance, 1), "guards are Booleans");
    require(stop.ending != Ending::Running && stop.block <= stop.thread, "it ends a thread of its block");
    require(stop.first_node <= stop.end_node && index(stop.end_node) <= program_.nodes.size(),
            "its iteration is a range of nodes");
  }

  void check(const Choice& choice) const {
    require(has_width(choice.guard, 1) && choice.value.exists() && has_width(choice.value, choice.value.width),
            "it has a guard and a value");
  }

  void check(const SymmetryOrder& order) const {
    check(order.writes);
    std::set<ThreadId> threads;
    for (const NodeId write : order.writes) threads.insert(program_[write].thread);
    require(threads.size() > 1 && threads.size() == order.writes.size(), "it has one write of each of several threads");
    const auto thread_of = [&](NodeId id) { return is_node(id) ? program_[id].thread : kNone<ThreadId>; };
    for (const std::vector<NodeId>& stage : order.stages)
      require(std::ranges::equal(stage, order.writes, {}, thread_of, thread_of),
              "each stage has a node of each thread");
  }

  void check(const Counter& counter) const {
    require(std::ranges::is_sorted(counter.updates) && counter.positions.size() == counter.updates.size(),
            "each update has a position, in the order of the ids");
    require(counter.reset == kNone<NodeId> || counter.previous_phase.empty(), "it counts on from one thing");
    std::vector<NodeId> writes = counter.updates;
    writes.insert(writes.end(), counter.previous_phase.begin(), counter.previous_phase.end());
    if (counter.reset != kNone<NodeId>) writes.push_back(counter.reset);
    check(writes);
  }

  void check(const ForcedCoherence& order) const {
    std::vector<NodeId> writes = order.writes;
    writes.insert(writes.end(), order.never_made.begin(), order.never_made.end());
    check(writes);
  }

  void check(const std::vector<NodeId>& writes) const {
    require(!writes.empty() && std::set(writes.begin(), writes.end()).size() == writes.size(),
            "its writes are distinct");
    for (const NodeId id : writes) {
      require(is_node(id) && program_[id].kind == Node::Kind::Access && program_[id].instruction->op != Op::Load,
              "it names writes");
      require(
          program_[id].object == program_[writes[0]].object && program_[id].extent.same_as(program_[writes[0]].extent),
          "its writes have one extent");
    }
  }

  const Program& program_;
  std::string_view stage_;
  std::string_view kind_;
  size_t number_ = 0;
};

}  // namespace

void validate(const Program& program, std::string_view stage) { Validator(program, stage).run(); }

void validate(const Program& program, Valuation& model) {
  for (const Node& node : program.nodes) {
    if (node.kind != Node::Kind::Access) continue;
    if (!model.holds(node.guard)) {
      invariant(!model.holds(node.writes), "an access writes only if it is executed");
      continue;
    }
    const Extent& extent = node.extent;
    const auto offset = static_cast<int64_t>(model[extent.offset]);
    // Ranges are clipped just below the largest offset, so that their ends do not overflow.
    const bool is_clipped = offset > INT64_MAX - 16;
    invariant(is_clipped || (extent.range.first <= offset && offset + (extent.size - 1) <= extent.range.last),
              "an access stays within its range");
    invariant(offset % extent.alignment == 0, "an access has the alignment that it claims");
  }
  std::set<ThreadId> stopped;
  for (const Stop& stop : program.stops)
    invariant(!model.holds(stop.guard) || stopped.insert(stop.thread).second, "a thread ends in at most one way");
}

}  // namespace gpubmc::encoder
