// Time, and what follows from a seed that is not a constant, are unknown.
// gpubmc: --engine smt -DCLAIM=after>before&&number>=0 => verified
// gpubmc: --engine smt -DCLAIM=after<before+1000 => assertion
// gpubmc: --engine smt -DCLAIM=number!=12345 => assertion
#include <assert.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
  const clock_t before = clock();
  srand(time(NULL));
  const int number = rand();
  const clock_t after = clock();
  assert(CLAIM);
}
