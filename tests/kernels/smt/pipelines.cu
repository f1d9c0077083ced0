// The conditions under which one schedule proves a pipeline, and programs that fail each of them.
// gpubmc: --arch sm_90 --block 64 --arg rows=1 => verified
// gpubmc: --arch sm_90 --block 64 --arg rows=0..2 => verified
// gpubmc: --arch sm_90 --block 64 --arg rows=1 -DPEEKS => verified
// gpubmc: --arch sm_90 --block 64 --arg rows=1 -DPEEKS -DSTALE_PEEK => data-race|hang
// gpubmc: --arch sm_90 --block 64 --arg rows=1 -DPEEKS -DONLY_PEEKS => data-race|hang
// gpubmc: --arch sm_90 --block 64 --arg rows=0..2 -DONE_LEAVES => hang
// gpubmc: --arch sm_90 --block 64 --arg rows=1 -DLOOKS_UP => verified
// gpubmc: --arch sm_90 --block 64 --arg rows=1 -DCOUNTS => verified
// gpubmc: --arch sm_90 --block 2 --arg rows=1 -DLATE_EXPECTATION => data-race|hang|invalid-access
#include <cuda/ptx>

namespace ptx = cuda::ptx;

constexpr int kStages = 2, kRounds = 6, kWords = 64;

__device__ int tickets, owners[64];

__global__ void relay(const int* in, int* out, int rows) {
  __shared__ __align__(16) int stage[kStages][kWords];
  __shared__ uint64_t full[kStages], empty[kStages];
  const int t = threadIdx.x;
  if (blockIdx.x >= rows) return;
  if (t < kStages) ptx::mbarrier_init(&full[t], 1), ptx::mbarrier_init(&empty[t], blockDim.x - 1);
  __syncthreads();
#ifdef ONE_LEAVES
  if (t == 5 && rows == 2) return;
#endif
  int sum = 0;
  bool ready = false;
  for (int k = 0; k < kRounds; ++k) {
    const int s = k % kStages, parity = k / kStages % 2;
    if (t == 0) {
      while (!ptx::mbarrier_try_wait_parity(&empty[s], 1 - parity)) {
      }
#ifdef LATE_EXPECTATION
      ptx::mbarrier_arrive(&full[s]);
      asm volatile("mbarrier.expect_tx.b64 [%0], 256;" ::"l"(&full[s]));
#else
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[s], sizeof stage[s]);
#endif
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, stage[s], in + k * kWords, sizeof stage[s], &full[s]);
      continue;
    }
#ifndef ONLY_PEEKS
    if (!ready) {
      while (!ptx::mbarrier_try_wait_parity(&full[s], parity)) {
      }
    }
#endif
#ifdef LOOKS_UP
    if (stage[s][t] > 0) sum += stage[s][stage[s][t] & 7];
#else
    sum += stage[s][t];
#endif
#ifdef STALE_PEEK
    ready = ptx::mbarrier_try_wait_parity(&full[s], parity);
#elif defined PEEKS
    if (k + 1 < kRounds) ready = ptx::mbarrier_try_wait_parity(&full[(k + 1) % kStages], (k + 1) / kStages % 2);
#endif
    ptx::mbarrier_arrive(&empty[s]);
  }
  out[t] = sum;
#ifdef COUNTS
  if (t < 3) owners[atomicAdd(&tickets, 1)] = t;
#endif
}
