// Threads in two groups hand over a value.
// gpubmc: -DSCOPE=__VERIFIER_memory_scope_device => verified
// gpubmc: -DSCOPE=__VERIFIER_memory_scope_work_group => scope-race at 25,27 "has block scope"
// gpubmc: -DSCOPE=__VERIFIER_memory_scope_device -DORDER=memory_order_relaxed => data-race at 24,29 "does not release"
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifndef ORDER
#define ORDER memory_order_release
#endif

static atomic_int flag;
static int *letter, visits;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

static void* run(void* argument) {
  const int group = *(int*)argument;
  __VERIFIER_thread_group_id(group);
  SCOPE();
  if (group == 0) {
    *letter = 5;
    atomic_store_explicit(&flag, 1, ORDER);
  } else {
    while (!atomic_load_explicit(&flag, memory_order_acquire)) {
    }
    assert(*letter == 5);
  }
  pthread_mutex_lock(&mutex);
  ++visits;
  pthread_mutex_unlock(&mutex);
  pthread_barrier_wait(&barrier);
  assert(visits == 2);
  return argument;
}

int main(int argc, char** argv) {
  const int count = argc + 1;
  pthread_t threads[count];
  int groups[count];
  letter = malloc(sizeof *letter);
  pthread_barrier_init(&barrier, NULL, count);
  for (int at = 0; at < count; ++at) {
    groups[at] = at;
    pthread_create(&threads[at], NULL, run, &groups[at]);
  }
  void* result;
  pthread_join(threads[1], &result);
  assert(result == &groups[1]);
}
