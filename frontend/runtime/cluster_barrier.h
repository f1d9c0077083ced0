// PTX's `barrier.cluster`. Every thread of the cluster takes part in each phase until it exits, so a thread knows the
// phase by counting its own arrivals and waits.
#pragma once

#include "mbarriers.h"

enum { kMostBlockThreads = 1024 };

static SHARED unsigned long __gpubmc_cluster_barrier;  // the one of rank 0 is used
// For each thread, its arrivals plus its waits.
static SHARED unsigned __gpubmc_cluster_turns[kMostBlockThreads];
// Whether a thread has fenced initialisations since its last arrival.
static SHARED bool __gpubmc_has_fenced_inits[kMostBlockThreads];

static void* cluster_barrier(void) { return __gpubmc_in_block((void*)&__gpubmc_cluster_barrier, 0); }
static unsigned threads_in_cluster(void) { return volume(__GPUBMC_CLUSTER_SIZE) * __gpubmc_block_threads(); }

static void step_in_cluster(unsigned long step, int order) {
  builtin_step(cluster_barrier(), threads_in_cluster(), step, order, __GPUBMC_CLUSTER);
}

// Gives the phase.
static unsigned take_turn(bool waits, bool is_aligned) {
  if (is_aligned) __gpubmc_warp_meet(__GPUBMC_FORM_BARRIER + waits, false);
  const unsigned turn = __gpubmc_cluster_turns[__gpubmc_rank_in_block()]++;
  if (waits && turn % 2 == 0)
    __gpubmc_misuse_collective("a thread waits at the cluster's barrier without having arrived");
  if (!waits && turn % 2 != 0)
    __gpubmc_misuse_collective("a thread arrives at the cluster's barrier twice without waiting");
  return turn / 2;
}

void __gpubmc_mbarrier_init_fence(void) {
  __gpubmc_commit(__GPUBMC_INITS);
  if (__gpubmc_refers_to("__gpubmc_cluster_arrive")) __gpubmc_has_fenced_inits[__gpubmc_rank_in_block()] = true;
}

static void release_inits(void* barrier) { builtin_step(barrier, 0, 1, __ATOMIC_RELEASE, __GPUBMC_CLUSTER); }

void __gpubmc_cluster_arrive(bool is_relaxed, bool is_aligned) {
  take_turn(false, is_aligned);
  const bool has_fenced = has_init_fences() && __gpubmc_has_fenced_inits[__gpubmc_rank_in_block()];
  if (has_fenced) __gpubmc_has_fenced_inits[__gpubmc_rank_in_block()] = false;
  if (!is_relaxed) return step_in_cluster(1, __ATOMIC_RELEASE);
  // An agent arrives for a thread that has initialisations to publish. The thread's own arrival, which carries what its
  // ordinary fences release, makes room for that one.
  step_in_cluster(1 | (unsigned long)has_fenced << __GPUBMC_INCREMENTS_AT, __ATOMIC_RELAXED);
  if (has_fenced) __gpubmc_issue(__GPUBMC_INIT_SIGNAL, release_inits, cluster_barrier());
}

void __gpubmc_cluster_wait(bool is_aligned) {
  builtin_wait(cluster_barrier(), take_turn(true, is_aligned), __GPUBMC_CLUSTER);
}

// Called where a thread exits.
void __gpubmc_cluster_leave(void) {
  __gpubmc_assumes(
      "a thread's exit counts as a relaxed arrival at its cluster's barrier, so a fence before it releases");
  const unsigned long turn = __gpubmc_cluster_turns[__gpubmc_rank_in_block()];
  step_in_cluster(
      1 | 1UL << __GPUBMC_DROPS_AT | turn % 2 << __GPUBMC_IS_LATE_AT | turn / 2 % 2 << __GPUBMC_ARRIVED_IN_AT,
      __ATOMIC_RELAXED);
}
