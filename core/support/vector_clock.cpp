#include "core/support/vector_clock.hpp"

#include <algorithm>
#include <functional>

namespace gpubmc {

// NOLINTBEGIN(*-owning-memory,*-union-access,clang-analyzer-cplusplus.NewDelete*): the nodes count their references
void VectorClock::destroy(Node* node, unsigned height) {
  for (unsigned at = 0; height > 0 && at < kFanOut; ++at) release(node->children[at], height - 1);
  delete node;
}

void VectorClock::make_own(Node*& node, unsigned height) {
  if (node != nullptr && node->references == 1) return;
  Node* own = new Node;
  if (height == 0) {
    own->times = node != nullptr ? node->times : decltype(own->times){};
  } else if (node != nullptr) {
    std::ranges::transform(node->children, own->children.begin(), retain);
  }
  release(std::exchange(node, own), height);
}

// Gives a reference of its own. Of two equal nodes it always picks the same, so that clocks come to share them.
VectorClock::Node* VectorClock::joined(Node* a, Node* b, unsigned height) {
  if (std::less()(b, a)) std::swap(a, b);
  if (a == nullptr || a == b) return retain(b);
  Node sum;
  if (height == 0) {
    decltype(sum.times) times{};
    for (unsigned at = 0; at < kFanOut; ++at) times[at] = std::max(a->times[at], b->times[at]);
    if (times == a->times || times == b->times) return retain(times == a->times ? a : b);
    sum.times = times;
    return new Node(sum);
  }
  for (unsigned at = 0; at < kFanOut; ++at) sum.children[at] = joined(a->children[at], b->children[at], height - 1);
  if (sum.children != a->children && sum.children != b->children) return new Node(sum);
  for (Node* child : sum.children) release(child, height - 1);
  return retain(sum.children == a->children ? a : b);
}

void VectorClock::grow() {
  ++height_;
  if (root_ == nullptr) return;
  Node* above = new Node;
  above->children[0] = std::exchange(root_, above);
}

void VectorClock::raise(uint32_t component, uint32_t time) {
  if ((*this)[component] >= time) return;
  while (uint64_t{component} >> kBits * (height_ + 1) != 0) grow();
  Node** node = &root_;
  for (unsigned level = height_; level > 0; --level) {
    make_own(*node, level);
    node = &(*node)->children[digit(component, level)];
  }
  make_own(*node, 0);
  (*node)->times[digit(component, 0)] = time;
}
// NOLINTEND(*-owning-memory,*-union-access,clang-analyzer-cplusplus.NewDelete*)

void VectorClock::join(const VectorClock& other) {
  if (other.root_ == nullptr || is_same(other)) return;
  VectorClock theirs = other;
  while (height_ < theirs.height_) grow();
  while (theirs.height_ < height_) theirs.grow();
  release(std::exchange(root_, joined(root_, theirs.root_, height_)), height_);
}

}  // namespace gpubmc
