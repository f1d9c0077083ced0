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

// How many warps a group spans.
template <class Group>
struct __warps_of {
  static constexpr unsigned count = 1;
};
template <unsigned Size, class Parent>
struct __warps_of<thread_block_tile<Size, Parent>> {
  static constexpr unsigned count = Size > warpSize ? Size / warpSize : 1;
};

template <unsigned Size>
__device__ thread_block_tile<Size> __lanes_around() {
  return thread_block_tile<Size>(1, 0);
}

// The order of the operands shows with an operation that is not commutative: a thread's own comes first.
template <class Group, class T, class Operation>
__device__ T __scan_in_warp(const Group& group, T value, Operation operation) {
  for (unsigned distance = 1; distance < warpSize; distance *= 2) {
    if (distance >= group.size()) continue;
    const T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(value, earlier);
  }
  return value;
}

// Without an atomic to update, `Update` is this.
struct __no_update {};

// `update` takes the group's total in one thread, and returns what all results are to start from.
template <bool Inclusive, class Group, class T, class Operation, class Update>
__device__ T __scan(const Group& group, T value, Operation operation, Update update) {
  constexpr unsigned warps = __warps_of<Group>::count;
  constexpr bool updates = !__is_same(Update, __no_update);
  const unsigned rank = group.thread_rank(), last = group.size() - 1;
  if constexpr (warps == 1) {
    const T inclusive = __scan_in_warp(group, value, operation);
    T result = inclusive;
    if constexpr (!Inclusive) {
      const T earlier = group.shfl_up(inclusive, 1);
      result = rank == 0 ? T{} : earlier;
    }
    if constexpr (updates) result = operation(group.shfl(rank == last ? update(inclusive) : inclusive, last), result);
    return result;
  } else {
    // Each run of `warps` lanes scans the totals of the warps.
    const auto warp = __lanes_around<warpSize>();
    const auto run = __lanes_around<warps>();
    const unsigned place = rank / warpSize;
    T own = __scan_in_warp(warp, value, operation);
    const T totals = __scan_in_warp(run, group.shfl(own, (run.thread_rank() + 1) * warpSize - 1), operation);
    const T before = run.shfl(totals, place - 1);
    T start = place == 0 ? T{} : before;
    if constexpr (updates) {
      const T old = group.shfl(rank == last ? update(totals) : totals, last);
      start = place == 0 ? old : operation(before, old);
    }
    if constexpr (!Inclusive) own = warp.shfl_up(own, 1);
    if (!Inclusive && warp.thread_rank() == 0) return start;
    return place == 0 && !updates ? own : operation(own, start);
  }
}

template <class Group, class T, class Operation = plus<T>>
__device__ T inclusive_scan(const Group& group, T value, Operation operation = {}) {
  return __scan<true>(group, value, operation, __no_update{});
}

template <class Group, class T, class Operation = plus<T>>
__device__ T exclusive_scan(const Group& group, T value, Operation operation = {}) {
  return __scan<false>(group, value, operation, __no_update{});
}

// Combines `value` into an atomic, relaxed, and returns what that held.
template <class Atomic, class T, class Operation>
__device__ T __update(Atomic& atomic, T value, Operation operation) {
  const auto relaxed = Atomic::__relaxed;
  if constexpr (__is_same(Operation, plus<T>))
    return atomic.fetch_add(value, relaxed);
  else if constexpr (__is_same(Operation, less<T>) && __is_integral(T))
    return atomic.fetch_min(value, relaxed);
  else if constexpr (__is_same(Operation, greater<T>) && __is_integral(T))
    return atomic.fetch_max(value, relaxed);
  T old = atomic.load(relaxed);
  while (!atomic.compare_exchange_strong(old, operation(old, value), relaxed)) {
  }
  return old;
}

template <class Group, class Atomic, class T, class Operation = plus<T>>
__device__ T inclusive_scan_update(const Group& group, Atomic&& atomic, T value, Operation operation = {}) {
  return __scan<true>(group, value, operation, [&](T total) { return __update(atomic, total, operation); });
}
template <class Group, class Atomic, class T, class Operation = plus<T>>
__device__ T exclusive_scan_update(const Group& group, Atomic&& atomic, T value, Operation operation = {}) {
  return __scan<false>(group, value, operation, [&](T total) { return __update(atomic, total, operation); });
}

}  // namespace cooperative_groups
