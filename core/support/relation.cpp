#include "core/support/relation.hpp"

#include <numeric>
#include <queue>
#include <stack>

namespace gpubmc {

EventSet operator|(EventSet a, const EventSet& b) {
  for (size_t at = 0; at < a.size(); ++at) {
    if (b[at]) a[at] = true;
  }
  return a;
}

const Relation::Adjacency& Relation::adjacency(Direction direction) const {
  const bool forward = direction == Direction::Forward;
  Adjacency& lists = forward ? forward_ : backward_;
  if (lists.edges == edges_.size()) return lists;
  lists.edges = edges_.size();
  lists.starts.assign(size_ + 1, 0);
  lists.neighbours.resize(edges_.size());
  for (const auto& [from, to] : edges_) ++lists.starts[forward ? from : to];
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  for (const auto& [from, to] : edges_) lists.neighbours[--lists.starts[forward ? from : to]] = forward ? to : from;
  return lists;
}

EventSet Relation::only(EventId event) const {
  EventSet set(size_);
  set[index(event)] = true;
  return set;
}

EventSet Relation::step(const EventSet& from, Direction direction) const {
  EventSet reached(size_);
  for (auto [source, target] : edges_) {
    if (direction == Direction::Backward) std::swap(source, target);
    if (from[source]) reached[target] = true;
  }
  return reached;
}

EventSet Relation::closure(const EventSet& from, Direction direction) const {
  const Adjacency& lists = adjacency(direction);
  EventSet reached(size_);
  std::vector<uint32_t> work;
  for (uint32_t node = 0; node < size_; ++node) {
    if (from[node]) work.push_back(node);
  }
  while (!work.empty()) {
    const uint32_t node = work.back();
    work.pop_back();
    for (uint32_t at = lists.starts[node]; at < lists.starts[node + 1]; ++at) {
      const uint32_t next = lists.neighbours[at];
      if (!reached[next]) work.push_back(next);
      reached[next] = true;
    }
  }
  return reached;
}

template <class Ready>
std::vector<uint32_t> Relation::sorted() const {
  const Adjacency& lists = adjacency(Direction::Forward);
  std::vector<uint32_t> missing(size_);
  for (const auto& edge : edges_) ++missing[edge.second];
  Ready ready;
  for (uint32_t node = 0; node < size_; ++node) {
    if (missing[node] == 0) ready.push(node);
  }
  std::vector<uint32_t> order;
  order.reserve(size_);
  while (!ready.empty()) {
    const uint32_t node = ready.top();
    ready.pop();
    order.push_back(node);
    for (uint32_t at = lists.starts[node]; at < lists.starts[node + 1]; ++at) {
      if (--missing[lists.neighbours[at]] == 0) ready.push(lists.neighbours[at]);
    }
  }
  return order;
}

std::vector<uint32_t> Relation::topological_order() const {
  return sorted<std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>>>();
}

bool Relation::acyclic() const { return sorted<std::stack<uint32_t, std::vector<uint32_t>>>().size() == size_; }

}  // namespace gpubmc
