// What the pthread harnesses share, so that gpubmc, GPUMC and GenMC can check the same file. THREADS threads play
// work-groups of two, with atomics at device scope. -DNO_SCOPES leaves the annotations out, for a checker without
// scopes.
#pragma once

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

// The order that the bug weakens.
#ifdef BUG
#define CRUCIAL(order) memory_order_relaxed
#else
#define CRUCIAL(order) order
#endif

#ifndef NO_SCOPES
void __VERIFIER_thread_global_id(int id);
void __VERIFIER_thread_local_id(int id);
void __VERIFIER_thread_group_id(int id);
void __VERIFIER_thread_kernel_id(int id);
void __VERIFIER_memory_scope_device(void);
#endif

// Each harness defines what a work-item does.
static void work(int self);

static void* work_item(void* number) {
  const int self = (int)(intptr_t)number;
#ifndef NO_SCOPES
  __VERIFIER_thread_global_id(self);
  __VERIFIER_thread_local_id(self % 2);
  __VERIFIER_thread_group_id(self / 2);
  __VERIFIER_thread_kernel_id(0);
  __VERIFIER_memory_scope_device();
#endif
  work(self);
  return NULL;
}

static void launch_and_wait(void) {
  pthread_t threads[THREADS];
  for (intptr_t self = 0; self < THREADS; ++self) pthread_create(&threads[self], NULL, work_item, (void*)self);
  for (int self = 0; self < THREADS; ++self) pthread_join(threads[self], NULL);
}
