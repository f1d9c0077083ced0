// gpubmc: --arch sm_90a --kernel ring --grid 100000 --block 64 --arg in=any:51200000 --arg out=any:3200000 --engine auto => verified
// gpubmc: --arch sm_90a --kernel ring --grid 1..100000 --block 64 --arg in=any:51200000 --arg out=any:3200000 --engine summary => verified
// gpubmc: --arch sm_90a --kernel ring --grid 100000 --block 64 --arg in=any:51199999 --arg out=any:3200000 --engine summary => invalid-access
// gpubmc: --arch sm_90a --kernel ring --grid 100000 --block 64 --arg in=any:51200000 --arg out=any:3199999 --engine summary => invalid-access
// gpubmc: --arch sm_90a --kernel ring --grid 100000 --block 64 -DSLIP=1 --engine summary => data-race|invalid-access
// gpubmc: --arch sm_90a --kernel ring --grid 100000 --block 64 -DSLIP=2 --engine summary => data-race
// gpubmc: --arch sm_90a --kernel ring --grid 100000 --block 64 -DSLIP=3 --engine summary => data-race
// gpubmc: --arch sm_90a --kernel ring --grid 70000 --block 64 -DSLIP=3 --engine summary => verified
// gpubmc: --arch sm_90a --kernel ring --grid 100000 --block 64 -DSLIP=4 --engine summary => inconclusive "may have a finding"
// gpubmc: --arch sm_90a --kernel ring --grid 100000 --block 64 -DSLIP=5 --engine summary => assertion
// gpubmc: --arch sm_90a --kernel unfenced --grid 1000 --block 64 --engine summary => data-race
// gpubmc: --arch sm_90a --kernel pairs --grid 100000 --block 32 --engine summary => verified
// gpubmc: --arch sm_90a --kernel pairs --grid 100000 --block 32 -DSLIP=1 --engine summary => inconclusive "may have a finding"
// Pipelines on grids that are too large to unroll. The slips of `ring`: 1 refills a stage too soon, 2 lets two blocks
// write one result, 3 races in one late block, 4 waits for bytes that never come, and 5 asserts something of the data.
#include <cooperative_groups.h>

#include <cstdint>

#ifndef SLIP
#define SLIP 0
#endif

constexpr unsigned kWidth = 32, kStages = 2, kSteps = 16;

__device__ unsigned in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void begin(uint64_t& barrier, unsigned count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(in_shared(&barrier)), "r"(count) : "memory");
}

__device__ void await(uint64_t& barrier, unsigned parity) {
  for (unsigned done = 0; !done;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(in_shared(&barrier)), "r"(parity)
                 : "memory");
  }
}

__device__ void fetch(int* to, const int* from, uint64_t& barrier) {
  constexpr unsigned kBytes = kWidth * sizeof(int);
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(in_shared(&barrier)),
               "r"(SLIP == 4 ? 2 * kBytes : kBytes)
               : "memory");
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(in_shared(to)),
      "l"(from), "r"(kBytes), "r"(in_shared(&barrier))
      : "memory");
}

__global__ void ring(const int* in, int* out) {
  __shared__ __align__(16) int stages[kStages][kWidth];
  __shared__ uint64_t filled[kStages], freed[kStages];
  __shared__ int scratch;
  for (unsigned stage = 0; threadIdx.x == 0 && stage < kStages; ++stage) {
    begin(filled[stage], 1);
    begin(freed[stage], kWidth);
  }
  __syncthreads();
  int sum = 0;
  for (unsigned step = 0; step < kSteps; ++step) {
    const unsigned stage = step % kStages, parity = step / kStages % 2;
    if (threadIdx.x == 0) {
      if (SLIP != 1) await(freed[stage], parity ^ 1);
      fetch(stages[stage], in + (size_t{blockIdx.x} * kSteps + step) * kWidth, filled[stage]);
    } else if (threadIdx.x >= kWidth) {
      await(filled[stage], parity);
      const int item = stages[stage][threadIdx.x - kWidth];
      if (SLIP == 5) assert(item != 0);
      sum += item;
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(in_shared(&freed[stage])) : "memory");
    }
  }
  if (SLIP == 3 && blockIdx.x == 70000) scratch = sum;
  if (threadIdx.x >= kWidth) out[(SLIP == 2 ? blockIdx.x % 90000 : blockIdx.x) * kWidth + threadIdx.x - kWidth] = sum;
}

// A barrier does not order a thread's write before a bulk copy's read.
__global__ void unfenced(int* data) {
  __shared__ __align__(16) int stage[kWidth];
  __shared__ uint64_t filled;
  if (threadIdx.x == 0) begin(filled, 1);
  if (threadIdx.x < kWidth) data[blockIdx.x * kWidth + threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) fetch(stage, data + blockIdx.x * kWidth, filled);
  await(filled, 0);
}

// Each block reads its partner's shared memory. The slip lets the partner leave first.
__global__ void __cluster_dims__(2) pairs(int* out) {
  __shared__ int own[kWidth];
  const auto cluster = cooperative_groups::this_cluster();
  own[threadIdx.x] = blockIdx.x;
  cluster.sync();
  out[blockIdx.x * kWidth + threadIdx.x] = cluster.map_shared_rank(own, cluster.block_rank() ^ 1)[threadIdx.x];
  if (SLIP != 1) cluster.sync();
}
