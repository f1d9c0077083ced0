// Thread functions that differ only in their numbers, which are too many for each to get its own copy of the kernel.
// gpubmc: -DCELLS=32 => verified
// gpubmc: -DCELLS=31 => data-race
#include <pthread.h>

static int cells[CELLS];
static void kernel(int number) { cells[number % CELLS] = 1; }

#define FOUR(X, n) X(n, 0) X(n, 1) X(n, 2) X(n, 3)
#define ALL(X) FOUR(X, 0) FOUR(X, 1) FOUR(X, 2) FOUR(X, 3) FOUR(X, 4) FOUR(X, 5) FOUR(X, 6) FOUR(X, 7)
#define DEFINE(a, b) \
  static void* run##a##b(void* unused) { return kernel(4 * a + b), unused; }
#define START(a, b) pthread_create(&thread, 0, run##a##b, 0);

ALL(DEFINE)

int main(void) {
  pthread_t thread;
  ALL(START)
}
