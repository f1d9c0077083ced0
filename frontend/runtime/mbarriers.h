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
static inline void complete_bytes(void* barrier, unsigned bytes) {
  __gpubmc_mbarrier_step(barrier, 0, -(long)bytes, 0, __ATOMIC_RELEASE, __GPUBMC_CLUSTER);
}

static void set_new_barrier(void* barrier, unsigned long count) {
  __gpubmc_set_barrier(barrier, 1UL << __GPUBMC_TAG_AT | count << __GPUBMC_EXPECTED_AT | count << __GPUBMC_PENDING_AT,
                       false);
}

static void require_modelled_count(unsigned long count) {
  if (count > kMostModelledArrivals)
    __gpubmc_undecided("a barrier that expects more than 65535 arrivals is not modelled");
}

static void* in_own_block(void* pointer) {
  return __gpubmc_qualified(pointer, __GPUBMC_IN_SHARED | __GPUBMC_IN_OWN_BLOCK, 1);
}

static void initialise_mbarrier(void* barrier, unsigned count) { set_new_barrier(in_own_block(barrier), count); }

static bool has_init_fences(void) { return __gpubmc_refers_to("__gpubmc_mbarrier_init_fence"); }

// An initialisation that a fence may publish is an agent's, so that it can be released without the thread's other
// accesses.
void __gpubmc_mbarrier_init(void* barrier, unsigned count) {
  if (count == 0 || count > kMostArrivals) __gpubmc_misuse("an mbarrier's expected count is out of range");
  require_modelled_count(count);
  if (!has_init_fences()) return initialise_mbarrier(barrier, count);
  __gpubmc_issue(__GPUBMC_INIT, initialise_mbarrier, barrier, count);
  __gpubmc_await(__GPUBMC_INITS, __GPUBMC_EVERYTHING, 0);
}

void __gpubmc_mbarrier_inval(void* barrier) { __gpubmc_set_barrier(in_own_block(barrier), 0, true); }

static void require_arrival(unsigned count) {
  if (count == 0) __gpubmc_misuse("the count of an arrival at an mbarrier is 0");
}

// A state is the parity of the phase of an arrival. That of `.noComplete` also has the count that was pending.
enum { kStateCountAt = 32 };

unsigned long __gpubmc_mbarrier_arrive(void* barrier, unsigned count, unsigned bytes, bool drops, int order,
                                       int scope) {
  require_arrival(count);
  return phase_in(
             __gpubmc_mbarrier_step(barrier, count, bytes, (unsigned long)drops << __GPUBMC_DROPS_AT, order, scope)) %
         2;
}

unsigned long __gpubmc_mbarrier_arrive_early(void* barrier, unsigned count, bool drops, int order, int scope) {
  require_arrival(count);
  const unsigned long is_asked = __gpubmc_refers_to("__gpubmc_mbarrier_pending_count");
  const unsigned long flags = (unsigned long)drops << __GPUBMC_DROPS_AT | 1UL << __GPUBMC_MUST_NOT_COMPLETE_AT |
                              is_asked << __GPUBMC_REVEALS_COUNT_AT;
  const unsigned long old = __gpubmc_mbarrier_step(barrier, count, 0, flags, order, scope);
  if (pending_in(old) == count && bytes_in(old) == 0) __gpubmc_misuse("a `.noComplete` arrival completes its phase");
  return phase_in(old) % 2 | is_asked * pending_in(old) << kStateCountAt;
}

unsigned __gpubmc_mbarrier_pending_count(unsigned long state) {
  if (state >> kStateCountAt == 0) __gpubmc_misuse("the pending count of a state that no `.noComplete` arrival gave");
  return state >> kStateCountAt;
}

// Whether the phase of this parity has completed.
bool __gpubmc_mbarrier_test(void* barrier, unsigned parity, int order, int scope) {
  const unsigned outcome = __gpubmc_phase_test(barrier, parity, order, scope, false);
  require_live(outcome & __GPUBMC_TEST_LIVE);
  return outcome & __GPUBMC_TEST_PASSED;
}

// A GPU's own barrier is a hidden word that begins as zeros. Gives the phase that the step fell in.
static unsigned builtin_step(void* barrier, unsigned long expected, unsigned long step, int order, int scope) {
  return phase_in(__gpubmc_phase_step(barrier, step | expected << __GPUBMC_FRESH_COUNT_AT, order, scope, true));
}

static void builtin_wait(void* barrier, unsigned phase, int scope) {
  while (!(__gpubmc_phase_test(barrier, phase, __ATOMIC_ACQUIRE, scope, true) & __GPUBMC_TEST_PASSED)) {
  }
}
