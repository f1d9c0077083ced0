// The part of a memory order that a lone read, or a lone write, can have.
#pragma once

#include "core/memory_model.hpp"

namespace gpubmc {

constexpr Order read_order(Order order) {
  if (order == Order::Release) return Order::Relaxed;
  return order == Order::AcqRel ? Order::Acquire : order;
}

constexpr Order write_order(Order order) {
  if (order == Order::Acquire) return Order::Relaxed;
  return order == Order::AcqRel ? Order::Release : order;
}

}  // namespace gpubmc
