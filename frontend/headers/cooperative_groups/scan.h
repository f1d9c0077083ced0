// Scans over a tile or a coalesced group, and the operations that they and reductions take.
#pragma once
#pragma clang system_header

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class T>
struct plus {
  __device__ T operator()(T a, T b) const { return a + b; }
};
template <class T>
struct less {
  __device__ T operator()(T a, T b) const { return b < a ? b : a; }
};
template <class T>
struct greater {
  __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};
template <class T>
struct bit_and {
  __device__ T operator()(T a, T b) const { return a & b; }
};
template <class T>
struct bit_or {
  __device__ T operator()(T a, T b) const { return a | b; }
};
template <class T>
struct bit_xor {
  __device__ T operator()(T a, T b) const { return a ^ b; }
};

template <class Group, class T, class Operation = plus<T>>
__device__ T inclusive_scan(const Group& group, T value, Operation operation = {}) {
  for (unsigned distance = 1; distance < warpSize || distance < group.size(); distance *= 2) {
    if (distance >= group.size()) continue;
    const T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(earlier, value);
  }
  return value;
}

template <class Group, class T, class Operation = plus<T>>
__device__ T exclusive_scan(const Group& group, T value, Operation operation = {}) {
  const T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? T{} : earlier;
}

// Combines `value` into an atomic, relaxed, and returns what that held.
template <class Atomic, class T, class Operation>
__device__ T __update(Atomic& atomic, T value, Operation operation) {
  const auto relaxed = Atomic::__relaxed;
  if constexpr (__is_same(Operation, plus<T>))
    return atomic.fetch_add(value, relaxed);
  else if constexpr (__is_same(Operation, less<T>))
    return atomic.fetch_min(value, relaxed);
  else if constexpr (__is_same(Operation, greater<T>))
    return atomic.fetch_max(value, relaxed);
  T old = atomic.load(relaxed);
  while (!atomic.compare_exchange_strong(old, operation(old, value), relaxed)) {
  }
  return old;
}

template <bool Inclusive, class Group, class Atomic, class T, class Operation>
__device__ T __scan_update(const Group& group, Atomic& atomic, T value, Operation operation) {
  const T own = inclusive_scan(group, value, operation);
  const unsigned last = group.size() - 1;
  const T old = group.shfl(group.thread_rank() == last ? __update(atomic, own, operation) : own, last);
  if (Inclusive) return operation(old, own);
  const T earlier = group.shfl_up(own, 1);
  return group.thread_rank() == 0 ? old : operation(old, earlier);
}

template <class Group, class Atomic, class T, class Operation = plus<T>>
__device__ T inclusive_scan_update(const Group& group, Atomic&& atomic, T value, Operation operation = {}) {
  return __scan_update<true>(group, atomic, value, operation);
}
template <class Group, class Atomic, class T, class Operation = plus<T>>
__device__ T exclusive_scan_update(const Group& group, Atomic&& atomic, T value, Operation operation = {}) {
  return __scan_update<false>(group, atomic, value, operation);
}

}  // namespace cooperative_groups
