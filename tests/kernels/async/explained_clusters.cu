// gpubmc: --arch sm_90 --grid 2 --kernel ping => verified
// gpubmc: --arch sm_90 --grid 2 --kernel ping -DSLIP=1 => data-race "no `fence.mbarrier_init` lies between"
// gpubmc: --arch sm_90 --grid 2 --kernel ping --strict-async => scope-race "in another block of the cluster: it needs cluster scope"
// gpubmc: --arch sm_90 --grid 2 --kernel post -DSLIP=1 => invalid-access "which may not have started"
// gpubmc: --arch sm_90 --grid 2 --kernel post -DSLIP=2 => invalid-access "which may have exited"
// gpubmc: --arch sm_90 --grid 2 --kernel post -DSLIP=3 => data-race "this arrival at the cluster's barrier is relaxed"
// gpubmc: --arch sm_90 --grid 2 --kernel post -DSLIP=4 => invalid-access "cluster"
// gpubmc-repair: --arch sm_90 --grid 2 --kernel post -DSLIP=3 => 1
#include "explained.cuh"

__global__ void __cluster_dims__(2) ping() {
  __shared__ Word bell;
  set_up(&bell, 1);
  if (SLIP != 1) asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  arrive_in(&bell, 1 - blockIdx.x);
  await_parity(&bell, 0);
}

__global__ void __cluster_dims__(2) post(int* out) {
  __shared__ int slot;
  if (SLIP != 1) asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  if (blockIdx.x == 0) *static_cast<int*>(__cluster_map_shared_rank(&slot, SLIP == 4 ? 2 : 1)) = 1;
  if (SLIP == 2) return;
  if (SLIP == 3) asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
  if (SLIP != 3) asm volatile("barrier.cluster.arrive;" ::: "memory");
  asm volatile("barrier.cluster.wait;" ::: "memory");
  if (blockIdx.x == 1) *out = slot;
}
