// The barriers of a GPU that are not simply a block's or a warp's: a grid's, and a tile's of several warps.
#pragma once

#include "numbered_barriers.h"

// A name for Counted barriers that no other grid shares. It is never accessed.
static char* name_of_grid(void) {
  static char names;
  return &names + __gpubmc_position(__GPUBMC_GRID_NUMBER, 0);
}

bool __gpubmc_is_cooperative(void) { return __gpubmc_position(__GPUBMC_IS_COOPERATIVE, 0); }

// One thread stands for its block, which keeps the block's own barriers in the form that the engines handle best.
void __gpubmc_grid_barrier(void) {
  if (!__gpubmc_is_cooperative()) __gpubmc_fail("a grid synchronises, but its launch is not cooperative");
  __gpubmc_barrier_sync_all(0, __GPUBMC_AS_A_RULE);
  if (volume(__GPUBMC_GRID_SIZE) == 1) return;
  if (__gpubmc_rank_in_block() == 0) __gpubmc_counted_barrier(name_of_grid(), volume(__GPUBMC_GRID_SIZE));
  __gpubmc_barrier_sync_all(0, __GPUBMC_AS_A_RULE);
}

// Of the `size` consecutive threads, whole warps, that this one is among.
void __gpubmc_tile_barrier(unsigned size) {
  char* names = (char*)__gpubmc_arrivals + sizeof __gpubmc_arrivals;
  __gpubmc_counted_barrier(names + __gpubmc_rank_in_block() / size, size);
}
