// Both `memcpy_async`, with barriers, pipelines and groups.
// gpubmc: --arch sm_80 --kernel bound --block 2 => verified
// gpubmc: --arch sm_80 --kernel bound --block 2 -DSCOPE=device => verified
// gpubmc: --arch sm_80 --kernel bound --block 2 -DBUG => data-race
// gpubmc: --arch sm_80 --kernel aligned --block 2 --arg bytes=32 => verified
// gpubmc: --arch sm_80 --kernel aligned --block 2 --arg bytes=24 => invalid-access
// gpubmc: --arch sm_80 --kernel directions --block 1 => verified
// gpubmc: --arch sm_80 --kernel own --block 2 => verified
// gpubmc: --arch sm_80 --kernel own --block 2 -DBUG => data-race
// gpubmc: --arch sm_80 --kernel unified --block 2 => verified
// gpubmc: --arch sm_80 --kernel unified --block 2 --strict-async => verified
// gpubmc: --arch sm_80 --kernel unified --block 2 -DBUG => data-race
// gpubmc: --arch sm_80 --kernel partitioned --block 2 => verified
// gpubmc: --arch sm_80 --kernel partitioned --block 2 -DBUG => hang
// gpubmc: --arch sm_80 --kernel tiles --block 4 => verified
// gpubmc: --arch sm_80 --kernel tiles --block 4 -DBUG => data-race
// gpubmc: --arch sm_80 --kernel older --block 2 => verified
#include <assert.h>
#include <cooperative_groups/memcpy_async.h>

#include <cuda/pipeline>

namespace cg = cooperative_groups;

#ifdef BUG
constexpr bool kBug = true;
#else
constexpr bool kBug = false;
#endif
#ifndef SCOPE
#define SCOPE block
#endif
#define NAMED(scope) cuda::thread_scope_##scope
#define SCOPE_OF(scope) NAMED(scope)

__global__ void bound(const int* in) {
  __shared__ cuda::barrier<SCOPE_OF(SCOPE)> barrier;
  __shared__ int cells[3];
  const cg::thread_block block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&barrier, block.size());
  block.sync();
  cuda::memcpy_async(block, cells, in, sizeof cells, barrier);
  auto token = barrier.arrive();
  if (!kBug) barrier.wait(cuda::std::move(token));
  assert(cells[1] == in[1] && cells[2] == in[2]);
}

__global__ void aligned(const int* in, int bytes) {
  __shared__ __align__(16) char tile[32];
  auto pipeline = cuda::make_pipeline();
  cuda::memcpy_async(cg::this_thread_block(), tile, in, cuda::aligned_size_t<16>(bytes), pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();
  assert(tile[16 * threadIdx.x] == char(in[4 * threadIdx.x]));
}

// Only a copy from global to shared memory needs a wait.
__global__ void directions(int* out) {
  __shared__ int cell;
  const int own = 7;
  auto pipeline = cuda::make_pipeline();
  cuda::memcpy_async(&cell, &own, sizeof own, pipeline);
  cuda::memcpy_async(out, &cell, sizeof cell, pipeline);
  assert(*out == 7);
}

__global__ void own(const int* in) {
  __shared__ int stages[2][2];
  const int t = threadIdx.x;
  auto pipeline = cuda::make_pipeline();
  for (int k = 0; k < 4; ++k) {
    pipeline.producer_acquire();
    if (k < 3) cuda::memcpy_async(&stages[k % 2][t], &in[2 * k + t], sizeof(int), pipeline);
    if (k < 3 || !kBug) pipeline.producer_commit();
    if (k == 0) continue;
    cuda::pipeline_consumer_wait_prior<1>(pipeline);
    assert(stages[(k - 1) % 2][t] == in[2 * (k - 1) + t]);
    pipeline.consumer_release();
  }
}

__global__ void unified(const int* in) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  __shared__ int stage[2];
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int k = 0; k < 2; ++k) {
    if (!kBug) pipeline.producer_acquire();
    cuda::memcpy_async(block, stage, in + 2 * k, sizeof stage, pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    assert(stage[1 - threadIdx.x] == in[2 * k + 1 - threadIdx.x]);
    pipeline.consumer_release();
  }
}

__global__ void partitioned(const int* in) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int stages[2];
  const bool produces = threadIdx.x == 0;
  auto pipeline = cuda::make_pipeline(cg::tiled_partition<2>(cg::this_thread_block()), &state,
                                      produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int k = 0; k < 3; ++k) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&stages[k % 2], &in[k], sizeof(int), pipeline);
      if (k < 2 || !kBug) pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      assert(stages[k % 2] == in[k]);
      pipeline.consumer_release();
    }
  }
  pipeline.quit();
}

__global__ void tiles(const int* in) {
  __shared__ int first[2][3], second[2][3];
  const auto pair = cg::tiled_partition<2>(cg::this_thread_block());
  const int row = pair.meta_group_rank();
  cg::memcpy_async(pair, first[row], in, sizeof first[row]);
  cg::memcpy_async(pair, second[row], 3, in + 3, 8);
  cg::wait_prior<1>(pair);
  assert(first[row][1] == in[1]);
  if (!kBug) cg::wait(pair);
  assert(second[row][2] == in[5]);
}

__global__ void older(const int* in) {
  using namespace nvcuda::experimental;
  __shared__ awbarrier barrier;
  __shared__ int cells[2];
  if (threadIdx.x == 0) init(&barrier, 2);
  __syncthreads();
  pipeline copies;
  memcpy_async(cells[threadIdx.x], in[threadIdx.x], copies);
  copies.arrive_on(barrier);
  barrier.arrive_and_wait();
  assert(cells[1 - threadIdx.x] == in[1 - threadIdx.x]);
}
