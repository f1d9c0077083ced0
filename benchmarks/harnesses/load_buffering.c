// Load buffering round a ring: not every thread can see the store that follows the load of its neighbour. RC11 forbids
// that cycle at every memory order, so the bug is that one thread stores before it loads.
// gpubmc: -DTHREADS=10 => verified
// gpubmc: -DTHREADS=10 -DBUG => assertion
#include "harness.h"

atomic_int cells[THREADS];
int odd[THREADS];

static void work(int self) {
#ifdef BUG
  if (self == 0) atomic_store_explicit(&cells[0], 1, memory_order_release);
#endif
  odd[self] = atomic_load_explicit(&cells[(self + 1) % THREADS], memory_order_acquire) == 1;
  atomic_store_explicit(&cells[self], 1, memory_order_release);
}

int main(void) {
  launch_and_wait();
  int all = 1;
  for (int self = 0; self < THREADS; ++self) all &= odd[self];
  assert(all == 0);
}
