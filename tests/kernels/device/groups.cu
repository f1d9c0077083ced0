// A group's sync is a barrier over its members and no others.
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::tiled_partition<4>(block)' -DREACH=3 => verified
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::tiled_partition<4>(block)' -DREACH=4 => data-race
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::tiled_partition(cg::tiled_partition(block,4),2)' -DREACH=1 => verified
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::tiled_partition(cg::tiled_partition(block,4),2)' -DREACH=2 => data-race
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::binary_partition(cg::tiled_partition<8>(block),me&1)' -DREACH=6 => verified
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::binary_partition(cg::tiled_partition<8>(block),me&1)' -DREACH=1 => data-race
// gpubmc: --kernel swap --block 128 '-DGROUP=cg::tiled_partition<64>(block)' -DREACH=32 => verified
// gpubmc: --kernel swap --block 128 '-DGROUP=cg::tiled_partition<64>(block)' -DREACH=64 => data-race
// gpubmc: --kernel swap --grid 2 --block 4 -DGROUP=block -DREACH=3 => verified
// gpubmc: --kernel swap --grid 2 --block 4 -DGROUP=block -DREACH=4 => data-race
// gpubmc: --kernel swap --grid 2,2 --block 2,2 -DREACH=15 => verified
// gpubmc: --kernel some_blocks --grid 2 --block 2 => barrier-divergence
// gpubmc: --kernel sums --block 64 => verified
// gpubmc: --kernel claim --block 8 --arg count=0 => verified
// gpubmc: => verified
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cassert>
#include <cuda/atomic>

namespace cg = cooperative_groups;

#ifndef GROUP
#define GROUP cg::this_grid()
#endif
#ifndef REACH
#define REACH 1
#endif

__device__ void meet(cg::thread_group group) { group.sync(); }

__global__ void swap(int* cells) {
  const cg::thread_block block = cg::this_thread_block();
  const unsigned me = cg::this_grid().thread_rank();
  cells[me] = me;
  cg::sync(GROUP);
  const int other = cells[me ^ REACH];
  meet(GROUP);
  cells[me] = other;
}

__global__ void some_blocks() {
  if (blockIdx.x == 0) cg::this_grid().sync();
}

__global__ void sums() {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  assert(cg::reduce(tile, threadIdx.x, cg::plus<unsigned>()) == 2016 && tile.any(threadIdx.x == 40));
}

__global__ void claim(int* count, int* out) {
  const auto tile = cg::tiled_partition<4>(cg::this_thread_block());
  const int at = cg::exclusive_scan_update(tile, cuda::atomic_ref<int, cuda::thread_scope_block>(*count), 2);
  assert(at < 16);
  out[at] = out[at + 1] = 1;
}

// Two grids that run at once do not meet each other.
int main() {
  for (int at = 0; at < 2; ++at) {
    int* cells;
    cudaStream_t stream;
    cudaMalloc(&cells, 2 * sizeof(int));
    cudaStreamCreate(&stream);
    void* arguments[] = {&cells};
    cudaLaunchCooperativeKernel(swap, 2, 1, arguments, 0, stream);
  }
}
