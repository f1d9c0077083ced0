// Relations on events, as sparse graphs that are applied to sets. That keeps the axioms close to their formulas and
// still lets them run on executions of a million events.
#pragma once

#include <vector>

#include "core/support/ids.hpp"

namespace gpubmc {

using EventSet = std::vector<bool>;

EventSet operator|(EventSet a, const EventSet& b);

enum class Direction : uint8_t { Forward, Backward };

class Relation {
 public:
  explicit Relation(size_t size = 0) : size_(size) {}

  void add(size_t from, size_t to) { edges_.emplace_back(from, to); }
  void add(EventId from, EventId to) { add(index(from), index(to)); }
  void add(const Relation& other) { edges_.insert(edges_.end(), other.edges_.begin(), other.edges_.end()); }
  const std::vector<std::pair<uint32_t, uint32_t>>& edges() const { return edges_; }

  EventSet only(EventId event) const;
  // What one edge reaches from the set, and what one or more do.
  EventSet step(const EventSet& from, Direction direction = Direction::Forward) const;
  EventSet closure(const EventSet& from, Direction direction = Direction::Forward) const;
  // All nodes in an order that extends the relation, lowest first where there is a choice; fewer if it has a cycle.
  std::vector<uint32_t> topological_order() const;
  bool acyclic() const;

 private:
  struct Adjacency {
    size_t edges = SIZE_MAX;  // how many it was built from
    std::vector<uint32_t> starts;
    std::vector<uint32_t> neighbours;
  };
  const Adjacency& adjacency(Direction direction) const;
  // Kahn's algorithm, where `Ready` chooses among the nodes that are free to come next.
  template <class Ready>
  std::vector<uint32_t> sorted() const;

  size_t size_;
  std::vector<std::pair<uint32_t, uint32_t>> edges_;
  mutable Adjacency forward_;
  mutable Adjacency backward_;
};

}  // namespace gpubmc
