// What precedes a point of an execution, in each order that a race depends on, as vector clocks. Replay's race detector
// and the unroller's proof of pipelines both keep it; what a component or a time stands for is their own affair.
#pragma once

#include "core/ir/orders_and_scopes.hpp"
#include "core/support/vector_clock.hpp"

namespace gpubmc {

class Knowledge {
 public:
  const VectorClock& hb(Space space) const { return clocks_[static_cast<size_t>(space)]; }
  // What happens before a proxy fence that happens before.
  const VectorClock& fenced(Space space) const { return clocks_[kFenced + static_cast<size_t>(space)]; }
  const VectorClock& xb() const { return clocks_[kXb]; }

  // These follow an edge that is in the `hb` of `spaces`, and with `in_xb` in that too.
  void join(const Knowledge& other, Spaces spaces, bool in_xb);
  void raise(uint32_t component, uint32_t time, Spaces spaces, bool in_xb);
  // At a proxy fence, which is that time of that component.
  void fence(uint32_t component, uint32_t time, Spaces spaces);
  bool is_same(const Knowledge& other) const;

 private:
  static constexpr size_t kFenced = 2;
  static constexpr size_t kXb = 4;

  std::array<VectorClock, kXb + 1> clocks_;
};

}  // namespace gpubmc
