#include "encoder/axioms/synchronises_with.hpp"

#include <algorithm>
#include <set>

#include "encoder/axioms/sw_endpoints.hpp"

namespace gpubmc::encoder {
namespace {

class SwEncoder {
 public:
  SwEncoder(EncodingContext& encoding, Communication& communication)
      : program_(encoding.program),
        communication_(communication),
        budget_(encoding.context.budget),
        endpoints_(encoding, communication.locations) {}

  Synchronisation run() {
    for (const Location& location : communication_.locations.all()) add(location);
    return std::move(result_);
  }

 private:
  void add(const Location& location) {
    tails_.clear();
    readers_.clear();
    std::set<ScopeInstance> acquirers;
    for (const NodeId access : location.accesses) {
      if (!program_[access].is_atomic() || !program_[access].reads()) continue;
      for (const Endpoint& tail : tails_[access] = endpoints_.tails(access))
        acquirers.insert(endpoints_.scope_instance(tail.node));
    }
    if (acquirers.empty()) return;
    // A path must end at a tail that is inclusive with its head, but a relay does not know where a path came from. So
    // heads share relays only if they are inclusive with the same tails.
    std::map<ScopeInstance, std::vector<bool>> inclusive_with;
    std::map<std::vector<bool>, std::vector<std::pair<Endpoint, NodeId>>> starts;
    for (const NodeId access : location.accesses) {
      const Node& node = program_[access];
      if (!node.is_atomic()) continue;
      budget_.check();
      if (node.reads() && (node.may_supply() || !tails_[access].empty())) {
        for (const Source& source : communication_.reads_from.release_sources(access)) {
          if (continues_sequence(program_[source.write], node))
            readers_[source.write].emplace_back(access, source.chosen);
        }
      }
      if (!node.may_supply()) continue;
      for (const Endpoint& head : endpoints_.heads(access)) {
        const auto [scope, place] = endpoints_.scope_instance(head.node);
        const auto [acquirer_set, is_new] = inclusive_with.try_emplace({scope, place});
        for (auto other = acquirers.begin(); is_new && other != acquirers.end(); ++other)
          acquirer_set->second.push_back(gpubmc::inclusive(scope, place, other->first, other->second));
        starts[acquirer_set->second].emplace_back(head, access);
      }
    }
    for (const auto& [acquirer_set, members] : starts) {
      if (std::ranges::find(acquirer_set, true) != acquirer_set.end()) relay(members);
    }
  }

  // The paths from some heads, each given with a write of its release sequence, along `rf` and updates to the tails.
  void relay(const std::vector<std::pair<Endpoint, NodeId>>& starts) {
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
      for (const auto& [tail, guard, spaces] : tails_[reader]) {
        if (inclusive(typical_head, program_[tail])) result_.steps.push_back({relay, index(tail), guard, spaces});
      }
      if (program_[reader].may_supply()) result_.steps.push_back({relay, at_write(reader), program_[reader].writes});
      return relay;
    };
    for (const auto& [head, write] : starts)
      result_.steps.push_back({index(head.node), at_write(write), head.guard, head.spaces});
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
  Communication& communication_;
  const Budget& budget_;
  SwEndpoints endpoints_;
  // Of the location in hand.
  std::unordered_map<NodeId, std::vector<Endpoint>> tails_;
  std::unordered_map<NodeId, std::vector<std::pair<NodeId, Term>>> readers_;  // by write, with when each reads it
  Synchronisation result_;
};

}  // namespace

Synchronisation synchronises_with(EncodingContext& encoding, Communication& communication) {
  return SwEncoder(encoding, communication).run();
}

}  // namespace gpubmc::encoder
