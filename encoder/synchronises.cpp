#include "encoder/synchronises.hpp"

#include <algorithm>
#include <set>

namespace gpubmc::encoder {
namespace {

// An event at which `sw` starts or ends, and when it takes that role.
struct End {
  NodeId node{};
  Term guard;
};

using Standpoint = std::pair<Scope, Place>;

class Builder {
 public:
  Builder(const Program& program, Communication& communication, const Budget& budget)
      : program_(program), terms_(*program.terms), communication_(communication), budget_(budget) {
    for (size_t at = 0; at < program.nodes.size(); ++at) {
      const Node& node = program.nodes[at];
      const bool is_fence = node.kind == Node::Kind::Fence;
      if (releases(node.order()) && (is_fence || node.may_write()))
        releasing_[node.thread].push_back(make_id<NodeId>(at));
      if (acquires(node.order()) && is_fence) acquire_fences_[node.thread].push_back(make_id<NodeId>(at));
    }
  }

  Synchronisation run() {
    for (const Location& location : communication_.locations()) add(location);
    return std::move(result_);
  }

 private:
  Standpoint standpoint(NodeId id) const { return {program_[id].scope, program_[id].place}; }
  Spaces spaces(NodeId id) const {
    return program_[id].kind == Node::Kind::Fence ? program_[id].instruction->access.spaces : Spaces::All;
  }

  // An end nearer to the access does all that this one does, if it is there whenever this one matters.
  bool is_covered(const std::vector<End>& nearer, NodeId id, Term matters) const {
    return std::ranges::any_of(nearer, [&](const End& end) {
      return standpoint(end.node) == standpoint(id) && (spaces(end.node) & spaces(id)) == spaces(id) &&
             terms_.implies(matters, end.guard);
    });
  }

  std::vector<End> heads(NodeId write) {
    std::vector<End> found;
    const std::vector<NodeId>& earlier = releasing_[program_[write].thread];
    for (auto at = std::ranges::upper_bound(earlier, write); at != earlier.begin();) {
      const Node& head = program_[*--at];
      const bool is_fence = head.kind == Node::Kind::Fence;
      const Term guard = is_fence ? head.guard : terms_.both(head.writes, communication_.same_extent(*at, write));
      if (guard != kFalse && !is_covered(found, *at, program_[write].writes)) found.push_back({*at, guard});
    }
    return found;
  }

  std::vector<End> tails(NodeId read) {
    std::vector<End> found;
    const Node& reader = program_[read];
    if (reader.instruction->access.is_reduction) return found;
    if (const Term guard = reads_with(terms_, reader, acquires); guard != kFalse) found.push_back({read, guard});
    const std::vector<NodeId>& later = acquire_fences_[reader.thread];
    for (auto at = std::ranges::upper_bound(later, read); at != later.end(); ++at) {
      const Term guard = program_[*at].guard;
      if (!is_covered(found, *at, guard) && !is_covered(found, *at, reader.guard)) found.push_back({*at, guard});
    }
    return found;
  }

  void add(const Location& location) {
    tails_.clear();
    readers_.clear();
    std::set<Standpoint> listeners;
    for (const NodeId access : location.accesses) {
      if (!program_[access].is_atomic() || !program_[access].reads()) continue;
      for (const End& tail : tails_[access] = tails(access)) listeners.insert(standpoint(tail.node));
    }
    if (listeners.empty()) return;
    // Heads that are inclusive with the same tails can share their relays.
    std::map<Standpoint, std::vector<bool>> audiences;
    std::map<std::vector<bool>, std::vector<std::pair<End, NodeId>>> starts;
    for (const NodeId access : location.accesses) {
      const Node& node = program_[access];
      if (!node.is_atomic()) continue;
      budget_.check();
      if (node.reads() && (node.may_supply() || !tails_[access].empty())) {
        for (const Source& source : communication_.heard_from(access)) {
          if (inclusive(program_[source.write], node)) readers_[source.write].push_back({access, source.chosen});
        }
      }
      if (!node.may_supply()) continue;
      for (const End& head : heads(access)) {
        const auto [scope, place] = standpoint(head.node);
        const auto [audience, is_new] = audiences.try_emplace({scope, place});
        for (auto other = listeners.begin(); is_new && other != listeners.end(); ++other)
          audience->second.push_back(gpubmc::inclusive(scope, place, other->first, other->second));
        starts[audience->second].emplace_back(head, access);
      }
    }
    for (const auto& [audience, members] : starts) {
      if (std::ranges::find(audience, true) != audience.end()) relay(members);
    }
  }

  void relay(const std::vector<std::pair<End, NodeId>>& starts) {
    const Node& typical_head = program_[starts[0].first.node];
    std::unordered_map<NodeId, Vertex> written;
    std::unordered_map<NodeId, Vertex> read;
    std::vector<NodeId> open;
    const auto new_relay = [&] { return static_cast<Vertex>(program_.nodes.size() + result_.relays++); };
    const auto at_write = [&](NodeId write) {
      if (!written.contains(write)) {
        written[write] = new_relay();
        open.push_back(write);
      }
      return written[write];
    };
    const auto at_read = [&](NodeId reader) {
      if (read.contains(reader)) return read[reader];
      const Vertex relay = read[reader] = new_relay();
      for (const auto& [tail, guard] : tails_[reader]) {
        if (inclusive(typical_head, program_[tail])) result_.steps.push_back({relay, index(tail), guard, spaces(tail)});
      }
      if (program_[reader].may_supply()) result_.steps.push_back({relay, at_write(reader), program_[reader].writes});
      return relay;
    };
    for (const auto& [head, write] : starts)
      result_.steps.push_back({index(head.node), at_write(write), head.guard, spaces(head.node)});
    while (!open.empty()) {
      const NodeId write = open.back();
      open.pop_back();
      for (const auto& [reader, chosen] : readers_[write]) {
        const Vertex relay = at_read(reader);
        result_.steps.push_back({written[write], relay, chosen});
      }
    }
  }

  const Program& program_;
  Terms& terms_;
  Communication& communication_;
  const Budget& budget_;
  std::unordered_map<ThreadId, std::vector<NodeId>> releasing_;
  std::unordered_map<ThreadId, std::vector<NodeId>> acquire_fences_;
  // Of the location in hand.
  std::unordered_map<NodeId, std::vector<End>> tails_;
  std::unordered_map<NodeId, std::vector<End>> readers_;  // by write
  Synchronisation result_;
};

}  // namespace

Synchronisation synchronises_with(const Program& program, Communication& communication, const Budget& budget) {
  return Builder(program, communication, budget).run();
}

}  // namespace gpubmc::encoder
