// The use is the reading half of an update. A witness that ends there must still put its write in the right place.
// gpubmc: --engine both => invalid-access at 9,12 "after it is freed"
#include <pthread.h>
#include <stdlib.h>

static unsigned* count;

static void* leave(void* is_owner) {
  __atomic_fetch_add(count, 1, __ATOMIC_RELEASE);
  if (is_owner != NULL) {
    __atomic_load_n(count, __ATOMIC_ACQUIRE);
    free(count);
  }
  return NULL;
}

int main(void) {
  count = calloc(1, sizeof *count);
  pthread_t threads[3];
  for (int at = 0; at < 3; ++at) pthread_create(&threads[at], NULL, leave, at == 2 ? count : NULL);
}
