#include "encoder/axioms/synchronises_with.hpp"

#include <algorithm>
#include <set>

#include "encoder/axioms/sw_endpoints.hpp"

namespace gpubmc::encoder {
namespace {

class Builder {
 public:
  Builder(const Program& program, Communication& communication, const Budget& budget)
      : program_(program), communication_(communication), budget_(budget), ends_(program, communication) {}

  Synchronisation run() {
    for (const Location& location : communication_.locations()) add(location);
    return std::move(result_);
  }

 private:
  void add(const Location& location) {
    tails_.clear();
    readers_.clear();
    std::set<Standpoint> listeners;
    for (const NodeId access : location.accesses) {
      if (!program_[access].is_atomic() || !program_[access].reads()) continue;
      for (const End& tail : tails_[access] = ends_.tails(access)) listeners.insert(ends_.standpoint(tail.node));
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
      for (const End& head : ends_.heads(access)) {
        const auto [scope, place] = ends_.standpoint(head.node);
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
        if (inclusive(typical_head, program_[tail]))
          result_.steps.push_back({relay, index(tail), guard, ends_.spaces(tail)});
      }
      if (program_[reader].may_supply()) result_.steps.push_back({relay, at_write(reader), program_[reader].writes});
      return relay;
    };
    for (const auto& [head, write] : starts)
      result_.steps.push_back({index(head.node), at_write(write), head.guard, ends_.spaces(head.node)});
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
  Ends ends_;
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
