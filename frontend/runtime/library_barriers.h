// libcu++'s barrier, which is a split barrier in any memory, for the threads of the host too. A barrier that
// `may_be_native` is an mbarrier if it is in shared memory, and then only its own block may use it.
#pragma once

#include "copies.h"

static void* as_used(void* barrier, bool may_be_native) {
  return may_be_native ? __gpubmc_qualified(barrier, __GPUBMC_IN_ANY | __GPUBMC_IN_OWN_BLOCK, 1) : barrier;
}

static unsigned checked_count(long count) {
  if (count < 0 || count > kMostModelledArrivals) __gpubmc_misuse("a barrier's count of arrivals is out of range");
  return count;
}

void __gpubmc_library_init(void* barrier, long count, bool may_be_native) {
  if (count < 0) __gpubmc_misuse("a barrier's expected count is negative");
  require_modelled_count(count);
  if (may_be_native && has_init_fences() && count != 0 && __gpubmc_rank_of(barrier) != 0)
    return __gpubmc_mbarrier_init(barrier, count);
  set_new_barrier(as_used(barrier, may_be_native), count);
}

void __gpubmc_library_destroy(void* barrier) {
  if (is_in_own_block(barrier)) __gpubmc_mbarrier_inval(barrier);
}

unsigned long __gpubmc_library_arrive(void* barrier, long count, bool drops, int scope, bool may_be_native) {
  return __gpubmc_mbarrier_arrive(as_used(barrier, may_be_native), checked_count(count), 0, drops, __ATOMIC_RELEASE,
                                  scope);
}

// A barrier with a completion expects one more arrival, which the last to arrive makes after it has run that function.
// Gives the phase's parity, plus 2 for that thread.
unsigned __gpubmc_library_arrive_before_completion(void* barrier, long count, bool drops, int scope) {
  const unsigned long flags = (unsigned long)drops << __GPUBMC_DROPS_AT | 1UL << __GPUBMC_REVEALS_COUNT_AT;
  const unsigned long old = __gpubmc_mbarrier_step(barrier, checked_count(count), 0, flags, __ATOMIC_RELEASE, scope);
  if (pending_in(old) == count) __gpubmc_misuse("more arrivals are made at a barrier than it still expects");
  const bool is_last = count != 0 && pending_in(old) == count + 1;
  if (is_last) __gpubmc_mbarrier_step(barrier, 0, 0, 0, __ATOMIC_ACQUIRE, scope);
  return phase_in(old) % 2 + 2 * is_last;
}

bool __gpubmc_library_test(void* barrier, unsigned parity, int scope, bool may_be_native) {
  return __gpubmc_mbarrier_test(as_used(barrier, may_be_native), parity, __ATOMIC_ACQUIRE, scope);
}

// Keeps the barrier's phase from completing before the thread's copies have ended.
void __gpubmc_library_follow_copies(void* barrier, bool may_be_native) {
  if (may_be_native && is_in_own_block(barrier)) return __gpubmc_copies_arrive(barrier, true);
  __gpubmc_commit(__GPUBMC_COPIES);
  __gpubmc_await(__GPUBMC_COPIES, __GPUBMC_GROUPS, 0);
}
