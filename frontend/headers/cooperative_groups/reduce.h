// Reductions over a tile or a coalesced group.
#pragma once
#pragma clang system_header

#include "scan.h"

extern "C" __device__ bool __gpubmc_counted_barrier(void* name, unsigned count);

namespace cooperative_groups {

// Each lane combines its own value with its partner's, so with a tie the lanes can end up with different results.
template <unsigned Size, class T, class Operation>
__device__ T __butterfly(T value, Operation operation) {
  const auto tile = __lanes_around<Size>();
  for (unsigned distance = Size / 2; distance > 0; distance /= 2)
    value = operation(value, tile.shfl_xor(value, distance));
  return value;
}

// From sm_80 the standard operations on small integers are PTX's `redux`, which differs from shuffles only in that it
// takes no value from a lane that has exited or does not exist. Says whether there is one, and `value` is the result.
template <class T, class Operation>
__device__ bool __reduce_present_lanes(unsigned long mask, T& value, Operation) {
#if !defined(__HIP__) && __CUDA_ARCH__ >= 800
  if constexpr (__is_integral(T) && sizeof(T) <= 4) {
#define __GPUBMC_REDUX(Functor, name, Word)              \
  if constexpr (__is_same(Operation, Functor<T>)) {      \
    if (__ballot_sync(mask, true) == mask) return false; \
    value = __reduce_##name##_sync(mask, (Word)value);   \
    return true;                                         \
  }
    __GPUBMC_REDUX(plus, add, unsigned)
    __GPUBMC_REDUX(less, min, decltype(+value))
    __GPUBMC_REDUX(greater, max, decltype(+value))
    __GPUBMC_REDUX(bit_and, and, unsigned)
    __GPUBMC_REDUX(bit_or, or, unsigned)
    __GPUBMC_REDUX(bit_xor, xor, unsigned)
  }
#endif
  return false;
}

template <class T, class Operation>
__device__ T reduce(const coalesced_group& group, T value, Operation operation) {
  if (__reduce_present_lanes(group.__mask, value, operation)) return value;
  if (group.size() == warpSize) return __butterfly<warpSize>(value, operation);
  return group.shfl(__scan_in_warp(group, value, operation), group.size() - 1);
}

template <unsigned Size, class Parent, class T, class Operation>
__device__ T reduce(const thread_block_tile<Size, Parent>& tile, T value, Operation operation) {
  if constexpr (Size <= warpSize) {
    if (Size >= 16 && __reduce_present_lanes(tile.__mask, value, operation)) return value;
    return __butterfly<Size>(value, operation);
  } else {
    // Each run of as many lanes as there are warps combines their results.
    const auto run = __lanes_around<Size / warpSize>();
    value = tile.shfl(reduce(__lanes_around<warpSize>(), value, operation), run.thread_rank() * warpSize);
    return run.shfl(__butterfly<Size / warpSize>(value, operation), tile.thread_rank() / warpSize);
  }
}

// Whether this thread hands on the result: the first lane of whichever warp arrives last.
template <class Group>
__device__ bool __delivers(const Group& group) {
  constexpr unsigned warps = __warps_of<Group>::count;
  if constexpr (warps == 1) {
    return group.thread_rank() == 0;
  } else {
    __shared__ char __gpubmc_tile_elections[1024 / warpSize];
    return __gpubmc_lane() == 0 &&
           __gpubmc_counted_barrier(__gpubmc_tile_elections + __gpubmc_rank_in_block() / group.size(), warps);
  }
}

template <class Group, class Atomic, class T, class Operation>
__device__ void reduce_update_async(const Group& group, Atomic&& atomic, T value, Operation operation) {
  value = reduce(group, value, operation);
  if (__delivers(group)) __update(atomic, value, operation);
}

template <class Group, class Atomic, class T, class Operation>
__device__ void reduce_store_async(const Group& group, Atomic&& atomic, T value, Operation operation) {
  value = reduce(group, value, operation);
  if (!__delivers(group)) return;
  if constexpr (__is_pointer(__remove_reference_t(Atomic)))
    *atomic = value;
  else
    atomic.store(value, atomic.__relaxed);
}

}  // namespace cooperative_groups
