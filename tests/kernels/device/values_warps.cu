// What shuffles, votes, matches, reductions and groups return.
// gpubmc: --block 32 => verified
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "samples.cuh"

namespace cg = cooperative_groups;

__device__ int of(unsigned lane) { return (lane + 1) * 0x9e3779b9u >> 6 ^ -(lane % 3); }

template <class Group>
__device__ void check(const Group& group, unsigned members) {
  const int v = of(threadIdx.x);
  int values[32], sum = 0, before = 0, least = v;
  unsigned size = 0, rank = 0, ballot = 0, equal = 0;
  for (unsigned lane = 0; lane < 32; ++lane) {
    if ((members >> lane & 1) == 0) continue;
    if (lane == threadIdx.x) rank = size, before = sum;
    sum += of(lane), least = min(least, of(lane));
    ballot |= (of(lane) >> 2 & 1) << size, equal |= ((of(lane) & 3) == (v & 3)) << size;
    values[size++] = of(lane);
  }
  assert(group.size() == size && group.thread_rank() == rank);
  assert(group.shfl(v, 1) == values[1]);
  assert(group.shfl_up(v, 2) == (rank >= 2 ? values[rank - 2] : v));
  assert(group.shfl_down(v, 3) == (rank + 3 < size ? values[rank + 3] : v));
  assert(group.ballot(v & 4) == ballot);
  assert(group.match_any(v & 3) == equal);
  assert(group.any(rank == 1) && !group.all(rank != 1));
  assert(cg::reduce(group, v, cg::plus<int>()) == sum);
  assert(cg::reduce(group, v, cg::less<int>()) == least);
  assert(cg::inclusive_scan(group, v) == before + v);
  assert(cg::exclusive_scan(group, v) == before);
}

__global__ void kernel() {
  const unsigned lane = threadIdx.x, all = ~0u;
  const int v = of(lane);
  for (unsigned width = 2; width <= 32; width *= 4) {
    for (unsigned by = 1; by < 32; by += 9) {
      const unsigned place = lane % width;
      assert(__shfl_sync(all, v, by, width) == of(lane - place + by % width));
      assert(__shfl_up_sync(all, v, by, width) == (place >= by ? of(lane - by) : v));
      assert(__shfl_down_sync(all, v, by, width) == (place + by < width ? of(lane + by) : v));
      assert(__shfl_xor_sync(all, v, by, width) == ((lane ^ by) / width <= lane / width ? of(lane ^ by) : v));
    }
  }
  assert(__shfl_sync(all, v / 4.0, -1) == of(31) / 4.0);

  const unsigned part = 0x0f35a0c6, mask = part >> lane & 1 ? part : ~part;
  unsigned ballot = 0, equal = 0, sum = 0, most = 0, bits = 0;
  int least = v, agree;
  for (unsigned other = 0; other < 32; ++other) {
    if ((mask >> other & 1) == 0) continue;
    ballot |= (of(other) >> 3 & 1) << other, equal |= ((of(other) & 3) == (v & 3)) << other;
    sum += of(other), least = min(least, of(other)), most = max(most, (unsigned)of(other)), bits ^= of(other);
  }
  assert(__ballot_sync(mask, v & 8) == ballot);
  assert(!__any_sync(mask, lane == 2) == (mask != part) && !__all_sync(mask, lane != 2) == (mask == part));
  assert(!__uni_sync(mask, lane == 2) == (mask == part));
  assert(__match_any_sync(mask, (u64)(v & 3) << 40) == equal);
  assert(__match_any_sync(all, lane < 8 ? 0.0f : -0.0f) == (lane < 8 ? 0xff : ~0xffu));
  assert(__match_all_sync(mask, (int)(lane == 2), &agree) == (mask == part ? 0 : mask) && !agree == (mask == part));
  assert(__reduce_add_sync(mask, (unsigned)v) == sum && __reduce_xor_sync(mask, (unsigned)v) == bits);
  assert(__reduce_min_sync(mask, v) == least && __reduce_max_sync(mask, (unsigned)v) == most);
  assert(__reduce_or_sync(mask, 1u << lane) == mask && __reduce_and_sync(mask, ~(1u << lane)) == ~mask);

  unsigned r, p;
  asm volatile("{ .reg .pred p; shfl.sync.down.b32 %0|p, %2, 3, 0x181f, -1; selp.u32 %1, 1, 0, p; }"
               : "=r"(r), "=r"(p)
               : "r"(v));
  assert(p == (lane % 8 < 5) && r == of(lane + 3 * p));
  asm volatile("{ .reg .pred p; setp.eq.s32 p, %1, 0; vote.sync.ballot.b32 %0, !p, %2; }"
               : "=r"(r)
               : "r"(v & 8), "r"(mask));
  assert(r == ballot);
  asm volatile("redux.sync.min.s32 %0, %2, %3; match.any.sync.b32 %1, %3, -1;" : "=&r"(r), "=r"(p) : "r"(v), "r"(mask));
  assert(r == least && p == mask);
  asm("mov.u32 %0, %%lanemask_le; mov.u32 %1, %%lanemask_gt;" : "=r"(r), "=r"(p));
  assert(r == all >> (31 - lane) && p == ~r);

  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto tile = cg::tiled_partition<8>(warp);
  check(tile, 0xff << lane / 8 * 8);
  assert(tile.shfl_xor(v, 5) == of(lane ^ 5) && tile.meta_group_rank() == lane / 8 && tile.meta_group_size() == 4);
  check(cg::binary_partition(warp, mask == part), mask);
  check(cg::labeled_partition(warp, (int)(lane % 3)), 0x49249249u << lane % 3);
}

int main() {
  kernel<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
