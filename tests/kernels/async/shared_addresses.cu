// gpubmc: --arch sm_90a --kernel rounds --block 2 --shared-bytes 2048 => verified
// gpubmc: --arch sm_90a --kernel rounds --block 2 --shared-bytes 2048 -DSTEP=2048 => invalid-access
// gpubmc: --arch sm_90a --kernel rounds --block 2 --shared-bytes 2048 -DSMALL=64 => invalid-access "`small"
// gpubmc: --arch sm_90a --kernel neighbours --grid 2 --cluster 2 --block 1 => verified
// gpubmc: --arch sm_90a --kernel neighbours --grid 2 --cluster 2 --block 1 -DPEER=2 => invalid-access "not in the cluster"
// gpubmc: --arch sm_90a --kernel neighbours --grid 2 --cluster 2 --block 1 '-DSPACE="cta"' => invalid-access
// gpubmc: --arch sm_90a --kernel neighbours --grid 2 --cluster 2 --block 1 '-DSCOPE="cta"' => scope-race
// gpubmc: --arch sm_90a --kernel indexed --grid 2 --cluster 2 --block 1 --arg at=0..3 => verified
// gpubmc: --arch sm_90a --kernel indexed --grid 2 --cluster 2 --block 1 --arg at=0..4 => invalid-access
// gpubmc: --arch sm_90a --kernel registers --grid 4,2 --cluster 2,2 --block 1 --shared-bytes 48 => verified
#include <cuda/ptx>

#ifndef STEP
#define STEP 4
#endif
#ifndef SMALL
#define SMALL 4
#endif
#ifndef PEER
#define PEER (rank ^ 1)
#endif
#ifndef SPACE
#define SPACE "cluster"
#endif
#ifndef SCOPE
#define SCOPE "cluster"
#endif

namespace ptx = cuda::ptx;

__device__ unsigned address(const void* pointer) { return __cvta_generic_to_shared(pointer); }
__device__ void store(unsigned to, int value) { asm volatile("st.shared.s32 [%0], %1;" ::"r"(to), "r"(value)); }
__device__ unsigned mapped(const void* pointer, unsigned rank) {
  unsigned remote;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(address(pointer)), "r"(rank));
  return remote;
}
__device__ void sync_cluster() { ptx::barrier_cluster_arrive(), ptx::barrier_cluster_wait(); }

// It has a `wgmma`, so its addresses fit in a descriptor.
__global__ void rounds() {
  __shared__ int small[2], next[64];
  extern __shared__ char dynamic[];
  const unsigned t = threadIdx.x, tile = (address(dynamic) + 1023) & ~1023;
  assert(tile + 2048 <= 1 << 18 && address(next) % alignof(int) == 0);
  store((tile + STEP * t) & 0x3ffff, 5);
  store(address(small) + SMALL * t, 6);
  assert(((int*)(dynamic + (tile - address(dynamic))))[t] == 5 && small[t] == 6);
  float d[4];
  if (t > 2)
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, 0, 0, 1, 1, 1, 0, 0;"
                 : "=f"(d[0]), "=f"(d[1]), "=f"(d[2]), "=f"(d[3]));
}

__global__ void neighbours() {
  __shared__ int inbox, count;
  const unsigned rank = ptx::get_sreg_cluster_ctarank();
  count = 0;
  sync_cluster();
  const unsigned remote = mapped(&inbox, PEER);
  asm volatile("st.shared::" SPACE ".s32 [%0], %1;" ::"r"(remote), "r"(rank + 7));
  // Without the low bit of its rank, an address is that of the first block of the pair.
  asm volatile("red.relaxed." SCOPE ".shared::cluster.add.s32 [%0], 1;" ::"r"(address(&count) & ~(1 << 24)));
  const int* generic = (const int*)__cvta_shared_to_generic(remote);
  assert(generic == ptx::mapa(ptx::space_cluster, &inbox, rank ^ 1) && address(generic) == remote);
  assert(ptx::getctarank(ptx::space_cluster, generic) == (rank ^ 1));
  unsigned is_own, is_near;
  asm("{ .reg .pred p, q; isspacep.shared p, %2; isspacep.shared::cluster q, %2; selp.u32 %0, 1, 0, p;"
      "selp.u32 %1, 1, 0, q; }"
      : "=r"(is_own), "=r"(is_near)
      : "l"(generic));
  assert(!is_own && is_near);
  sync_cluster();
  assert(inbox == (rank ^ 1) + 7 && count == (rank == 0 ? 2 : 0));
}

__global__ void indexed(unsigned at) {
  __shared__ int cells[4], others[4];
  others[0] = 0;
  sync_cluster();
  asm volatile("st.shared::cluster.s32 [%0], 9;" ::"r"(mapped(cells, blockIdx.x ^ 1) + 4 * at));
  sync_cluster();
  assert(cells[at % 4] == 9);
}

__global__ void registers() {
  assert(ptx::get_sreg_cluster_ctarank() == blockIdx.x % 2 + 2 * blockIdx.y && ptx::get_sreg_cluster_nctarank() == 4);
  assert(ptx::get_sreg_clusterid_x() == blockIdx.x / 2 && ptx::get_sreg_cluster_ctaid_y() == blockIdx.y);
  assert(ptx::get_sreg_nclusterid_x() == 2 && ptx::get_sreg_cluster_nctaid_z() == 1);
  assert(ptx::get_sreg_is_explicit_cluster() && ptx::get_sreg_dynamic_smem_size() == 48);
}
