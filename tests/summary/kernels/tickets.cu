// The block with the last ticket sees what all others have written, at any size of the launch.
// gpubmc: --kernel total --grid 100000 --block 256 --engine summary => verified
// gpubmc: --kernel total --grid 100000 --block 256 --engine summary -DVOTES => verified
// gpubmc: --kernel total --grid 100000 --block 256 --engine summary -DDRAW=atomicInc(&tickets,gridDim.x-1) => verified
// gpubmc: --kernel total --grid 100000 --block 256 --engine summary -DAFTER=atomicExch(&tickets,0) => verified
// gpubmc: --kernel each_thread --grid 1000 --block 256 --engine summary => verified
//
// Each of these is a race, which the summaries must not prove away.
// gpubmc: --kernel total --grid 3 --block 2 --engine summary -DRELEASE= => inconclusive "may race"
// gpubmc: --kernel total --grid 3 --block 2 --engine summary -DACQUIRE=__threadfence_block() => inconclusive "may race"
// gpubmc: --kernel total --grid 3 --block 2 --engine summary -DMEET= => inconclusive "may race"
// gpubmc: --kernel total --grid 3 --block 2 --engine summary -DLAST=1 => inconclusive "may race"
// gpubmc: --kernel total --grid 3 --block 2 --engine summary -DAFTER=tickets=0 => inconclusive "may race"
// gpubmc: --kernel total --grid 3 --block 2 --engine summary -DDRAW=2*atomicInc(&tickets,1) => inconclusive "may race"
// gpubmc: --kernel early_reset --grid 4 --block 1 --engine summary => inconclusive "may race"
// gpubmc: --kernel early_reset --grid 4 --block 1 => data-race
#include <cuda/atomic>

#ifndef DRAW
#define DRAW atomicAdd(&tickets, 1)
#endif
#ifndef RELEASE
#define RELEASE __threadfence()
#endif
#ifndef ACQUIRE
#define ACQUIRE __threadfence()
#endif
#ifndef MEET
#define MEET __syncthreads()
#endif
#ifndef LAST
#define LAST (gridDim.x - 1)
#endif
#ifndef AFTER
#define AFTER (void)0
#endif

__device__ unsigned tickets;

__global__ void total(float* parts, float* out) {
  parts[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  MEET;
  bool has_last = false;
  if (threadIdx.x == 0) {
    RELEASE;
    has_last = DRAW == LAST;
    ACQUIRE;
    if (has_last) AFTER;
  }
#ifdef VOTES
  const bool is_last = __syncthreads_or(has_last);
#else
  __shared__ bool is_last;
  if (threadIdx.x == 0) is_last = has_last;
  __syncthreads();
#endif
  for (unsigned at = threadIdx.x; is_last && at < gridDim.x * blockDim.x; at += blockDim.x) {
    out[threadIdx.x] += parts[at];
  }
}

__device__ cuda::atomic<unsigned, cuda::thread_scope_device> arrivals;

__global__ void each_thread(float* parts, float* out) {
  const unsigned threads = gridDim.x * blockDim.x;
  parts[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  if (arrivals.fetch_add(1, cuda::memory_order_acq_rel) != threads - 1) return;
  arrivals.store(0, cuda::memory_order_relaxed);
  for (unsigned at = 0; at < threads; ++at) *out += parts[at];
}

// The ticket 1 is handed out twice.
__global__ void early_reset(float* out) {
  if (arrivals.fetch_add(1, cuda::memory_order_relaxed) != 1) return;
  arrivals.store(0, cuda::memory_order_relaxed);
  *out = 1;
}
