// PTX's numbered barriers. A warp gathers and then arrives as one, whatever the number of its lanes, and a count is of
// threads in whole warps. Barrier 0 is that of __syncthreads.
#pragma once

#include "mbarriers.h"

void __gpubmc_block_barrier(int spaces);
unsigned __gpubmc_block_count(unsigned predicate, int spaces);
void __gpubmc_numbered_barrier(unsigned number);
unsigned __gpubmc_numbered_count(unsigned number, unsigned predicate);
unsigned __gpubmc_counted_vote(void* name, unsigned count, bool predicate);
unsigned long __gpubmc_load(unsigned long*, int order, int scope);
bool __gpubmc_excuses_exited(void);

enum { kNumberedBarriers = 16, kMostWarps = 32, kCountBits = 6 };

// A split barrier for each number of warps, since the count may change from one generation to the next.
static SHARED unsigned long __gpubmc_arrivals[kNumberedBarriers][kMostWarps];
static SHARED unsigned long __gpubmc_total_arrivals[kNumberedBarriers][kMostWarps];
// The last arrival of each warp at each barrier, if it did not wait. `warps` is 0 otherwise.
typedef struct {
  unsigned short warps, phase;
} OpenArrival;
static SHARED OpenArrival __gpubmc_open_arrivals[kMostWarps][kNumberedBarriers];
static SHARED unsigned long __gpubmc_counts_in_use[kNumberedBarriers][kCountBits];

static unsigned warps_in_block(void) {
  return (__gpubmc_block_threads() + __gpubmc_warp_width() - 1) / __gpubmc_warp_width();
}

static bool has_arrivals(void) { return __gpubmc_refers_to("__gpubmc_barrier_arrive"); }

// Two uses of one barrier with different counts must not overlap. Each use announces the bits that its count has, and
// reads the others twice: an announcement that `hb` does not order with those reads can fall between them. Uses with
// one count only add to what nobody reads, which costs the engines nothing. The whole block has the last bit alone,
// and need not read.
static unsigned long* count_bit(unsigned number, unsigned bit) {
  return (unsigned long*)&__gpubmc_counts_in_use[number][bit];
}

// The first lane speaks for its warp, unless it may have exited.
void __gpubmc_announce_whole_block(unsigned number) {
  if (!has_arrivals() && !__gpubmc_refers_to("__gpubmc_barrier_sync") && !__gpubmc_refers_to("__gpubmc_barrier_vote"))
    return;
  if (__gpubmc_excuses_exited() || __gpubmc_lane() == 0)
    update_hidden(count_bit(number, kCountBits - 1), __GPUBMC_ADD, 1);
}

static void announce(unsigned number, unsigned warps) {
  if (warps == warps_in_block()) return __gpubmc_announce_whole_block(number);
  for (unsigned bit = 0; bit < kCountBits; ++bit) {
    unsigned long* uses = count_bit(number, bit);
    if (bit < kCountBits - 1 && warps >> bit & 1) {
      update_hidden(uses, __GPUBMC_ADD, 1);
    } else if (__gpubmc_load(uses, __ATOMIC_RELAXED, __GPUBMC_BLOCK) !=
               __gpubmc_load(uses, __ATOMIC_RELAXED, __GPUBMC_BLOCK)) {
      __gpubmc_misuse_collective(
          "other warps can be at the same barrier with another thread count; __syncthreads is barrier 0");
    }
  }
}

static void check_number(unsigned number) {
  if (number >= kNumberedBarriers) __gpubmc_misuse_collective("a barrier's number is above 15");
}

// A count of 0 is the whole block.
static unsigned warps_meant(unsigned count) {
  const unsigned lanes = __gpubmc_warp_width();
  if (count % lanes != 0) __gpubmc_misuse_collective("a barrier's thread count is not a multiple of the warp size");
  if (count / lanes > warps_in_block())
    __gpubmc_misuse_collective("a barrier's thread count is more than the block has");
  if (warps_in_block() > kMostWarps) __gpubmc_unsupported("a barrier with a count in a block of more than 32 warps");
  return count == 0 ? warps_in_block() : count / lanes;
}

// Gives the lanes that are left in the warp.
static Lanes gather_warp(unsigned number, int meeting, unsigned warps) {
  const unsigned name = warps * kNumberedBarriers + number;
  return __gpubmc_warp_ballot(ALL_LANES, true, __GPUBMC_FORM_BARRIER + name, meeting);
}

// Says whether this lane is the one that acts for its warp.
static bool arrive_as_warp(unsigned number, int meeting, unsigned warps) {
  check_number(number);
  const Lanes present = gather_warp(number, meeting, warps);
  const unsigned onward = __gpubmc_block_threads() - (__gpubmc_rank_in_block() - __gpubmc_lane());
  const unsigned existing = __builtin_elementwise_min(onward, __gpubmc_warp_width());
  if (!__gpubmc_excuses_exited() && present != ALL_LANES >> (64 - existing)) {
    __gpubmc_misuse_collective(
        "threads of this warp have exited without reaching the barrier; --allow-early-exit lets it complete without "
        "them, as current NVIDIA GPUs do");
  }
  const bool leads = __gpubmc_lane() == (__gpubmc_excuses_exited() ? __builtin_ctzl(present) : 0);
  if (leads) announce(number, warps);
  return leads;
}

static void warp_barrier(void) { __gpubmc_warp_barrier(ALL_LANES, __GPUBMC_ALL_SPACES); }

static void* split_barrier(unsigned number, unsigned warps) { return (void*)&__gpubmc_arrivals[number][warps - 1]; }

// Even in order, a use must not fall within a generation that has another count.
static void require_others_complete(unsigned number, unsigned warps) {
  unsigned long* totals = (unsigned long*)__gpubmc_total_arrivals[number];
  update_hidden(&totals[warps - 1], __GPUBMC_ADD, 1);
  for (unsigned other = 2; other <= warps_in_block(); ++other) {
    if (other != warps && __gpubmc_load(&totals[other - 1], __ATOMIC_RELAXED, __GPUBMC_BLOCK) % other != 0)
      __gpubmc_misuse_collective("other warps have arrived at the same barrier with another thread count");
  }
}

// Gives the phase.
static unsigned arrive_for_warp(unsigned number, unsigned warps, bool waits) {
  require_others_complete(number, warps);
  SHARED OpenArrival* open = &__gpubmc_open_arrivals[__gpubmc_rank_in_block() / __gpubmc_warp_width()][number];
  const unsigned phase = builtin_step(split_barrier(number, warps), warps, 1, __ATOMIC_RELEASE, __GPUBMC_BLOCK);
  if (open->warps == warps && open->phase == phase)
    __gpubmc_misuse_collective(
        "a warp comes to a barrier again before the generation that it arrived in has completed");
  open->warps = waits ? 0 : warps;
  open->phase = phase;
  return phase;
}

// The barriers of a program in which some warp arrives without waiting.
static void arrive_in_phase(unsigned number, bool leads, unsigned warps, bool waits) {
  warp_barrier();
  if (leads) {
    const unsigned phase = arrive_for_warp(number, warps, waits);
    if (waits) builtin_wait(split_barrier(number, warps), phase, __GPUBMC_BLOCK);
  }
  // If lanes may exit, another one may lead next time.
  if (waits || __gpubmc_excuses_exited()) warp_barrier();
}

static void* name_of(unsigned number) { return (void*)__gpubmc_arrivals[number]; }
static bool is_whole_block(unsigned warps) { return warps == warps_in_block() && !__gpubmc_excuses_exited(); }
// If so, threads can be counted in place of warps.
static bool has_full_warps(void) {
  return __gpubmc_block_threads() % __gpubmc_warp_width() == 0 && !__gpubmc_excuses_exited();
}

void __gpubmc_barrier_arrive(unsigned number, int meeting, unsigned count) {
  const unsigned warps = warps_meant(count);
  arrive_in_phase(number, arrive_as_warp(number, meeting, warps), warps, false);
}

void __gpubmc_barrier_sync(unsigned number, int meeting, unsigned count) {
  const unsigned warps = warps_meant(count);
  const bool leads = arrive_as_warp(number, meeting, warps);
  if (has_arrivals()) return arrive_in_phase(number, leads, warps, true);
  if (warps == 1) return warp_barrier();
  if (is_whole_block(warps)) return __gpubmc_numbered_barrier(number);
  if (has_full_warps()) return (void)__gpubmc_counted_barrier(name_of(number), count);
  warp_barrier();
  if (leads) __gpubmc_counted_barrier(name_of(number), warps);
  warp_barrier();
}

// PTX forbids mixing this with arrivals at one barrier.
unsigned __gpubmc_barrier_vote(unsigned number, int meeting, unsigned count, unsigned predicate) {
  const unsigned warps = warps_meant(count);
  arrive_as_warp(number, meeting, warps);
  if (is_whole_block(warps)) return __gpubmc_numbered_count(number, predicate);
  if (warps == 1) {
    warp_barrier();
    return __builtin_popcountl(__gpubmc_warp_ballot(ALL_LANES, predicate, 0, __GPUBMC_AT_ANY_CALL));
  }
  if (!has_full_warps()) __gpubmc_unsupported("a reducing barrier with a count, where warps may lack threads,");
  return __gpubmc_counted_vote(name_of(number), count == 0 ? __gpubmc_block_threads() : count, predicate);
}

// For the forms without a count. Says whether it is __syncthreads.
static bool arrive_as_block(unsigned number, int meeting) {
  check_number(number);
  __gpubmc_announce_whole_block(number);
  if (meeting == __GPUBMC_AT_ONE_CALL && number != 0) gather_warp(number, meeting, warps_in_block());
  return meeting == __GPUBMC_AT_ONE_CALL && number == 0;
}

void __gpubmc_barrier_sync_all(unsigned number, int meeting) {
  if (has_arrivals() && number != 0)
    return arrive_in_phase(number, arrive_as_warp(number, meeting, warps_meant(0)), warps_meant(0), true);
  arrive_as_block(number, meeting) ? __gpubmc_block_barrier(__GPUBMC_ALL_SPACES) : __gpubmc_numbered_barrier(number);
}

unsigned __gpubmc_barrier_vote_all(unsigned number, int meeting, unsigned predicate) {
  return arrive_as_block(number, meeting) ? __gpubmc_block_count(predicate, __GPUBMC_ALL_SPACES)
                                          : __gpubmc_numbered_count(number, predicate);
}
