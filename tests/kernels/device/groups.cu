// A group's sync is a barrier over its members and no others.
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::tiled_partition<4>(block)' -DREACH=3 => verified
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::tiled_partition<4>(block)' -DREACH=4 => data-race
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::tiled_partition(cg::tiled_partition(block,4),2)' -DREACH=1 => verified
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::tiled_partition(cg::tiled_partition(block,4),2)' -DREACH=2 => data-race
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::binary_partition(cg::tiled_partition<8>(block),me&1)' -DREACH=6 => verified
// gpubmc: --kernel swap --block 8 '-DGROUP=cg::binary_partition(cg::tiled_partition<8>(block),me&1)' -DREACH=1 => data-race
// gpubmc: --kernel large --block 128 --arch sm_80 -DREACH=32 => verified
// gpubmc: --kernel large --block 128 --arch sm_80 -DREACH=64 => data-race
// gpubmc: --kernel swap --block 64 --arch sm_70 '-DGROUP=cg::tiled_partition<64>(block)' => invalid-access
// gpubmc: --kernel swap --block 64 '-DGROUP=cg::tiled_partition(block,64)' => assertion
// gpubmc: --kernel two_sites --grid 2 --block 64 => verified
// gpubmc: --kernel half_tiled --block 128 --arch sm_80 => barrier-divergence
// gpubmc: --kernel half_tiled --block 128 --arch sm_70 => verified
// gpubmc: --kernel tails --block 6 --arch sm_80 => verified
// gpubmc: --kernel missing_rank --block 4 => assertion
// gpubmc: --kernel delivered --block 64 --arch sm_80 => data-race
// gpubmc: --kernel swap --grid 2 --block 4 -DGROUP=block -DREACH=3 => verified
// gpubmc: --kernel swap --grid 2 --block 4 -DGROUP=block -DREACH=4 => data-race
// gpubmc: --kernel swap --grid 2,2 --block 2,2 -DREACH=15 => verified
// gpubmc: --kernel some_blocks --grid 2 --block 2 => barrier-divergence
// gpubmc: --kernel sums --block 64 --arch sm_80 => verified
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

__global__ void large(int* cells) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  cells[threadIdx.x] = 1;
  tile.sync();
  cells[threadIdx.x ^ REACH] = 2;
}

__global__ void some_blocks() {
  if (blockIdx.x == 0) cg::this_grid().sync();
}

__global__ void sums() {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  assert(cg::reduce(tile, threadIdx.x, cg::plus<unsigned>()) == 2016 && tile.any(threadIdx.x == 40));
  // With operations that are not commutative, the order of the operands shows.
  const unsigned me = threadIdx.x;
  const auto first = [](unsigned a, unsigned) { return a; };
  const auto second = [](unsigned, unsigned b) { return b; };
  const auto four = cg::tiled_partition<4>(tile);
  assert(cg::reduce(four, me, first) == me && cg::reduce(four, me, second) == (me ^ 3));
  assert(cg::inclusive_scan(four, me, first) == me && cg::inclusive_scan(tile, me, second) == 0);
  assert(cg::exclusive_scan(tile, 1u) == me);
}

__global__ void two_sites(int* cells) {
  const cg::grid_group grid = cg::this_grid();
  const unsigned me = grid.thread_rank();
  cells[me] = 1;
  if (threadIdx.x < 32) {
    cg::this_thread_block().sync();
    cells[me + 32] = 2;
    grid.sync();
  } else {
    cg::this_thread_block().sync();
    grid.sync();
    cells[me ^ 64] = 3;
  }
}

// From sm_80, making a tile of several warps is a barrier of its parent.
__global__ void half_tiled() {
  __shared__ cg::block_tile_memory<128> memory;
  const cg::thread_block block = cg::this_thread_block(memory);
  if (threadIdx.x >= 64) cg::tiled_partition<64>(block).sync();
}

__global__ void tails() {
  const cg::thread_block block = cg::this_thread_block();
  const bool is_in_tail = threadIdx.x >= 4;
  assert(cg::tiled_partition(block, 4).size() == (is_in_tail ? 2 : 4));
  assert(cg::tiled_partition<4>(block).all(true) != is_in_tail);
  assert(cg::reduce(cg::tiled_partition<16>(block), 1, cg::plus<int>()) == 6);
  const auto pair = cg::tiled_partition<2>(block);
  const auto apart = cg::labeled_partition(pair, threadIdx.x % 2 == 0), together = cg::binary_partition(pair, true);
  assert(apart.meta_group_rank() == 1 - threadIdx.x % 2 && together.meta_group_size() == 1);
}

__global__ void missing_rank() {
  const auto odd = cg::binary_partition(cg::tiled_partition<4>(cg::this_thread_block()), threadIdx.x % 2);
  assert(odd.shfl(7, 2) == 7);
}

// Either warp may store the result.
__global__ void delivered(int* total, int* out) {
  cg::reduce_store_async(cg::tiled_partition<64>(cg::this_thread_block()), total, 1, cg::plus<int>());
  if (threadIdx.x == 0) *out = *total;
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
