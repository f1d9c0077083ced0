#include "solver/protocol/prover.hpp"

#include <algorithm>

#include "core/execution/reached.hpp"
#include "core/ir/polling.hpp"
#include "encoder/unroll/bounds.hpp"
#include "encoder/unroll/unroll.hpp"
#include "solver/protocol/search/moves.hpp"
#include "solver/protocol/search/search.hpp"
#include "solver/protocol/skeleton/fields.hpp"
#include "solver/protocol/skeleton/retries.hpp"

namespace gpubmc::protocol {
namespace {

using encoder::Program;

// A loop that retries fails at most about once for each write of another thread.
constexpr uint64_t kLeastUsefulBound = 8;

// How long the solver is kept waiting: for a search that is linear in the program, but not for longer than the solver
// would need, whose formula grows with the square.
uint64_t quick_work_for(uint64_t vertices) { return 1 + std::min(20'000 + 200 * vertices, vertices * vertices / 4); }

// The search sees neither threads that stay behind a cut thread, nor lanes that keep each other waiting.
void require_visible_waits(const Code& code, const Program& program, const Roles& roles) {
  // No barrier has members on both the host and a device.
  const auto has = [&](Ending ending, bool on_host) {
    return std::ranges::any_of(program.stops, [&](const encoder::Stop& stop) {
      return stop.ending == ending &&
             (stop.node == kNone<encoder::NodeId> || (program[stop.node].place.device == kHostDevice) == on_host);
    });
  };
  if (program.joins_can_cycle) throw Declined("threads may join each other");
  for (const bool on_host : {false, true}) {
    if (has(Ending::Assume, on_host) && has(Ending::AtBarrier, on_host))
      throw Declined("a barrier may diverge where an assumption fails");
  }
  if (!PollingLoops(code).any()) return;
  std::map<Place, ThreadId> lanes;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const encoder::Node& node = program.nodes[at];
    if (roles.of_nodes[at].role == Role::Word && node.is_atomic() &&
        lanes.try_emplace(node.place, node.thread).first->second != node.thread)
      throw Declined("lanes that run together may wait for each other");
  }
}

Reached reached_in(const Program& program) {
  Reached reached = program.reached;
  for (size_t at = 0; at < program.visits.size(); ++at) reached[at] = reached[at] || !program.visits[at].empty();
  return reached;
}

class Prover {
 public:
  Prover(const Code& code, Context& context, Registry& registry, encoder::Refinements refinements,
         const std::function<void()>& takes_long, SitePairs* races)
      : code_(code),
        context_(context),
        registry_(registry),
        refinements_(std::move(refinements)),
        takes_long_(takes_long),
        races_(races) {
    refinements_.stops_at_first_conflict = false;
    refinements_.stops_are_nodes = true;
  }

  Evidence run() {
    for (;;) {
      // What the unroller records there is about a Program that no solver gets.
      Context unrolling{context_.options, context_.budget};
      unrolling.reset_reduction_stats();
      const std::optional<Program> program = encoder::unroll(code_, unrolling, registry_, refinements_);
      if (!program) continue;
      try {
        prove(*program);
      } catch (const BoundReached& reached) {
        deepen(reached.bound, *program);
        continue;
      }
      merge(context_.stats, unrolling.stats);
      context_.stats.counts["events"] = program->accesses;
      return {.meets_assumptions = true, .reached = reached_in(*program)};
    }
  }

  Proof proof;
  Detail detail = Detail::Least;
  bool has_fields = false;
  bool has_unread_bits = false;
  uint64_t waits = 0;
  uint64_t merged = 0;
  uint64_t members = 0;
  uint64_t classes = 0;

 private:
  void deepen(encoder::BoundId bound, const Program& program) {
    encoder::Bounds bounds(code_, context_.options, refinements_);
    const auto writes = std::ranges::count_if(program.nodes, &encoder::Node::may_write);
    if (first_writes_ == 0) first_writes_ = writes;
    if (!bounds.can_deepen(bound) ||
        (bound != encoder::kStepBound && bounds[bound] > kLeastUsefulBound + first_writes_))
      throw Declined("a loop may go on beyond its bound");
    bounds.deepen(bound);
  }

  void prove(const Program& program) {
    const Roles roles(program, context_.options);
    require_visible_waits(code_, program, roles);
    const std::vector<Vertex> graph = condense(program, roles, context_.budget);
    waits = std::ranges::count(program.stops, Ending::Spinning, &encoder::Stop::ending);
    merged = 0;
    for (const Vertex& vertex : graph)
      merged += vertex.role == Role::Data && vertex.is_parallel ? vertex.nodes.size() - 1 : 0;
    if (quick_work_ == 0) quick_work_ = quick_work_for(graph.size());
    has_fields = proves_with(with_fields(program, roles), program, graph);
    has_unread_bits = !has_fields && proves_with(without_unread_bits(program, roles), program, graph);
    if (has_fields || has_unread_bits) return;
    // Each failure is answered by a finer search, as long as there is one.
    for (Skeleton skeleton = skeleton_of(program, roles, graph, context_.options, likeness_);;) {
      try {
        return prove(program, skeleton);
      } catch (const Declined&) {
        if (skeleton.has_differing_constants) {
          skeleton = skeleton_of(program, roles, graph, context_.options, likeness_ = Likeness::Exact);
        } else if (detail == Detail::Epochs) {
          throw;
        } else {
          const bool has_fence_order = !context_.options.rules().seq_cst_fences_synchronise &&
                                       std::ranges::any_of(roles.of_nodes, &NodeRole::orders_fences);
          detail = detail == Detail::Least && has_fence_order ? Detail::FenceOrder : Detail::Epochs;
        }
      }
    }
  }

  // A coarser view of the words is only a first try.
  bool proves_with(const std::optional<Roles>& roles, const Program& program, const std::vector<Vertex>& graph) {
    try {
      if (roles) prove(program, skeleton_of(program, *roles, graph, context_.options, likeness_));
      return roles.has_value();
    } catch (const Declined&) {
      return false;
    } catch (const BoundReached&) {
      return false;
    }
  }

  void prove(const Program& program, const Skeleton& skeleton) {
    if (races_ != nullptr) races_->clear();
    proof = search(program, skeleton, context_, detail, races_, [&](uint64_t work) {
      if (work_ <= quick_work_ && work_ + work > quick_work_) takes_long_();
      work_ += work;
    });
    classes = skeleton.classes.size();
    for (const ProcessClass& process : skeleton.classes) members += process.members;
  }

  const Code& code_;
  Context& context_;
  Registry& registry_;
  encoder::Refinements refinements_;
  const std::function<void()>& takes_long_;
  SitePairs* races_;
  Likeness likeness_ = Likeness::ButForConstants;
  uint64_t first_writes_ = 0;
  uint64_t quick_work_ = 0;
  uint64_t work_ = 0;
};

}  // namespace

std::optional<Evidence> prove(const Code& code, Context& context, Registry& registry, encoder::Refinements refinements,
                              const std::function<void()>& takes_long, SitePairs* races) {
  const PhaseTimer timer(context.stats, "protocol");
  context.reset_reduction_stats();
  try {
    if (code.is_asynchronous) throw Declined("the program has agents or split barriers");
    const std::optional<Code> reloading = with_reloading_retries(code);
    std::optional<Registry> own_registry;
    Prover prover = reloading ? Prover(*reloading, context, own_registry.emplace(*reloading), {}, takes_long, races)
                              : Prover(code, context, registry, std::move(refinements), takes_long, races);
    Evidence evidence = prover.run();
    if (reloading) {
      evidence.reached = reached_in_original(code, *reloading, evidence.reached);
      context.applied(Reduction::Protocols, "programs whose retry loops are one update", 1);
    }
    context.applied(Reduction::Protocols, "states", prover.proof.states);
    context.applied(Reduction::Protocols, "states with a choice", prover.proof.branchings);
    context.applied(Reduction::Protocols, "determinate waits", prover.proof.branchings == 0 ? prover.waits : 0);
    context.applied(Reduction::Protocols, "accesses that another thread's stands for", prover.merged);
    context.applied(Reduction::Protocols, "proofs that need the order of fences",
                    prover.detail == Detail::FenceOrder ? 1 : 0);
    context.applied(Reduction::Protocols, "proofs that split a word into fields", prover.has_fields ? 1 : 0);
    context.applied(Reduction::Protocols, "proofs that drop a word's unread bits", prover.has_unread_bits ? 1 : 0);
    context.applied(Reduction::Symmetry, "processes that another stands for", prover.members - prover.classes);
    return evidence;
  } catch (const std::runtime_error& obstacle) {
    context.declined(Reduction::Protocols, obstacle.what());
  } catch (const std::bad_alloc&) {
    context.declined(Reduction::Protocols, "memory ran out");
  }
  return std::nullopt;
}

}  // namespace gpubmc::protocol
