// Questions about addresses in the shared memory of a cluster.
#pragma once

#include "agents.h"

static unsigned cluster_extent(int axis) { return __gpubmc_position(__GPUBMC_CLUSTER_SIZE, axis); }
static unsigned place_in_cluster(int axis) {
  return __gpubmc_position(__GPUBMC_BLOCK_INDEX, axis) % cluster_extent(axis);
}

static unsigned own_block_rank(void) {
  return (place_in_cluster(2) * cluster_extent(1) + place_in_cluster(1)) * cluster_extent(0) + place_in_cluster(0);
}

unsigned __gpubmc_block_of_address(const void* pointer) {
  const unsigned from_one = __gpubmc_rank_of(pointer);
  if (from_one == 0) __gpubmc_misuse("an address that must be in the shared memory of the cluster is not");
  return from_one - 1;
}

// launch.cpp sets it.
unsigned __gpubmc_launched_shared_bytes;

unsigned __gpubmc_dynamic_shared_bytes(void) {
  if (__gpubmc_refers_to("__gpubmc_kernel_at"))
    __gpubmc_unsupported("%dynamic_smem_size in a kernel that `main` launches");
  return __gpubmc_launched_shared_bytes;
}
