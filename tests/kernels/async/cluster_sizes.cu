// The size of a cluster, from __cluster_dims__ and from the command line.
// gpubmc: --arch sm_90 --kernel fixed<2> --grid 4 --block 1 => verified
// gpubmc: --arch sm_90 --kernel fixed<2> --grid 4 --cluster 2 => verified
// gpubmc: --arch sm_90 --kernel fixed<4> --block 1 => verified
// gpubmc: --arch sm_90 --kernel fixed<2> --grid 4 --cluster 4 => error "runs only with --cluster 2,1,1"
// gpubmc: --arch sm_90 --kernel fixed<2> --grid 3 => error "not a whole number of clusters"
// gpubmc: --arch sm_80 --kernel fixed<2> --grid 2 => error "sm_90 or later"
// gpubmc: --arch sm_90 --kernel unsized --grid 4 => error "give one with --cluster"
// gpubmc: --arch sm_90 --kernel unsized --grid 2,2 --cluster 2,2 => verified
// gpubmc: --arch sm_90 --kernel unsized --grid 2,2 --cluster 2,1 => scope-race
// gpubmc: --arch sm_90 --kernel unsized --grid 16 --cluster 16 => verified
// gpubmc: --arch sm_120 --kernel unsized --grid 16 --cluster 16 => error "at most 8 blocks"
// gpubmc: --arch sm_90 --kernel bounded --grid 4 --cluster 4 => error "at most 2 blocks in a cluster"
__device__ void count(int* total) { asm volatile("red.relaxed.cluster.add.u32 [%0], 1;" ::"l"(total)); }

template <int Blocks>
__global__ void __cluster_dims__(Blocks) fixed(int* totals) {
  count(&totals[blockIdx.x / Blocks]);
}

__cluster_dims__() __global__ void unsized(int* total) { count(total); }

__global__ __launch_bounds__(32, 1, 2) void bounded() {}
