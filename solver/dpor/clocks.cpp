#include "solver/dpor/clocks.hpp"

#include <algorithm>

namespace gpubmc::dpor {

uint32_t Clocks::deep_at(Clock clock, uint32_t id) const {
  if (id >> (kBits * (clock.height + 1)) != 0) return 0;
  uint32_t node = clock.root;
  for (unsigned level = clock.height; level > 0; --level) node = nodes_[node][digit(id, level)];
  return nodes_[node][digit(id, 0)];
}

uint32_t Clocks::Sum::own(uint32_t node) {
  if (node >= first_own_) return node;
  clocks_.nodes_.push_back(clocks_.nodes_[node]);
  return clocks_.size() - 1;
}

void Clocks::Sum::grow(unsigned height) {
  while (sum_.height < height) {
    ++sum_.height;
    if (sum_.root == 0) continue;
    clocks_.nodes_.push_back({sum_.root});
    sum_.root = clocks_.size() - 1;
  }
}

uint32_t Clocks::Sum::join(uint32_t into, unsigned height, uint32_t other, unsigned other_height) {
  if (other == 0 || into == other) return into;
  if (into == 0 && height == other_height) return other;
  std::vector<Node>& nodes = clocks_.nodes_;
  Node joined = nodes[into];
  if (height > other_height) {
    joined[0] = join(joined[0], height - 1, other, other_height);
  } else if (height > 0) {
    for (unsigned i = 0; i < kFanOut; ++i) joined[i] = join(joined[i], height - 1, nodes[other][i], height - 1);
  } else {
    for (unsigned i = 0; i < kFanOut; ++i) joined[i] = std::max(joined[i], nodes[other][i]);
  }
  if (joined == nodes[into]) return into;
  if (height == other_height && joined == nodes[other]) return other;
  into = own(into);
  nodes[into] = joined;
  return into;
}

void Clocks::Sum::add(Clock other) {
  if (other == last_) return;
  last_ = other;
  grow(other.height);
  sum_.root = join(sum_.root, sum_.height, other.root, other.height);
}

void Clocks::Sum::add(ThreadId thread, uint32_t serial) {
  if (clocks_.at(sum_, thread) >= serial) return;
  const uint32_t id = index(thread);
  while (id >> (kBits * (sum_.height + 1)) != 0) grow(sum_.height + 1);
  uint32_t node = own(sum_.root);
  sum_.root = node;
  for (unsigned level = sum_.height; level > 0; --level) {
    const uint32_t child = own(clocks_.nodes_[node][digit(id, level)]);
    clocks_.nodes_[node][digit(id, level)] = child;
    node = child;
  }
  clocks_.nodes_[node][digit(id, 0)] = serial;
}

}  // namespace gpubmc::dpor
