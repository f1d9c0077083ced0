// Reductions over a tile or a coalesced group.
#pragma once
#pragma clang system_header

#include "scan.h"

namespace cooperative_groups {

template <class Group, class T, class Operation>
__device__ T reduce(const Group& group, T value, Operation operation) {
  return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

template <class Group, class Atomic, class T, class Operation>
__device__ void reduce_update_async(const Group& group, Atomic&& atomic, T value, Operation operation) {
  value = reduce(group, value, operation);
  if (group.thread_rank() == 0) __update(atomic, value, operation);
}

template <class Group, class Atomic, class T, class Operation>
__device__ void reduce_store_async(const Group& group, Atomic&& atomic, T value, Operation operation) {
  value = reduce(group, value, operation);
  if (group.thread_rank() != 0) return;
  if constexpr (__is_pointer(__remove_reference_t(Atomic)))
    *atomic = value;
  else
    atomic.store(value, atomic.__relaxed);
}

}  // namespace cooperative_groups
