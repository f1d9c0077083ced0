// The barriers of a GPU that are not simply a block's or a warp's: PTX's numbered ones, and a grid's.
#pragma once

#include "warps.h"

void __gpubmc_block_barrier(int spaces);
unsigned __gpubmc_counted_vote(void* name, unsigned count, bool predicate);
unsigned long __gpubmc_load(unsigned long*, int order, int scope);

enum { kNumberedBarriers = 16, kMostParties = 32 };

// A counter for each number of parties, so that one that only grows also tells the phase.
static SHARED unsigned long __gpubmc_numbered_barriers[kNumberedBarriers][kMostParties];

static unsigned long* numbered_barrier(unsigned number) {
  if (number >= kNumberedBarriers) __gpubmc_fail("a barrier's number is above 15");
  return (unsigned long*)__gpubmc_numbered_barriers[number];
}

// A count of 0 is the whole block. A last warp that is not full counts as full.
static unsigned threads_meant(unsigned count) {
  const unsigned block = __gpubmc_block_threads();
  const unsigned lanes = __gpubmc_warp_width();
  return count == 0 || count == (block + lanes - 1) / lanes * lanes ? block : count;
}

// Code has no barrier that lets a thread go on, so arrivals are counted in memory. As in the hardware, a warp gathers
// and then arrives as one; a count that is no number of warps is one of single threads.
static void count_arrival(unsigned number, unsigned count, bool waits) {
  const unsigned lanes = __gpubmc_warp_width();
  if (count == 0) count = (__gpubmc_block_threads() + lanes - 1) / lanes * lanes;
  const bool by_warps = count % lanes == 0;
  const unsigned parties = by_warps ? count / lanes : count;
  if (parties > kMostParties) __gpubmc_unsupported("a barrier's count that is not a multiple of the warp size");
  if (by_warps) __gpubmc_warp_barrier(ALL_LANES, __GPUBMC_ALL_SPACES);
  if (!by_warps || __gpubmc_lane() == __builtin_ctzl(__gpubmc_warp_ballot(ALL_LANES, true))) {
    unsigned long* arrivals = numbered_barrier(number) + (parties - 1);
    const unsigned before = __gpubmc_reduce(arrivals, 1, __GPUBMC_ADD, __ATOMIC_RELEASE, __GPUBMC_BLOCK);
    const unsigned complete = before - before % parties + parties;
    while (waits && __gpubmc_load(arrivals, __ATOMIC_ACQUIRE, __GPUBMC_BLOCK) < complete) {
    }
  }
  if (by_warps && waits) __gpubmc_warp_barrier(ALL_LANES, __GPUBMC_ALL_SPACES);
}

void __gpubmc_barrier_arrive(unsigned number, unsigned count) { count_arrival(number, count, false); }

void __gpubmc_barrier_sync(unsigned number, unsigned count) {
  if (__gpubmc_refers_to("__gpubmc_barrier_arrive")) return count_arrival(number, count, true);
  if (count == __gpubmc_warp_width()) return __gpubmc_warp_barrier(ALL_LANES, __GPUBMC_ALL_SPACES);
  __gpubmc_counted_barrier(numbered_barrier(number), threads_meant(count));
}

// PTX forbids mixing this with arrivals at one barrier.
unsigned __gpubmc_barrier_count(unsigned number, unsigned count, unsigned predicate) {
  if (count != __gpubmc_warp_width()) {
    return __gpubmc_counted_vote(numbered_barrier(number), threads_meant(count), predicate);
  }
  __gpubmc_warp_barrier(ALL_LANES, __GPUBMC_ALL_SPACES);
  return __builtin_popcountl(__gpubmc_warp_ballot(ALL_LANES, predicate));
}

// A name for Counted barriers that no other grid shares. It is never accessed.
static char* name_of_grid(void) {
  static char names;
  return &names + __gpubmc_position(__GPUBMC_GRID_NUMBER, 0);
}

// One thread stands for its block, which keeps the block's own barriers in the form that the engines handle best.
void __gpubmc_grid_barrier(void) {
  __gpubmc_block_barrier(__GPUBMC_ALL_SPACES);
  if (volume(__GPUBMC_GRID_SIZE) == 1) return;
  if (__gpubmc_rank_in_block() == 0) __gpubmc_counted_barrier(name_of_grid(), volume(__GPUBMC_GRID_SIZE));
  __gpubmc_block_barrier(__GPUBMC_ALL_SPACES);
}

// Of the `size` consecutive threads, whole warps, that this one is among.
void __gpubmc_tile_barrier(unsigned size) {
  char* names = (char*)__gpubmc_numbered_barriers + sizeof __gpubmc_numbered_barriers;
  __gpubmc_counted_barrier(names + __gpubmc_rank_in_block() / size, size);
}
