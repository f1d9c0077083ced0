// The cluster's barrier, the fence for initialisations, and the groups that split their barriers.
// gpubmc: --arch sm_90 --kernel ring --grid 2 --block 2 --cluster 2 => verified
// gpubmc: --arch sm_90 --kernel ring --grid 2 --block 2 --cluster 2 -DBUG=1 => data-race
// gpubmc: --arch sm_90 --kernel ring --grid 2 --block 1 --cluster 2 -DBUG=2 => invalid-access
// gpubmc: --arch sm_90 --kernel ranks --grid 4,2 --block 2 --cluster 2,2 => verified
// gpubmc: --arch sm_90 --kernel exits --grid 2 --block 2 --cluster 2 => verified
// gpubmc: --arch sm_90 --kernel exits --grid 2 --block 2 --cluster 2 -DBUG=1 => barrier-divergence
// gpubmc: --arch sm_90 --kernel inits --grid 2 --block 1 --cluster 2 => verified
// gpubmc: --arch sm_90 --kernel inits --grid 2 --block 1 --cluster 2 -DBUG=1 => data-race|invalid-access
// gpubmc: --arch sm_90 --kernel inits --grid 2 --block 1 --cluster 2 -DBUG=2 => data-race
// gpubmc: --arch sm_90 --kernel inits --grid 2 --block 1 --cluster 2 -DBUG=2 -DFENCE => verified
// gpubmc: --arch sm_90 --kernel inits --grid 2 --block 1 --cluster 2 -DBUG=3 => invalid-access
// gpubmc: --arch sm_90 --kernel prologue --grid 2 --block 128 --cluster 2 => verified
// gpubmc: --kernel halves --grid 2 --block 2 => verified
// gpubmc: --kernel halves --grid 2 --block 2 -DBUG=1 => data-race
#include <assert.h>
#include <cooperative_groups.h>
#include <stdint.h>

namespace cg = cooperative_groups;

#ifndef BUG
#define BUG 0
#endif

__global__ void ring() {
  __shared__ int cells[2];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned t = threadIdx.x, other = 1 - cluster.block_rank();
  const int* remote = cluster.map_shared_rank(cells, other);
  if (BUG != 1) cells[t] = cluster.block_rank();
  auto token = cluster.barrier_arrive();
  if (BUG == 1) cells[t] = cluster.block_rank();
  cluster.barrier_wait(static_cast<decltype(token)&&>(token));
  assert(remote[t] == other && cluster.query_shared_rank(remote) == other);
  if (BUG != 2) static_cast<const cg::thread_group&>(cluster).sync();
}

__global__ void ranks() {
  __shared__ int cell;
  const cg::cluster_group cluster = cg::this_cluster();
  assert(cluster.size() == 8 && cluster.block_rank() == blockIdx.y * 2 + blockIdx.x % 2);
  assert(cluster.thread_rank() == cluster.block_rank() * 2 + threadIdx.x);
  assert(cg::this_grid().num_clusters() == 2 && cg::this_grid().cluster_rank() == blockIdx.x / 2);
  assert(__isShared(&cell) && !__isShared(&cluster));
}

// One thread leaves before its arrival, and one after it.
__global__ void exits(int* out) {
  if (threadIdx.x == 1 && blockIdx.x == 0) asm volatile("exit;");
  out[2 * blockIdx.x + threadIdx.x] = 1;
  __cluster_barrier_arrive();
  if (threadIdx.x == 1) return;
  if (BUG == 1) __cluster_barrier_arrive();
  __cluster_barrier_wait();
  assert(out[0] + out[2] + out[3] == 3);
  cg::this_cluster().sync();
}

// 1: no fence. 2: the fence publishes nothing but the barrier. 3: another block's barrier is tested.
__global__ void inits() {
  __shared__ uint64_t barrier;
  __shared__ int cell;
  const unsigned other = 1 - __clusterRelativeBlockRank();
  void* remote = __cluster_map_shared_rank(&barrier, other);
  cell = 1;
#ifdef FENCE
  __threadfence_cluster();
#endif
  asm volatile("mbarrier.init.b64 [%0], 1;" ::"l"(&barrier));
  if (BUG != 1) asm volatile("fence.mbarrier_init.release.cluster;");
  asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
  if (BUG == 2) assert(*static_cast<int*>(__cluster_map_shared_rank(&cell, other)) == 1);
  asm volatile("mbarrier.arrive.release.cluster.b64 _, [%0];" ::"l"(remote));
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.acquire.cluster.b64 p, [%0], 0; @!p bra L; }" ::"l"(
      BUG == 3 ? remote : &barrier));
}

__global__ void prologue() {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(&barrier), "r"(blockDim.x));
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
  asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(__cluster_map_shared_rank(&barrier, 1 - blockIdx.x)));
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.b64 p, [%0], 0; @!p bra L; }" ::"l"(&barrier));
}

__global__ void halves(int* out) {
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  block.barrier_wait(block.barrier_arrive());
  if (BUG != 1) out[grid.thread_rank()] = 1;
  if (blockIdx.x == 0) {
    auto token = grid.barrier_arrive();
    if (BUG == 1) out[grid.thread_rank()] = 1;
    grid.barrier_wait(static_cast<decltype(token)&&>(token));
  } else {
    if (BUG == 1) out[grid.thread_rank()] = 1;
    grid.sync();
  }
  assert(out[3 - grid.thread_rank()] == 1);
}
