// Answers "are all these atomic events inclusive with each other?" in constant space. Scopes nest, so the narrowest
// scope that holds all their threads is the widest distance from any one of them. They are pairwise inclusive if every
// event's scope is at least that wide.
#pragma once

#include <algorithm>

#include "core/ir/orders_and_scopes.hpp"

namespace gpubmc {

class ScopeSummary {
 public:
  constexpr void add(Scope scope, const Place& place) {
    if (is_empty_) first_ = place;
    is_empty_ = false;
    narrowest_ = std::min(narrowest_, scope);
    common_ = std::max(common_, distance(first_, place));
  }

  // The narrowest scope that any of the events has.
  constexpr Scope narrowest() const { return narrowest_; }
  // The narrowest scope that holds all their threads.
  constexpr Scope common_scope() const { return common_; }
  constexpr bool all_inclusive() const { return narrowest_ >= common_; }

 private:
  Place first_;
  Scope narrowest_ = Scope::System;
  Scope common_ = Scope::Warp;
  bool is_empty_ = true;
};

}  // namespace gpubmc
