// gpubmc: --arch sm_90 --block 2 => verified
// gpubmc: --arch sm_90 --block 2 -DSLIP=1 => data-race "no proxy fence (`fence.proxy.async`) for shared memory"
// gpubmc: --arch sm_90 --block 2 -DSLIP=2 => data-race "this proxy fence is for global memory only"
// gpubmc: --arch sm_90 --block 2 -DSLIP=3 => data-race "does not come after the access of thread 1"
// gpubmc: --arch sm_90 --block 2 -DSLIP=4 => data-race "has read its source, and not for its writes"
// gpubmc: --arch sm_90 --block 2 -DSLIP=5 => invalid-access "some thread must wait for the bulk copy first"
// gpubmc: --arch sm_90 --block 2 --arg out=any:2 => invalid-access "out-of-bounds write of `out[2..3]`"
// gpubmc-repair: --arch sm_90 --block 2 -DSLIP=1 => 1
// gpubmc-repair: --arch sm_90 --block 2 -DSLIP=2 => 1
// gpubmc-repair: --arch sm_90 --block 2 -DSLIP=3 => 1
// gpubmc-repair: --arch sm_90 --block 2 -DSLIP=4 => 1
// gpubmc-repair: --arch sm_90 --block 2 -DSLIP=5 => 1
#include "explained.cuh"

__global__ void flush(int* out) {
  __shared__ alignas(16) int row[4];
  const int me = threadIdx.x;
  row[me] = row[me + 2] = me;
  if (SLIP == 2) asm volatile("fence.proxy.async.global;" ::: "memory");
  if (SLIP != 1 && SLIP != 2 && (SLIP != 3 || me == 0)) fence_proxies();
  __syncthreads();
  if (me != 0) return;
  store_in_bulk(out, row, sizeof row);
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
  if (SLIP == 5) return;
  if (SLIP == 4) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  if (SLIP != 4) asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
  ++out[0];
}
