// The active lanes are any that reach the call. In a large block only some such sets are tried.
// gpubmc: --kernel claim --block 3 '-DCLAIM=mask!=7' => assertion at 26
// gpubmc: --kernel claim --block 3 '-DCLAIM=mask!=5' => assertion
// gpubmc: --kernel claim --block 3 '-DCLAIM=mask!=2' => assertion
// gpubmc: --kernel claim --block 3 => verified
// gpubmc: --kernel claim --block 32 '-DCLAIM=mask==~0u' => assertion
// gpubmc: --kernel claim --block 32 => inconclusive at 25 "the active lanes may be any"
// gpubmc: --kernel branches --block 3 => verified
// gpubmc: --kernel append --block 3 --arg count=zeros:1 --engine dpor => verified
// gpubmc: --kernel append --block 3 --arg count=zeros:1 -DRANK=0 --engine dpor => data-race
// gpubmc: --kernel append --block 32 --arg count=zeros:1 -DRANK=0 --engine dpor => data-race
// gpubmc: --kernel orders_nothing --block 2 => data-race
#include <cooperative_groups.h>

#include <cassert>

#ifndef CLAIM
#define CLAIM mask >> threadIdx.x & 1
#endif
#ifndef RANK
#define RANK group.thread_rank()
#endif

__global__ void claim() {
  const unsigned mask = __activemask();
  assert(CLAIM);
}

__global__ void branches() {
  if (threadIdx.x == 1) {
    assert(__activemask() == 2);
  } else {
    assert((__activemask() & 2) == 0);
  }
}

__global__ void append(int* count, int* out) {
  const auto group = cooperative_groups::coalesced_threads();
  int first = 0;
  if (group.thread_rank() == 0) first = atomicAdd(count, group.size());
  out[group.shfl(first, 0) + RANK] = 1;
}

__global__ void orders_nothing(int* cells) {
  cells[threadIdx.x] = 1;
  __threadfence();
  const unsigned mask = __activemask();
  __threadfence();
  if (mask == 3) cells[2 + threadIdx.x] = cells[1 - threadIdx.x];
}
