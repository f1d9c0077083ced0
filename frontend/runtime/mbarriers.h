// Split barriers: PTX's mbarriers, and libcu++'s barriers, which are the same in any memory.
#pragma once

#include "agents.h"

enum { kMostBytesOwed = (1 << 20) - 1, kMostArrivals = (1 << 20) - 1, kMostModelledArrivals = 0xffff };

static unsigned pending_in(unsigned long word) { return (unsigned short)(word >> __GPUBMC_PENDING_AT); }
static unsigned phase_in(unsigned long word) {
  return word << (64 - __GPUBMC_TAG_AT) >> (64 - __GPUBMC_TAG_AT + __GPUBMC_PHASE_AT);
}
static long bytes_in(unsigned long word) {
  return (long)(word << (64 - __GPUBMC_PHASE_AT)) >> (64 - __GPUBMC_PHASE_AT + __GPUBMC_BYTES_AT);
}

static void require_live(bool is_live) {
  if (!is_live) __gpubmc_misuse("use of a barrier that has not been initialised, or has been invalidated");
}

// `flags` are further fields of the step. Gives the old word.
unsigned long __gpubmc_mbarrier_step(void* barrier, unsigned arrivals, long bytes, unsigned long flags, int order,
                                     int scope) {
  if (bytes < -kMostBytesOwed || bytes > kMostBytesOwed)
    __gpubmc_misuse("an mbarrier's count of bytes is out of range");
  if (arrivals > kMostModelledArrivals) __gpubmc_misuse("more arrivals are made at a barrier than it still expects");
  const unsigned long owed =
      (unsigned long)bytes << (64 - __GPUBMC_PHASE_AT + __GPUBMC_BYTES_AT) >> (64 - __GPUBMC_PHASE_AT);
  const unsigned long old = __gpubmc_phase_step(barrier, arrivals | owed | flags, order, scope, false);
  require_live(old >> __GPUBMC_TAG_AT == 1);
  if (arrivals > pending_in(old)) __gpubmc_misuse("more arrivals are made at a barrier than it still expects");
  const long now = bytes_in(old) + bytes;
  if (bytes != 0 && (now < -kMostBytesOwed || now > kMostBytesOwed))
    __gpubmc_misuse("an mbarrier's count of bytes is out of range");
  return old;
}

// The last access of a bulk copy's agent.
static void complete_bytes(void* barrier, unsigned bytes) {
  __gpubmc_mbarrier_step(barrier, 0, -(long)bytes, 0, __ATOMIC_RELEASE, __GPUBMC_CLUSTER);
}
