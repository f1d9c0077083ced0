// Three ways to bring the same tiles of 16 KiB into shared memory, one after another. Each thread then reads 16 bytes
// of the tile, so nearly all the work is the move. The bug leaves out what makes the readers wait.
// gpubmc: --arch sm_90a --kernel plain --grid 1 --block 128 --arg tiles=2 --arg in=any:2048 => verified
// gpubmc: --arch sm_90a --kernel plain --grid 1 --block 128 --arg tiles=2 --arg in=any:2048 -DBUG => data-race
// gpubmc: --arch sm_90a --kernel copied --grid 1 --block 128 --arg tiles=2 --arg in=any:2048 => verified
// gpubmc: --arch sm_90a --kernel copied --grid 1 --block 128 --arg tiles=2 --arg in=any:2048 -DBUG => data-race
// gpubmc: --arch sm_90a --kernel bulk --grid 1 --block 128 --arg tiles=2 --arg in=any:2048 => verified
// gpubmc: --arch sm_90a --kernel bulk --grid 1 --block 128 --arg tiles=2 --arg in=any:2048 -DBUG => data-race
#include "hopper.cuh"

constexpr int kChunks = 1024;

#ifdef BUG
constexpr bool kWaits = false;
#else
constexpr bool kWaits = true;
#endif

__shared__ ulonglong2 tile[kChunks];

__device__ void use_tile(ulonglong2* out) {
  out[threadIdx.x] = tile[kChunks - 1 - threadIdx.x];
  __syncthreads();
}

__global__ void plain(const ulonglong2* in, ulonglong2* out, int tiles) {
  for (; tiles > 0; --tiles, in += kChunks) {
    for (int at = threadIdx.x; at < kChunks; at += blockDim.x) tile[at] = in[at];
    if (kWaits) __syncthreads();
    use_tile(out);
  }
}

__global__ void copied(const ulonglong2* in, ulonglong2* out, int tiles) {
  for (; tiles > 0; --tiles, in += kChunks) {
    for (int at = threadIdx.x; at < kChunks; at += blockDim.x) copy_16_bytes(&tile[at], &in[at]);
    commit_copies();
    if (kWaits) await_copies<0>();
    __syncthreads();
    use_tile(out);
  }
}

__global__ void bulk(const ulonglong2* in, ulonglong2* out, int tiles) {
  __shared__ Mbarrier filled;
  if (threadIdx.x == 0) filled.init(1);
  __syncthreads();
  for (int done = 0; done < tiles; ++done, in += kChunks) {
    if (threadIdx.x == 0) {
      filled.arrive_and_expect(sizeof tile);
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                   :
                   : "r"(in_shared(tile)), "l"(in), "n"(kChunks * 16), "r"(in_shared(&filled))
                   : "memory");
    }
    if (kWaits || threadIdx.x == 0) filled.await(done % 2);
    use_tile(out);
  }
}
