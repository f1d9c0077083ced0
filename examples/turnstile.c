// A ticket lock as a pthread harness: each thread says which work-group it plays, and what scope its atomics have.
//
// gpubmc: => verified
// gpubmc: -DNARROW => scope-race
// gpubmc: -DNARROW -DGROUPS=1 => verified
// gpubmc: -DSTEP=2 => hang at 36 "`now_serving`"
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

void __VERIFIER_thread_group_id(int group);
void __VERIFIER_memory_scope_work_group(void);
void __VERIFIER_memory_scope_device(void);

#ifndef GROUPS
#define GROUPS 2
#endif
#ifndef STEP
#define STEP 1
#endif
#define WORKERS 3

static atomic_uint next_ticket;
static atomic_uint now_serving;
static int passed;

static void* pass(void* group) {
  __VERIFIER_thread_group_id(*(int*)group);
#ifdef NARROW
  __VERIFIER_memory_scope_work_group();
#else
  __VERIFIER_memory_scope_device();
#endif
  const unsigned ticket = atomic_fetch_add_explicit(&next_ticket, 1, memory_order_relaxed);
  while (atomic_load_explicit(&now_serving, memory_order_acquire) != ticket) {
  }
  passed += 1;
  atomic_store_explicit(&now_serving, ticket + STEP, memory_order_release);
  return NULL;
}

int main(void) {
  pthread_t workers[WORKERS];
  int groups[WORKERS];
  for (int i = 0; i < WORKERS; ++i) {
    groups[i] = i % GROUPS;
    pthread_create(&workers[i], NULL, pass, &groups[i]);
  }
  for (int i = 0; i < WORKERS; ++i) pthread_join(workers[i], NULL);
  assert(passed == WORKERS);
}
