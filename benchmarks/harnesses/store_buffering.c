// Store buffering round a ring: not every thread can miss the store of its neighbour.
// gpubmc: -DTHREADS=10 => verified
// gpubmc: -DTHREADS=10 -DBUG => assertion
#include "harness.h"

atomic_int cells[THREADS];
int odd[THREADS];

static void work(int self) {
  atomic_store_explicit(&cells[self], 1, CRUCIAL(memory_order_seq_cst));
  odd[self] = atomic_load_explicit(&cells[(self + 1) % THREADS], memory_order_seq_cst) == 0;
}

int main(void) {
  launch_and_wait();
  int all = 1;
  for (int self = 0; self < THREADS; ++self) all &= odd[self];
  assert(all == 0);
}
