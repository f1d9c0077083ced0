// What the lanes of a warp do together, for the CUDA and HIP headers and for inline PTX. The markers know only one
// kind of shuffle and one kind of vote; all else is made of those.
#pragma once

#include "base.h"

#define SHARED __attribute__((address_space(3)))

typedef unsigned long Lanes;

#define ALL_LANES (~0UL)

unsigned __gpubmc_position(int position, int axis);
unsigned __gpubmc_warp_width(void);
void __gpubmc_warp_barrier(Lanes mask, int spaces);
Lanes __gpubmc_warp_ballot(Lanes mask, bool predicate, unsigned form, int meeting);
unsigned long __gpubmc_warp_shuffle(Lanes mask, unsigned long value, unsigned lane, unsigned form, int meeting);
unsigned __gpubmc_site(void);
bool __gpubmc_warps_converge(void);
void* __gpubmc_site_state(size_t bytes);
void __gpubmc_incomplete(unsigned block_threads, const char* reason);
// Hidden state is read only by reductions, which synchronise with nothing, not even through the program's fences.
unsigned long __gpubmc_reduce(unsigned long*, unsigned long operand, int update, int order, int scope);

// The lanes that have come to a collective of this form.
static Lanes gather(Lanes mask, unsigned form) { return __gpubmc_warp_ballot(mask, true, form, __GPUBMC_AS_A_RULE); }

// For lanes that have gathered.
static unsigned long from_lane(Lanes mask, unsigned long value, unsigned lane) {
  return __gpubmc_warp_shuffle(mask, value, lane, 0, __GPUBMC_AT_ANY_CALL);
}

static bool all_equal(Lanes mask, Lanes present, unsigned long value) {
  return __gpubmc_warp_ballot(mask, from_lane(mask, value, __builtin_ctzl(present)) != value, 0,
                              __GPUBMC_AT_ANY_CALL) == 0;
}

static unsigned volume(int size) {
  return __gpubmc_position(size, 0) * __gpubmc_position(size, 1) * __gpubmc_position(size, 2);
}

static unsigned linear(int index, int size) {
  const unsigned row = __gpubmc_position(index, 2) * __gpubmc_position(size, 1) + __gpubmc_position(index, 1);
  return row * __gpubmc_position(size, 0) + __gpubmc_position(index, 0);
}

unsigned __gpubmc_block_threads(void) { return volume(__GPUBMC_BLOCK_SIZE); }
unsigned __gpubmc_rank_in_block(void) { return linear(__GPUBMC_THREAD_INDEX, __GPUBMC_BLOCK_SIZE); }
unsigned __gpubmc_block_number(void) { return linear(__GPUBMC_BLOCK_INDEX, __GPUBMC_GRID_SIZE); }
unsigned __gpubmc_lane(void) { return __gpubmc_rank_in_block() % __gpubmc_warp_width(); }

// The lane that PTX's `shfl` reads, or -1 where that is out of range and the thread keeps its own value. The bits of
// `segment` are those that a lane shares with its source.
int __gpubmc_source_lane(int mode, int operand, int clamp, int segment) {
  const int last = __gpubmc_warp_width() - 1;
  const int lane = __gpubmc_lane();
  const int limit = (lane & segment) | (clamp & ~segment & last);
  operand &= last;
  if (mode == __GPUBMC_SHUFFLE_UP) return lane - operand >= limit ? lane - operand : -1;
  int source = (lane & segment) | (operand & ~segment);
  if (mode == __GPUBMC_SHUFFLE_DOWN) source = lane + operand;
  if (mode == __GPUBMC_SHUFFLE_XOR) source = lane ^ operand;
  return source <= limit ? source : -1;
}

unsigned __gpubmc_shuffled_lane(int mode, int operand, int width) {
  if (width <= 0 || width > __gpubmc_warp_width() || (width & (width - 1)) != 0)
    __gpubmc_misuse_collective("the width of a shuffle is not a power of two up to the size of a warp");
  const int source =
      __gpubmc_source_lane(mode, operand, mode == __GPUBMC_SHUFFLE_UP ? 0 : -1, __gpubmc_warp_width() - width);
  return source < 0 ? __gpubmc_lane() : source;
}

#define FOR_EACH_LANE(lane, lanes)                              \
  for (unsigned lane = 0; lane < __gpubmc_warp_width(); ++lane) \
    if ((lanes) >> lane & 1)

Lanes __gpubmc_match_any(Lanes mask, unsigned long value) {
  const Lanes present = gather(mask, __GPUBMC_FORM_MATCH_ANY);
  Lanes equal = 0;
  FOR_EACH_LANE(lane, present) equal |= (Lanes)(from_lane(mask, value, lane) == value) << lane;
  return equal;
}

// The lanes that take part if they all pass one value, else none.
Lanes __gpubmc_match_all(Lanes mask, unsigned long value) {
  const Lanes present = gather(mask, __GPUBMC_FORM_MATCH_ALL);
  return all_equal(mask, present, value) ? present : 0;
}

static unsigned combine(int update, unsigned a, unsigned b) {
  switch (update) {
    case __GPUBMC_AND: return a & b;
    case __GPUBMC_OR: return a | b;
    case __GPUBMC_XOR: return a ^ b;
    case __GPUBMC_MIN: return __builtin_elementwise_min((int)a, (int)b);
    case __GPUBMC_MAX: return __builtin_elementwise_max((int)a, (int)b);
    case __GPUBMC_UNSIGNED_MIN: return __builtin_elementwise_min(a, b);
    case __GPUBMC_UNSIGNED_MAX: return __builtin_elementwise_max(a, b);
    default: return a + b;
  }
}

// Every lane combines the values in the same order, so that a solver sees at once that all get the same result.
unsigned __gpubmc_warp_reduce(Lanes mask, unsigned value, int update) {
  const Lanes present = gather(mask, __GPUBMC_FORM_REDUCTION + update);
  unsigned total = from_lane(mask, value, __builtin_ctzl(present));
  FOR_EACH_LANE(lane, present & (present - 1)) total = combine(update, total, from_lane(mask, value, lane));
  return total;
}

// lower/convergence.cpp has the lanes that do not come here take part too.
static Lanes converged_lanes(void) {
  return __gpubmc_warp_ballot(ALL_LANES, true, __GPUBMC_FORM_ACTIVE, __GPUBMC_AT_ONE_CALL);
}

// The mask of a primitive that takes none. Lanes that call it at different places do not run it together on a GPU,
// but would meet here.
Lanes __gpubmc_whole_warp(void) {
  if (__gpubmc_warps_converge()) return converged_lanes();
  const unsigned site = __gpubmc_site();
  const Lanes present = __gpubmc_warp_ballot(ALL_LANES, true, __GPUBMC_FORM_WITHOUT_MASK, __GPUBMC_AT_ANY_CALL);
  if (!all_equal(ALL_LANES, present, site)) {
    __gpubmc_unsupported("a warp primitive without a mask in a warp whose lanes have taken different branches");
  }
  return ALL_LANES;
}

static unsigned long update_hidden(unsigned long* word, int update, unsigned long operand) {
  return __gpubmc_reduce(word, operand, update, __ATOMIC_RELAXED, __GPUBMC_BLOCK);
}

// Any lanes that reach one call may run it together. The first to come opens a group, which others join until it is
// closed, so the interleavings make every partition. Those are too many for a whole warp: in a large block only the
// grid's first two threads may converge.
Lanes __gpubmc_active_lanes(void) {
  if (__gpubmc_warps_converge()) return converged_lanes();
  enum { kExactThreads = 3, kExactLanes = (1 << kExactThreads) - 1 };  // which shows a solver how few the sets are
  __gpubmc_incomplete(kExactThreads,
                      "the active lanes may be any that reach the call, and all such sets are tried only when --block "
                      "launches at most 3 threads; --warps converged assumes that they are all of them");
  const unsigned rank = __gpubmc_rank_in_block();
  const unsigned lane = __gpubmc_lane();
  const Lanes own = 1UL << lane;
  if (__gpubmc_block_threads() > kExactThreads && (rank >= 2 || __gpubmc_block_number() != 0)) return own;

  struct {
    Lanes open, told[kExactThreads];
  }* warp = __gpubmc_site_state(kExactThreads * sizeof *warp);
  warp += rank - lane;
  Lanes group = 0;
  if (update_hidden(&warp->open, __GPUBMC_OR, own) != 0) {
    while ((group = update_hidden(&warp->told[lane], __GPUBMC_EXCHANGE, 0)) == 0) {
    }
    return group & kExactLanes;
  }
  group = update_hidden(&warp->open, __GPUBMC_EXCHANGE, 0);
  for (unsigned other = 0; other < kExactThreads; ++other) {
    if ((group & ~own) >> other & 1) update_hidden(&warp->told[other], __GPUBMC_EXCHANGE, group);
  }
  return group & kExactLanes;
}
