// The forms of PTX's `cp.async`, and CUDA's C functions for it.
// gpubmc: --arch sm_80 --kernel sizes --block 1 --arg in=any:32 => verified
// gpubmc: --arch sm_80 --kernel sizes --block 1 --arg in=any:32 -DPENDING=2 => data-race
// gpubmc: --arch sm_80 --kernel sizes --block 1 --arg in=any:32 -DSHIFT=4 => invalid-access
// gpubmc: --arch sm_80 --kernel ragged --block 17 --arg in=any:16 => verified
// gpubmc: --arch sm_80 --kernel ragged --block 18 --arg in=any:32 => invalid-access
// gpubmc: --arch sm_80 --kernel ignored --block 2 --arg in=any:1 => verified
// gpubmc: --arch sm_80 --kernel twice --block 1 => data-race
// gpubmc: --arch sm_80 --kernel signal --block 2 => verified
// gpubmc: --arch sm_80 --kernel signal --block 2 -DLATE => data-race
// gpubmc: --arch sm_80 --kernel builtins --block 1 => verified
#include <assert.h>
#include <cuda_pipeline.h>

#ifndef PENDING
#define PENDING 1
#endif
#ifndef SHIFT
#define SHIFT 0
#endif

__device__ unsigned shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__global__ void sizes(const char* in) {
  __shared__ __align__(16) char tile[32];
  asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 4;" ::"r"(shared(tile)), "l"(in));
  asm volatile("cp.async.ca.shared::cta.global.L2::cache_hint [%0+8], [%1+8], 8, %2;" ::"r"(shared(tile + SHIFT)),
               "l"(in), "l"(0L));
  asm volatile("cp.async.commit_group;");
  asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" ::"r"(shared(tile + 16)), "l"(in + 16), "n"(16));
  asm volatile("cp.async.commit_group; cp.async.wait_group %0;" ::"n"(PENDING));
  assert(tile[3] == in[3] && tile[15] == in[15]);
  asm volatile("cp.async.wait_all;");
  assert(tile[31] == in[31]);
}

__global__ void ragged(const char* in) {
  __shared__ __align__(16) char rows[18][16];
  const int bytes = threadIdx.x;
  __pipeline_memcpy_async(rows[bytes], in, 16, 16 - bytes);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  for (int at = 0; at < 16; ++at) assert(rows[bytes][at] == (at < bytes ? in[at] : 0));
}

__global__ void ignored(const int* in) {
  __shared__ int cells[2];
  const int t = threadIdx.x;
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 4, p; }" ::"r"(shared(&cells[t])),
      "l"(in + t), "r"(t));
  asm volatile("cp.async.wait_all;");
  assert(cells[t] == (t == 0 ? in[0] : 0));
}

// Not even a commit orders two copies.
__global__ void twice(const int* in) {
  __shared__ int cell;
  __pipeline_memcpy_async(&cell, in, 4);
  __pipeline_commit();
  __pipeline_memcpy_async(&cell, in + 1, 4);
}

__global__ void signal(const int* in) {
  __shared__ __mbarrier_t barrier;
  __shared__ int cells[2];
  const int t = threadIdx.x;
  if (t == 0) __mbarrier_init(&barrier, 2);
  __syncthreads();
#ifdef LATE
  __pipeline_arrive_on(&barrier);
#endif
  __pipeline_memcpy_async(&cells[t], &in[t], 4);
#ifndef LATE
  __pipeline_arrive_on(&barrier);
#endif
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_test_wait(&barrier, token)) {
  }
  assert(cells[1 - t] == in[1 - t]);
}

__global__ void builtins(const int* in) {
  __shared__ __align__(8) int cells[2];
  __nvvm_cp_async_ca_shared_global_8((__attribute__((address_space(3))) void*)cells,
                                     (__attribute__((address_space(1))) const void*)in, 4);
  __nvvm_cp_async_commit_group();
  __nvvm_cp_async_wait_group(0);
  assert(cells[0] == in[0] && cells[1] == 0);
}
