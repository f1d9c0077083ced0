// The barriers of a GPU that are not simply a block's or a warp's: a grid's, and a tile's of several warps.
#pragma once

#include "cluster_barrier.h"
#include "numbered_barriers.h"

// A name for Counted barriers that no other grid shares. It is never accessed.
static char* name_of_grid(void) {
  static char names;
  return &names + __gpubmc_position(__GPUBMC_GRID_NUMBER, 0);
}

bool __gpubmc_is_cooperative(void) { return __gpubmc_position(__GPUBMC_IS_COOPERATIVE, 0); }

// One thread stands for its block, which keeps the block's own barriers in the form that the engines handle best.
static void gather_block(void) {
  if (!__gpubmc_is_cooperative()) __gpubmc_fail("a grid synchronises, but its launch is not cooperative");
  __gpubmc_barrier_sync_all(0, __GPUBMC_AS_A_RULE);
}

static unsigned long __gpubmc_grid_barriers[1UL << 32];  // by the grid's number

static void* split_barrier_of_grid(void) { return &__gpubmc_grid_barriers[__gpubmc_position(__GPUBMC_GRID_NUMBER, 0)]; }

// Gives the phase, to the thread that stands for the block.
static unsigned arrive_in_grid(void) {
  gather_block();
  require_modelled_count(volume(__GPUBMC_GRID_SIZE));
  if (__gpubmc_rank_in_block() != 0) return 0;
  return builtin_step(split_barrier_of_grid(), volume(__GPUBMC_GRID_SIZE), 1, __ATOMIC_RELEASE, __GPUBMC_DEVICE);
}

unsigned __gpubmc_grid_arrive(void) { return arrive_in_grid(); }

void __gpubmc_grid_wait(unsigned phase) {
  if (__gpubmc_rank_in_block() == 0) builtin_wait(split_barrier_of_grid(), phase, __GPUBMC_DEVICE);
  __gpubmc_barrier_sync_all(0, __GPUBMC_AS_A_RULE);
}

// Some blocks may use the two halves where others use this.
void __gpubmc_grid_barrier(void) {
  if (__gpubmc_refers_to("__gpubmc_grid_arrive")) return __gpubmc_grid_wait(arrive_in_grid());
  gather_block();
  if (volume(__GPUBMC_GRID_SIZE) == 1) return;
  if (__gpubmc_rank_in_block() == 0) __gpubmc_counted_barrier(name_of_grid(), volume(__GPUBMC_GRID_SIZE));
  __gpubmc_barrier_sync_all(0, __GPUBMC_AS_A_RULE);
}

// Called for each `cluster_group`, whose `sync` may then be reached through a `thread_group`.
void __gpubmc_this_cluster(void) {}

void __gpubmc_cluster_group_barrier(void) {
  if (!__gpubmc_refers_to("__gpubmc_this_cluster")) return;
  __gpubmc_cluster_arrive(false, false);
  __gpubmc_cluster_wait(false);
}

// Of the `size` consecutive threads, whole warps, that this one is among.
void __gpubmc_tile_barrier(unsigned size) {
  char* names = (char*)__gpubmc_arrivals + sizeof __gpubmc_arrivals;
  __gpubmc_counted_barrier(names + __gpubmc_rank_in_block() / size, size);
}
