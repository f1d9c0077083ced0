// The part of <cuda/ptx> that tells a thread where it and its addresses are.
#pragma once
#pragma clang system_header

namespace cuda {
namespace ptx {

#define __GPUBMC_REGISTER(Result, name, text)              \
  __GPUBMC_LAZY Result get_sreg_##name() {                 \
    uint64_t value;                                        \
    asm volatile("mov.u64 %0, %%" text ";" : "=l"(value)); \
    return value;                                          \
  }
#define __GPUBMC_WORD(name) __GPUBMC_REGISTER(uint32_t, name, #name)
#define __GPUBMC_AXES(name)                         \
  __GPUBMC_REGISTER(uint32_t, name##_x, #name ".x") \
  __GPUBMC_REGISTER(uint32_t, name##_y, #name ".y") \
  __GPUBMC_REGISTER(uint32_t, name##_z, #name ".z")
// clang-format off
__GPUBMC_AXES(tid) __GPUBMC_AXES(ntid) __GPUBMC_AXES(ctaid) __GPUBMC_AXES(nctaid)
__GPUBMC_AXES(clusterid) __GPUBMC_AXES(nclusterid) __GPUBMC_AXES(cluster_ctaid) __GPUBMC_AXES(cluster_nctaid)
__GPUBMC_WORD(cluster_ctarank) __GPUBMC_WORD(cluster_nctarank) __GPUBMC_WORD(dynamic_smem_size)
__GPUBMC_WORD(laneid) __GPUBMC_WORD(warpid) __GPUBMC_WORD(smid)
__GPUBMC_WORD(lanemask_eq) __GPUBMC_WORD(lanemask_le) __GPUBMC_WORD(lanemask_lt) __GPUBMC_WORD(lanemask_ge)
__GPUBMC_WORD(lanemask_gt)
__GPUBMC_WORD(clock) __GPUBMC_WORD(clock_hi) __GPUBMC_WORD(globaltimer_lo) __GPUBMC_WORD(globaltimer_hi)
__GPUBMC_REGISTER(uint64_t, clock64, "clock64") __GPUBMC_REGISTER(uint64_t, globaltimer, "globaltimer")
__GPUBMC_REGISTER(bool, is_explicit_cluster, "is_explicit_cluster")

__GPUBMC_LAZY uint32_t getctarank(space_cluster_t, const void* address) {
  uint32_t rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(address));
  return rank;
}
// clang-format on

template <class T>
__device__ T* mapa(space_cluster_t, const T* address, uint32_t rank) {
  T* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(address), "r"(rank));
  return mapped;
}

__GPUBMC_LAZY bool elect_sync(uint32_t lanes) {
  uint32_t is_leader;
  asm volatile("{ .reg .pred p; elect.sync _|p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is_leader) : "r"(lanes));
  return is_leader;
}

__GPUBMC_LAZY void exit() { __GPUBMC_BARE("exit"); }
__GPUBMC_LAZY void trap() { __GPUBMC_BARE("trap"); }

}  // namespace ptx
}  // namespace cuda
