// Locks that symmetry does not order, each beside a way of only looking like a mutex.
// gpubmc: --engine smt --kernel twice --grid 2 --block 3 => verified
// gpubmc: --engine smt --kernel buckets --grid 2 --block 4 => verified
// gpubmc: --engine smt --kernel greatest --grid 4 --block 4 => verified
// gpubmc: --engine smt --kernel last_checks --grid 4 --block 4 => verified
// gpubmc: --engine smt --no-reduce=probe --kernel last_checks --grid 2 --block 2 -DEXPECTED=3 => assertion at 68
// gpubmc: --engine smt --no-reduce=probe --kernel twice --grid 2 -DENTER=__threadfence_block => data-race
// gpubmc: --engine smt --no-reduce=probe --kernel twice --grid 2 -DLEAVE=__threadfence_block => data-race
// gpubmc: --engine smt --no-reduce=probe --kernel unlocks_twice --grid 3 => data-race
// gpubmc: --engine smt --no-reduce=probe --kernel wrong_bucket --grid 2 --block 2 --check data-race => data-race
// gpubmc: --engine smt --no-reduce=probe --kernel passes_through --grid 3 => verified
// gpubmc: --engine smt --no-reduce=probe --kernel fences_sometimes --grid 2 => data-race
// gpubmc: --engine smt --no-reduce=probe --kernel first_differs --grid 2 --arg in=any:2 => assertion
#include <assert.h>

#ifndef ENTER
#define ENTER __threadfence
#endif
#ifndef LEAVE
#define LEAVE __threadfence
#endif
#ifndef EXPECTED
#define EXPECTED (gridDim.x * blockDim.x)
#endif

__device__ int gates[4], totals[4];

__device__ unsigned self() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ void take(unsigned gate) {
  while (atomicCAS(&gates[gate], 0, 1) != 0) {
  }
}

__device__ void lock(unsigned gate) {
  take(gate);
  ENTER();
}

__device__ void unlock(unsigned gate) {
  LEAVE();
  atomicExch(&gates[gate], 0);
}

__device__ void add(unsigned gate) {
  lock(gate);
  ++totals[gate];
  unlock(gate);
}

__global__ void twice() {
  add(0);
  add(0);
}

__global__ void buckets(const unsigned* in) { add(in[self()] % 4); }

__global__ void greatest(const int* in) {
  const int mine = in[self()];
  lock(0);
  if (mine > totals[0]) totals[0] = mine;
  unlock(0);
}

__global__ void last_checks() {
  lock(0);
  totals[0] += 1;
  if (++totals[1] == gridDim.x * blockDim.x) assert(totals[0] == EXPECTED);
  unlock(0);
}

__global__ void unlocks_twice() {
  add(0);
  if (self() == 0) unlock(0);
}

__global__ void wrong_bucket(const unsigned* in) {
  const unsigned gate = in[self()] % 2;
  lock(gate);
  ++totals[0];
  unlock(gate);
}

// One thread has no fences. Its updates carry the release sequence on all the same.
__global__ void passes_through() {
  if (self() != 1) return add(0);
  take(0);
  atomicExch(&gates[0], 0);
}

__global__ void fences_sometimes(const int* in) {
  take(0);
  if (in[self()] != 0) __threadfence();
  ++totals[0];
  unlock(0);
}

// The inputs are alike, but the threads are not: only the second can be first in the lock with this result.
__global__ void first_differs(const int* in) {
  const int mine = in[self()];
  const bool is_special = in[1] == 7 && mine == 7 && in[0] != 7;
  lock(0);
  assert(!is_special || totals[0] != 0);
  totals[0] = 1;
  unlock(0);
}
