// A bulk reduction or a second store needs the first to have been written, and not just read.
// gpubmc: --arch sm_90 --block 1 -DWAIT=cp_async_bulk_wait_group => verified
// gpubmc: --arch sm_90 --block 1 -DWAIT=cp_async_bulk_wait_group_read => data-race
// gpubmc: --arch sm_90 --block 1 -DWAIT=cp_async_bulk_wait_group_read --engine dpor => data-race
// gpubmc: --arch sm_90 --block 1 -DSTORES -DWAIT=cp_async_bulk_wait_group --engine both => verified
// gpubmc: --arch sm_90 --block 1 -DSTORES -DWAIT=cp_async_bulk_wait_group_read => data-race
// gpubmc: --arch sm_90 --block 1 -DSTORES -DWAIT=cp_async_bulk_wait_group_read --engine dpor => data-race
#include <cuda/ptx>

using namespace cuda::ptx;

__global__ void store_then_add(int* out) {
  __shared__ __align__(16) int staged[4];
  for (int& cell : staged) cell = 1;
  fence_proxy_async();
  cp_async_bulk(space_global, space_shared, out, staged, sizeof staged);
  cp_async_bulk_commit_group();
  WAIT(n32_t<0>());
#ifdef STORES
  cp_async_bulk(space_global, space_shared, out, staged, sizeof staged);
#else
  cp_reduce_async_bulk(space_global, space_shared, op_add, out, staged, sizeof staged);
#endif
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group(n32_t<0>());
}
