// gpubmc: --arch sm_90a --kernel round_trip --block 1 --arg data=1,2,3,4,0,0,0,0 => verified
// gpubmc: --arch sm_90a --kernel round_trip --block 1 --arg data=1,2,3,4,0,0,0,0 -DFENCE=space_global => data-race
// gpubmc: --arch sm_90a --kernel round_trip --block 1 --arg data=1,2,3,4,0,0,0,0 -DFROM=1 => invalid-access "not aligned to 16"
// gpubmc: --arch sm_90a --kernel round_trip --block 1 --arg data=1,2,3,4,0,0,0,0 -DFROM=8 => invalid-access
// gpubmc: --arch sm_90a --kernel round_trip --block 1 --arg data=1,2,3,4,0,0,0,0 -DPENDING=1 => data-race|invalid-access
// gpubmc: --arch sm_90a --kernel multicast --grid 2 --cluster 2 --block 1 --arg data=1,2,3,4 => verified
// gpubmc: --arch sm_90a --kernel multicast --grid 2 --cluster 2 --block 1 --arg data=1,2,3,4 -DBLOCKS=1 => hang|barrier-divergence
// gpubmc: --arch sm_90a --kernel multicast --grid 2 --cluster 2 --block 1 --arg data=1,2,3,4 -DBLOCKS=7 => invalid-access "not in the cluster"
// gpubmc: --arch sm_90a --kernel send --grid 2 --cluster 2 --block 1 => verified
// gpubmc: --arch sm_90a --kernel send --grid 2 --cluster 2 --block 1 -DEXPECTED=32 => data-race|invalid-access
// gpubmc: --arch sm_90a --kernel sum --grid 2 --block 1 --arg total=zeros:4 --arg most=zeros:8 => verified
#include <cuda_fp16.h>

#include <cuda/ptx>

#ifndef FENCE
#define FENCE space_shared
#endif
#ifndef FROM
#define FROM 0
#endif
#ifndef PENDING
#define PENDING 0
#endif
#ifndef BLOCKS
#define BLOCKS 3
#endif
#ifndef EXPECTED
#define EXPECTED 44
#endif

using namespace cuda::ptx;

__device__ void expect(uint64_t* barrier, unsigned bytes) {
  mbarrier_init(barrier, 1);
  mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, barrier, bytes);
}
__device__ void wait(uint64_t* barrier) {
  while (!mbarrier_try_wait_parity(sem_acquire, scope_cluster, barrier, 0)) {
  }
}
__device__ void sync_cluster() { barrier_cluster_arrive(), barrier_cluster_wait(); }

__global__ void round_trip(int* data) {
  __shared__ __align__(16) int tile[4];
  __shared__ uint64_t full;
  expect(&full, sizeof tile);
  cp_async_bulk(space_shared, space_global, tile, data + FROM, sizeof tile, &full);
  wait(&full);
  tile[3] += tile[0];
  fence_proxy_async(FENCE);
  cp_async_bulk(space_global, space_shared, data + 4, tile, sizeof tile);
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group(n32_t<PENDING>());
  if (PENDING == 0) assert(data[5] == 2 && data[7] == 5);
}

__global__ void multicast(const int* data) {
  __shared__ __align__(16) int tile[4];
  __shared__ uint64_t full;
  expect(&full, sizeof tile);
  sync_cluster();
  if (blockIdx.x == 0) cp_async_bulk(space_cluster, space_global, tile, data, sizeof tile, &full, BLOCKS);
  wait(&full);
  assert(tile[2] == 3);
  sync_cluster();
}

// Every way of writing to another block that signals a barrier there.
__global__ void send() {
  __shared__ __align__(16) int own[4], copied[4], summed[4], pair[2], least;
  __shared__ uint64_t full;
  for (int at = 0; at < 4; ++at) own[at] = at, summed[at] = 10;
  least = 5;
  fence_proxy_async();
  expect(&full, EXPECTED);
  sync_cluster();
  if (blockIdx.x == 0) {
    uint64_t* remote = mapa(space_cluster, &full, 1);
    cp_async_bulk(space_cluster, space_shared, mapa(space_cluster, copied, 1), own, sizeof own, remote);
    cp_reduce_async_bulk(space_cluster, space_shared, op_add, mapa(space_cluster, summed, 1), own, sizeof own, remote);
    const int values[]{6, 7};
    st_async(mapa(space_cluster, pair, 1), values, remote);
    red_async(op_min, mapa(space_cluster, &least, 1), -2, remote);
  } else {
    wait(&full);
    const bool has_all = copied[3] == 3 && summed[2] == 12 && pair[1] == 7 && least == -2;
    assert(has_all || EXPECTED != 44);
  }
  sync_cluster();
}

__global__ void sum(float* total, __half* most) {
  __shared__ __align__(16) float part[4];
  __shared__ __align__(16) __half halves[8];
  for (int at = 0; at < 4; ++at) part[at] = 1;
  fence_proxy_async(space_shared);
  cp_reduce_async_bulk(space_global, space_shared, op_add, total, part, sizeof part);
  if (blockIdx.x == 0) cp_reduce_async_bulk(space_global, space_shared, op_max, most, halves, sizeof halves);
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group_read(n32_t<0>());
}
