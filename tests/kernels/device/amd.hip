// HIP's scopes, AMD's barriers, wavefronts of 64 and vector arithmetic.
// gpubmc: --kernel count --block 2 -DSCOPE=WAVEFRONT => verified
// gpubmc: --kernel count --block 3 --warp-size 2 -DSCOPE=WAVEFRONT => scope-race at 37 "has warp scope"
// gpubmc: --kernel count --block 3 --warp-size 2 -DSCOPE=WORKGROUP => verified
// gpubmc: --kernel count --grid 2 -DSCOPE=WORKGROUP => scope-race
// gpubmc: --kernel scoped --block 2 => verified
// gpubmc: --kernel scoped --grid 2 => scope-race
// gpubmc: --kernel lock --grid 3 --arg word=0 => verified
// gpubmc: --kernel lock --grid 2 --arg word=0 -DORDER=__ATOMIC_RELAXED => data-race at 45
// gpubmc: --kernel swap --block 2 => verified
// gpubmc: --kernel swap --block 2 '-DFENCE="workgroup","local"' => verified
// gpubmc: --kernel swap --block 2 '-DFENCE="workgroup","global"' => data-race at 51,55 "orders global memory only"
// gpubmc: --kernel swap --block 2 '-DFENCE="wavefront"' => data-race
// gpubmc: --kernel swap --block 2 '-DFENCE="wavefront"' -DBARRIER=__builtin_amdgcn_wave_barrier => verified
// gpubmc: --kernel swap --block 2 -DORDER=__ATOMIC_RELEASE => data-race
// gpubmc: --kernel swap --block 2 '-DFENCE="galaxy"' => error at 52 "a memory order or scope that does not exist"
// gpubmc: --kernel wavefront --block 64 => verified
#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#ifndef SCOPE
#define SCOPE AGENT
#endif
#ifndef ORDER
#define ORDER __ATOMIC_ACQUIRE
#endif
#ifndef FENCE
#define FENCE "workgroup"
#endif
#ifndef BARRIER
#define BARRIER __builtin_amdgcn_s_barrier
#endif
#define NAMED(scope) __HIP_MEMORY_SCOPE_##scope
#define SCOPE_OF(scope) NAMED(scope)

__global__ void count(float* total) { __hip_atomic_fetch_add(total, 1, __ATOMIC_RELAXED, SCOPE_OF(SCOPE)); }

__global__ void scoped(int* total) { __scoped_atomic_fetch_add(total, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP); }

__global__ void lock(unsigned* word, int* cell) {
  for (unsigned open = 0;
       !__hip_atomic_compare_exchange_strong(word, &open, 1, ORDER, __ATOMIC_RELAXED, SCOPE_OF(SCOPE));)
    open = 0;
  ++*cell;
  __hip_atomic_store(word, 0, __ATOMIC_RELEASE, SCOPE_OF(SCOPE));
}

__global__ void swap(int* out) {
  __shared__ int cells[2];
  cells[threadIdx.x] = 1;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, FENCE);
  BARRIER();
  __builtin_amdgcn_fence(ORDER, FENCE);
  out[threadIdx.x] = cells[1 - threadIdx.x];
}

__global__ void wavefront() {
  const unsigned lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  assert(warpSize == 64 && lane == threadIdx.x && lane == __lane_id());
  assert(__ballot(lane >= 62) == 3ull << 62 && __shfl_xor(lane, 32) == (lane ^ 32));
  assert(__builtin_amdgcn_readfirstlane(lane + 7) == 7);
  float4 v = 2 * make_float4(1, 2, 3, 4) - make_float4(1, 1, 1, 1);
  v /= 2;
  assert(-v == make_float4(-0.5f, -1.5f, -2.5f, -3.5f) && v != v + 1);
}
