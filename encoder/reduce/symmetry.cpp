// Two permutations generate all: a swap and a rotation. The program is compared with its image under each by a
// fingerprint in which conjunctions, sums and sets of predecessors have no order.
#include "encoder/reduce/symmetry.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "encoder/terms/valuation.hpp"

namespace gpubmc::encoder {
namespace {

using Renaming = std::unordered_map<ThreadId, ThreadId>;
using Threads = std::unordered_map<ThreadId, std::vector<NodeId>>;

constexpr size_t kMaxClasses = 256;
// Sums are taken modulo a prime, so that no multiple of a part vanishes.
constexpr uint64_t kPrime = (uint64_t{1} << 61) - 1;

uint64_t plus(uint64_t a, uint64_t b) { return (a % kPrime + b % kPrime) % kPrime; }

template <class... Parts>
uint64_t hash(Parts... parts) {
  uint64_t result = 0;
  ((result = mix(result, static_cast<uint64_t>(parts))), ...);
  return result;
}

// Initial contents that one thread reads and that no other term overlaps are as free as a variable of that thread.
std::vector<std::pair<TermId, ThreadId>> private_inputs(const Program& program) {
  if (program.inputs.empty()) return {};
  const Terms& terms = *program.terms;
  std::map<uint32_t, std::vector<Hull>> read;  // by object
  for (size_t at = 1; at < terms.size(); ++at) {
    const TermNode& node = terms[Term{0, make_id<TermId>(at)}];
    if (node.kind != TermNode::Kind::Initial) continue;
    const Term offset = node.arguments[0];
    read[node.payload].push_back(offset.is_constant()
                                     ? concrete_extent(static_cast<int64_t>(offset.addend), node.width / 8).hull
                                     : Hull::everything());
  }
  std::set<uint32_t> entangled;
  for (const auto& [object, contents] : program.initial) entangled.insert(index(object));
  for (auto& [object, hulls] : read) {
    std::ranges::sort(hulls, {}, &Hull::first);
    if (std::ranges::adjacent_find(hulls, &Hull::meets) != hulls.end()) entangled.insert(object);
  }
  std::unordered_map<TermId, ThreadId> readers;
  for (const auto& [input, thread] : program.inputs) {
    if (ThreadId& reader = readers.try_emplace(input, thread).first->second; reader != thread) reader = kNone<ThreadId>;
  }
  std::vector<std::pair<TermId, ThreadId>> found;
  for (const auto& [input, thread] : program.inputs) {
    const bool is_own = std::exchange(readers.at(input), kNone<ThreadId>) == thread;
    if (is_own && !entangled.contains(terms[Term{0, input}].payload)) found.emplace_back(input, thread);
  }
  return found;
}

class Fingerprints {
 public:
  Fingerprints(const Program& program, const Options& options, const Threads& threads)
      : program_(program),
        options_(options),
        terms_(*program.terms),
        threads_(threads),
        ordinals_(program.nodes.size()) {
    for (const auto& [thread, nodes] : threads) {
      for (uint32_t at = 0; at < nodes.size(); ++at) ordinals_[index(nodes[at])] = at;
    }
    std::unordered_map<ThreadId, uint32_t> counts;
    for (const auto& [variable, thread] : program.owners) owners_[variable] = {thread, counts[thread]++};
    for (const auto& [input, thread] : private_inputs(program)) owners_[input] = {thread, counts[thread]++};
    const Node* first = nullptr;
    for (const Node& node : program.nodes) {
      if (!node.is_atomic()) continue;
      if (first == nullptr) first = &node;
      spread_ = std::max(spread_, distance(first->place, node.place));
      narrowest_ = std::min(narrowest_, node.scope);
      has_seq_cst_access_ |= node.kind != Node::Kind::Fence &&
                             (node.order() == Order::SeqCst || node.instruction->access.failure_order == Order::SeqCst);
    }
    blocks_matter_ = std::ranges::find(program.stops, Ending::AtBarrier, &Stop::ending) != program.stops.end();
    links_.resize(program.nodes.size());
    for (const Link& link : program.links) links_[index(link.to)].push_back(&link);
  }

  // All about a node but its terms and its place in the graph.
  uint64_t shape(const Node& node) const {
    const AccessMode& mode = node.instruction->access;
    const bool places_matter = narrowest_ < spread_;
    const uint64_t place = hash(node.place.device, narrowest_ < Scope::Device ? node.place.block : 0,
                                narrowest_ < Scope::Block ? node.place.warp : 0);
    return hash(node.kind, node.instruction->op, mode.order, mode.failure_order, mode.spaces, mode.is_reduction,
                node.scope, places_matter ? place : 0, node.object, node.extent.size, node.observed,
                node.extent.offset.is_constant() ? node.extent.offset.addend : 0,
                options_.all_findings ? node.instruction->site : SiteId{});
  }

  // None if a term is deferred: there is no telling whose variables it has.
  std::optional<uint64_t> of(const Renaming& renaming) {
    renaming_ = &renaming;
    hashes_.assign(terms_.size(), {});
    is_opaque_ = false;
    uint64_t whole = of_nodes();
    for (const Stop& stop : program_.stops) {
      if (stop.ending == Ending::Joining && !program_.joins_can_cycle) continue;
      whole =
          plus(whole, hash(name(stop.thread), stop.ending, of(stop.guard), of(stop.by_chance), stop.participants,
                           stop.instance, blocks_matter_ ? stop.block : ThreadId{}, ordinal_at(stop, stop.first_node),
                           ordinal_at(stop, stop.end_node), options_.all_findings ? stop.site : SiteId{}));
    }
    return is_opaque_ ? std::nullopt : std::optional(whole);
  }

 private:
  struct TermHashes {
    uint64_t whole = 0;
    uint64_t parts = 0;  // the sum over the operands of a conjunction or a sum
  };

  ThreadId name(ThreadId thread) const {
    const auto found = renaming_->find(thread);
    return found == renaming_->end() ? thread : found->second;
  }

  size_t ordinal_at(const Stop& stop, NodeId node) const {
    const auto own = threads_.find(stop.thread);
    return own == threads_.end() ? 0 : std::ranges::lower_bound(own->second, node) - own->second.begin();
  }

  // A node of no thread stands for the nodes before it.
  uint64_t of_nodes() {
    uint64_t whole = 0;
    std::vector<uint64_t> passed_on(program_.nodes.size());
    for (size_t at = 0; at < program_.nodes.size(); ++at) {
      const Node& node = program_.nodes[at];
      uint64_t past = 0;
      bool follows_own = true;
      for (const Link* link : links_[at]) {
        const uint64_t before = passed_on[index(link->from)];
        const bool is_plain = link->guard == kTrue && link->spaces == Spaces::All;
        if (before != 0)
          past = plus(past, is_plain ? before : hash(before, of(link->guard), link->spaces, link->awaits_exit));
        follows_own = follows_own && program_[link->from].thread == node.thread;
      }
      passed_on[at] = node.thread == kNone<ThreadId> ? past : hash(name(node.thread), ordinals_[at], 1);
      if (node.thread == kNone<ThreadId>) continue;
      // To seq_cst a barrier or a launch between two accesses is an event, whatever it orders.
      const bool is_unique = has_seq_cst_access_ && !follows_own && ordinals_[at] != 0;
      whole = plus(whole, hash(passed_on[at], past, shape(node), of(node.guard), of(node.writes), of(node.loaded),
                               of(node.stored), of(node.extent.offset), is_unique ? node.thread : ThreadId{}));
    }
    return whole;
  }

  uint64_t of(Term term) {
    const auto is_done = [&](Term part) {
      if (terms_[part].kind != TermNode::Kind::Deferred) return hashes_[index(part.node)].whole != 0;
      is_opaque_ = true;
      return true;
    };
    bottom_up(terms_, term, is_done, [&](Term part) { hashes_[index(part.node)] = compute(part); });
    return known(term);
  }

  uint64_t known(Term term) const { return hash(hashes_[index(term.node)].whole, term.addend, term.width); }

  TermHashes compute(Term term) const {
    const TermNode& node = terms_[term];
    const auto [a, b, c] = node.arguments;
    if (node.kind == TermNode::Kind::Variable) {
      const auto owner = owners_.find(term.node);
      if (owner == owners_.end()) return {hash(term.node, 1) | 1};
      return {hash(name(owner->second.first), owner->second.second, known(a)) | 1};
    }
    if (const auto owner = owners_.find(term.node); owner != owners_.end())
      return {hash(name(owner->second.first), owner->second.second, node.width, 2) | 1};
    if (node.is(Op::Add) || (node.is(Op::And) && node.width == 1)) {
      const auto part = [&](Term operand) {
        const bool is_nested = !operand.is_constant() && operand.addend == 0 && terms_[operand].is(node.op);
        return is_nested ? hashes_[index(operand.node)].parts : known(operand);
      };
      const uint64_t parts = plus(part(a), part(b));
      return {hash(node.op, parts) | 1, parts};
    }
    const bool commutes =
        node.is(Op::Mul) || node.is(Op::And) || node.is(Op::Or) || node.is(Op::Xor) || node.is(Op::Eq);
    const uint64_t operands = commutes ? plus(known(a), known(b)) : hash(known(a), known(b), known(c));
    return {hash(node.kind, node.op, node.payload, node.width, operands) | 1};
  }

  const Program& program_;
  const Options& options_;
  Terms& terms_;
  const Threads& threads_;
  std::vector<uint32_t> ordinals_;  // of each node in its thread
  std::unordered_map<TermId, std::pair<ThreadId, uint32_t>> owners_;
  std::vector<std::vector<const Link*>> links_;  // by target
  Scope spread_ = Scope::Warp;
  Scope narrowest_ = Scope::System;
  bool has_seq_cst_access_ = false;
  bool blocks_matter_ = false;
  const Renaming* renaming_ = nullptr;
  std::vector<TermHashes> hashes_;
  bool is_opaque_ = false;
};

bool same_bytes(const Node& a, const Node& b) {
  return b.kind == Node::Kind::Access && a.object == b.object && a.extent.same_as(b.extent);
}

// Which of a thread's nodes to order by: the drawing of a ticket, or else its last write to memory that it watches,
// which for a lock is the release. Ordering by either leaves nothing to search for.
std::optional<size_t> turn_of(const Program& program, const std::vector<NodeId>& nodes) {
  std::optional<size_t> turn;
  for (size_t at = 0; at < nodes.size(); ++at) {
    const Node& node = program[nodes[at]];
    if (!node.may_supply() || !node.extent.offset.is_constant()) continue;
    const auto watches = [&](NodeId other) { return program[other].observed && same_bytes(node, program[other]); };
    if (std::ranges::none_of(nodes, watches)) continue;
    turn = at;
    if (node.instruction->op == Op::Update && node.instruction->update != Update::Exchange && node.loaded.exists())
      break;
  }
  return turn;
}

// A thread that fails an assertion inside a critical section never takes its turn, but is next in line all the same.
std::vector<std::vector<NodeId>> stages_before(const Program& program, const Threads& threads,
                                               const std::vector<ThreadId>& members, size_t turn) {
  const std::vector<NodeId>& nodes = threads.at(members[0]);
  std::vector<std::vector<NodeId>> stages;
  for (Term further = program[nodes[turn]].guard; turn-- > 0;) {
    const Node& node = program[nodes[turn]];
    if (node.is_atomic() || node.guard == further || !program.terms->implies(further, node.guard)) continue;
    further = node.guard;
    std::vector<NodeId>& stage = stages.emplace_back();
    for (const ThreadId member : members) stage.push_back(threads.at(member)[turn]);
  }
  return stages;
}

}  // namespace

std::vector<Turns> find_turns(const Program& program, const Options& options, const Budget& budget) {
  if (std::ranges::none_of(program.nodes, [](const Node& node) { return node.observed; })) return {};
  const Threads threads = program.nodes_by_thread();
  Fingerprints fingerprints(program, options, threads);
  std::map<uint64_t, std::vector<ThreadId>> alike;
  for (const auto& [thread, nodes] : threads) {
    uint64_t shape = 0;
    for (const NodeId node : nodes) shape = mix(shape, fingerprints.shape(program[node]));
    alike[shape].push_back(thread);
  }
  std::vector<Turns> found;
  std::optional<uint64_t> original;
  size_t tried = 0;
  for (auto& [shape, members] : alike) {
    const auto turn = members.size() < 2 ? std::nullopt : turn_of(program, threads.at(members[0]));
    if (!turn || ++tried > kMaxClasses) continue;
    budget.check();
    std::ranges::sort(members);
    if (!original) original = fingerprints.of(Renaming{});
    if (!original) break;
    Renaming rotation;
    for (size_t at = 0; at < members.size(); ++at) rotation[members[at]] = members[(at + 1) % members.size()];
    if (fingerprints.of({{members[0], members[1]}, {members[1], members[0]}}) != original ||
        fingerprints.of(rotation) != original) {
      continue;
    }
    Turns& turns = found.emplace_back();
    for (const ThreadId member : members) turns.writes.push_back(threads.at(member)[*turn]);
    // A write that is not made can go last, unless an access that is made has to follow it.
    const Node& write = program[turns.writes[0]];
    turns.absent_go_last = std::ranges::all_of(std::span(threads.at(members[0])).subspan(*turn + 1), [&](NodeId later) {
      return !same_bytes(write, program[later]) || program.terms->implies(program[later].guard, write.guard);
    });
    if (turns.absent_go_last) turns.stages = stages_before(program, threads, members, *turn);
  }
  return found;
}

}  // namespace gpubmc::encoder
