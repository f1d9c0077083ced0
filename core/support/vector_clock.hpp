// A vector clock over a large and sparse set of components. It is a radix tree whose nodes are shared and copied on
// write, so a copy is free and a join costs what differs. One clock and its copies belong to one thread of the process.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace gpubmc {

class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(const VectorClock& other) : root_(retain(other.root_)), height_(other.height_) {}
  VectorClock(VectorClock&& other) noexcept : root_(std::exchange(other.root_, nullptr)), height_(other.height_) {}
  VectorClock& operator=(VectorClock other) noexcept {
    std::swap(root_, other.root_);
    std::swap(height_, other.height_);
    return *this;
  }
  ~VectorClock() { release(root_, height_); }

  uint32_t operator[](uint32_t component) const {
    if (uint64_t{component} >> kBits * (height_ + 1) != 0) return 0;
    const Node* node = root_;
    for (unsigned level = height_; level > 0 && node != nullptr; --level)
      node = node->children[digit(component, level)];
    return node == nullptr ? 0 : node->times[digit(component, 0)];
  }
  // To at least that time.
  void raise(uint32_t component, uint32_t time);
  void join(const VectorClock& other);
  // True of a clock and its unchanged copy, and perhaps of other equal ones.
  bool is_same(const VectorClock& other) const { return root_ == other.root_; }

 private:
  static constexpr unsigned kBits = 4;
  static constexpr unsigned kFanOut = 1U << kBits;

  struct Node {
    uint32_t references = 1;
    union {
      std::array<Node*, kFanOut> children{};
      std::array<uint32_t, kFanOut> times;  // in a leaf
    };
  };

  static constexpr unsigned digit(uint32_t component, unsigned level) {
    return component >> kBits * level & (kFanOut - 1);
  }
  static Node* retain(Node* node) {
    if (node != nullptr) ++node->references;
    return node;
  }
  static void release(Node* node, unsigned height) {
    if (node != nullptr && --node->references == 0) destroy(node, height);
  }
  static void destroy(Node* node, unsigned height);
  static void make_own(Node*& node, unsigned height);
  static Node* joined(Node* a, Node* b, unsigned height);
  void grow();

  Node* root_ = nullptr;
  unsigned height_ = 0;
};

}  // namespace gpubmc
