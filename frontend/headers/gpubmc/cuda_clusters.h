// CUDA's intrinsics for clusters.
#pragma once
#pragma clang system_header

extern "C" {
__device__ void __gpubmc_cluster_arrive(bool is_relaxed, bool is_aligned);
__device__ void __gpubmc_cluster_wait(bool is_aligned);
__device__ unsigned __gpubmc_rank_of(const void* pointer);
}

__GPUBMC_LAZY dim3 __clusterDim() {
  return {__gpubmc_position(__GPUBMC_CLUSTER_SIZE, 0), __gpubmc_position(__GPUBMC_CLUSTER_SIZE, 1),
          __gpubmc_position(__GPUBMC_CLUSTER_SIZE, 2)};
}
__GPUBMC_LAZY dim3 __clusterRelativeBlockIdx() {
  const dim3 size = __clusterDim();
  return {blockIdx.x % size.x, blockIdx.y % size.y, blockIdx.z % size.z};
}
__GPUBMC_LAZY dim3 __clusterIdx() {
  const dim3 size = __clusterDim();
  return {blockIdx.x / size.x, blockIdx.y / size.y, blockIdx.z / size.z};
}
__GPUBMC_LAZY dim3 __clusterGridDimInClusters() {
  const dim3 size = __clusterDim();
  return {gridDim.x / size.x, gridDim.y / size.y, gridDim.z / size.z};
}
__GPUBMC_LAZY unsigned __clusterSizeInBlocks() {
  const dim3 size = __clusterDim();
  return size.x * size.y * size.z;
}
__GPUBMC_LAZY unsigned __clusterRelativeBlockRank() {
  const dim3 size = __clusterDim(), own = __clusterRelativeBlockIdx();
  return (own.z * size.y + own.y) * size.x + own.x;
}
__GPUBMC_LAZY unsigned __clusterDimIsSpecified() {
  unsigned is_specified;
  asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(is_specified));
  return is_specified;
}

__GPUBMC_LAZY void __cluster_barrier_arrive() { __gpubmc_cluster_arrive(false, false); }
__GPUBMC_LAZY void __cluster_barrier_arrive_relaxed() { __gpubmc_cluster_arrive(true, false); }
__GPUBMC_LAZY void __cluster_barrier_wait() { __gpubmc_cluster_wait(false); }
__GPUBMC_LAZY void __threadfence_cluster() { __gpubmc_fence(__ATOMIC_SEQ_CST, __GPUBMC_CLUSTER, __GPUBMC_ALL_SPACES); }

__GPUBMC_LAZY void* __cluster_map_shared_rank(const void* pointer, unsigned rank) {
  void* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
  return mapped;
}
__GPUBMC_LAZY unsigned __cluster_query_shared_rank(const void* pointer) {
  unsigned rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer));
  return rank;
}

__GPUBMC_LAZY unsigned __isClusterShared(const void* pointer) { return __gpubmc_rank_of(pointer) != 0; }
__GPUBMC_LAZY unsigned __isCtaShared(const void* pointer) {
  return __gpubmc_rank_of(pointer) == __clusterRelativeBlockRank() + 1;
}
__GPUBMC_LAZY unsigned __isShared(const void* pointer) { return __isCtaShared(pointer); }
#define __GPUBMC_SPACE_TEST(name, space)                                                                    \
  __GPUBMC_LAZY unsigned name(const void* pointer) {                                                        \
    unsigned holds;                                                                                         \
    asm("{ .reg .pred p; isspacep." #space " p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(holds) : "l"(pointer)); \
    return holds;                                                                                           \
  }
__GPUBMC_SPACE_TEST(__isGlobal, global)
__GPUBMC_SPACE_TEST(__isLocal, local)
__GPUBMC_SPACE_TEST(__isConstant, const)
