// Every thread adds to one total under a lock: a compare-exchange lock unless a macro chooses another.
// gpubmc: -DTHREADS=6 => verified
// gpubmc: -DTHREADS=6 -DBUG => data-race
// gpubmc: -DTHREADS=6 -DTICKET => verified
// gpubmc: -DTHREADS=6 -DTICKET -DBUG => data-race
// gpubmc: -DTHREADS=4 -DTEST_THEN_SET => verified
// gpubmc: -DTHREADS=4 -DTEST_THEN_SET -DBUG => data-race
#include "harness.h"

atomic_uint gate, tickets;
int total;

// Returns the value of `gate` that lets the next thread in.
static unsigned lock(void) {
#if defined(TICKET)
  const unsigned mine = atomic_fetch_add_explicit(&tickets, 1, memory_order_relaxed);
  while (atomic_load_explicit(&gate, memory_order_acquire) != mine) {
  }
  return mine + 1;
#elif defined(TEST_THEN_SET)
  do {
    while (atomic_load_explicit(&gate, memory_order_relaxed) != 0) {
    }
  } while (atomic_exchange_explicit(&gate, 1, memory_order_acquire) != 0);
  return 0;
#else
  unsigned open = 0;
  while (!atomic_compare_exchange_strong_explicit(&gate, &open, 1, memory_order_acquire, memory_order_acquire)) {
    open = 0;
  }
  return 0;
#endif
}

static void work(int self) {
  const unsigned opening = lock();
  total += self;
  atomic_store_explicit(&gate, opening, CRUCIAL(memory_order_release));
}

int main(void) { launch_and_wait(); }
