// Shuffles, votes, matches, reductions and groups give what a GPU gives.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "digest.cuh"

namespace cg = cooperative_groups;

template <class Group>
__device__ void use(const Group &group, int v, Digest &d) {
  d.add((unsigned)group.size()), d.add((unsigned)group.thread_rank());
  d.add(group.shfl(v, 1)), d.add(group.shfl_up(v, 2)), d.add(group.shfl_down(v, 3));
  d.add(group.ballot(v & 4)), d.add(group.any(v % 7 == 0)), d.add(group.all(v % 7)), d.add(group.match_any(v & 3));
  d.add(cg::reduce(group, v, cg::plus<int>())), d.add(cg::reduce(group, v, cg::less<int>()));
  d.add(cg::inclusive_scan(group, v)), d.add(cg::exclusive_scan(group, v));
}

__global__ void kernel() {
  Digest d;
  const unsigned lane = threadIdx.x, all = ~0u;
  const int v = sample(lane + 4);
  const int operands[] = {0, 1, 5, 19, 33, -1};
#define SHUFFLES(shuffle) \
  for (int width = 2; width <= 32; width *= 4) \
    for (int operand : operands) d.add(shuffle(all, v, operand, width))
  SHUFFLES(__shfl_sync);
  EXPECT(0);
  SHUFFLES(__shfl_up_sync);
  EXPECT(0);
  SHUFFLES(__shfl_down_sync);
  EXPECT(0);
  SHUFFLES(__shfl_xor_sync);
  d.add(__shfl_sync(all, v / 3.0, lane * 7)), d.add(__shfl_xor_sync(all, v * 0x100000001ll, 9));
  EXPECT(0);

  const unsigned mask = 0x0f35a0c6 >> lane & 1 ? 0x0f35a0c6 : ~0x0f35a0c6;
  d.add(__ballot_sync(mask, v & 8)), d.add(__any_sync(mask, lane == 2) != 0), d.add(__all_sync(mask, lane != 2) != 0);
  d.add(__uni_sync(mask, lane == 2) != 0);
  EXPECT(0);
  int agree;
  d.add(__match_any_sync(mask, v & 3)), d.add(__match_any_sync(all, (u64)(v & 1) << 40));
  d.add(__match_any_sync(all, v & 1 ? 0.0f : -0.0f));
  d.add(__match_all_sync(mask, (int)(lane == 2), &agree)), d.add(agree != 0);
  EXPECT(0);
  d.add(__reduce_add_sync(mask, v)), d.add(__reduce_min_sync(mask, v)), d.add(__reduce_max_sync(mask, v));
  d.add(__reduce_min_sync(mask, (unsigned)v)), d.add(__reduce_max_sync(mask, (unsigned)v));
  d.add(__reduce_and_sync(mask, v | 0xff0u)), d.add(__reduce_or_sync(mask, v & 0x10101u << lane));
  d.add(__reduce_xor_sync(mask, (unsigned)v));
  EXPECT(0);

  unsigned r, p;
  asm volatile("{ .reg .pred p; shfl.sync.down.b32 %0|p, %2, 3, 0x181f, -1; selp.u32 %1, 1, 0, p; }" : "=r"(r), "=r"(p) : "r"(v));
  d.add(r), d.add(p);
  asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %2, 2, 5, -1; selp.u32 %1, 1, 0, p; }" : "=r"(r), "=r"(p) : "r"(v));
  d.add(r), d.add(p);
  asm volatile("{ .reg .pred p; setp.lt.s32 p, %1, 0; vote.sync.ballot.b32 %0, !p, %2; }" : "=r"(r) : "r"(v), "r"(mask));
  d.add(r);
  asm volatile("{ .reg .pred p; setp.lt.s32 p, %1, 0; bar.red.popc.u32 %0, 1, 32, p; }" : "=r"(r) : "r"(v));
  d.add(r);
  asm volatile("redux.sync.min.s32 %0, %2, %3; match.any.sync.b32 %1, %3, -1;" : "=&r"(r), "=r"(p) : "r"(v), "r"(mask));
  d.add(r), d.add(p);
  asm("mov.u32 %0, %%lanemask_le; mov.u32 %1, %%lanemask_gt;" : "=r"(r), "=r"(p));
  d.add(r), d.add(p);
  EXPECT(0);

  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto tile = cg::tiled_partition<8>(warp);
  use(tile, v, d), d.add(tile.shfl_xor(v, 5)), d.add(tile.meta_group_rank()), d.add(tile.meta_group_size());
  EXPECT(0);
  use(cg::binary_partition(warp, v & 16), v, d);
  EXPECT(0);
  use(cg::labeled_partition(warp, (int)(lane % 3)), v, d);
  EXPECT(0);
}

int main() {
  kernel<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
