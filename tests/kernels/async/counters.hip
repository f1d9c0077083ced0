// AMD's bare barrier orders the accesses that have been waited for, if the compiler cannot move them past the wait.
// gpubmc: --kernel in_shared --block 2 '-DWAIT=asm("s_waitcnt lgkmcnt(0)")' => verified
// gpubmc: --kernel in_shared --block 2 '-DWAIT=asm("s_waitcnt vmcnt(0)")' => data-race
// gpubmc: --kernel in_shared --block 2 '-DWAIT=wait_for_shared(0)' => verified
// gpubmc: --kernel in_shared --block 2 '-DWAIT=wait_for_shared(1)' => data-race
// gpubmc: --kernel in_shared --block 2 '-DWAIT=if (threadIdx.x) wait_for_shared(0)' => data-race
// gpubmc: --kernel in_shared --block 2 '-DWAIT=wait_for_shared(0); out[threadIdx.x] = 0' => verified
// gpubmc: --kernel in_shared --block 2 '-DWAIT=wait_for_shared(0); cells[threadIdx.x] = 0' => data-race
// gpubmc: --kernel in_shared --block 2 '-DWAIT=__builtin_amdgcn_s_waitcnt(0xc07f)' => data-race
// gpubmc: --kernel in_shared --block 2 '-DWAIT=asm("" ::: "memory"); __builtin_amdgcn_s_waitcnt(0xc07f)' => verified
// gpubmc: --kernel in_shared --block 2 '-DWAIT=asm("s_waitcnt 0xc07f")' --arch gfx1100 => data-race
// gpubmc: --kernel in_shared --block 2 '-DWAIT=asm("s_waitcnt 0xfc07")' --arch gfx1100 => verified
// gpubmc: --kernel in_shared --block 2 '-DWAIT=asm("s_sendmsg 1")' => error "`s_sendmsg 1` in inline assembly"
// gpubmc: --kernel in_global --block 2 => verified
// gpubmc: --kernel in_global --block 2 --arch gfx1030 => data-race
// gpubmc: --kernel in_global --block 2 --arch gfx1030 '-DWAIT=asm("s_waitcnt_vscnt null, 0x0")' => verified
// gpubmc: --kernel product --block 64 => verified
// gpubmc: --kernel product --block 32 => barrier-divergence
// gpubmc: --kernel small_floats --block 1 => verified
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>

#ifndef WAIT
#define WAIT
#endif

__device__ void wait_for_shared(int pending) { asm volatile("s_waitcnt lgkmcnt(%0)" : : "n"(pending) : "memory"); }

__global__ void in_shared(int* out) {
  __shared__ int cells[2];
  cells[threadIdx.x] = 1;
  WAIT;
  __builtin_amdgcn_sched_barrier(0);
  __builtin_amdgcn_s_barrier();
  out[threadIdx.x] = cells[1 - threadIdx.x];
}

__global__ void in_global(int* cells, int* out) {
  cells[threadIdx.x] = 1;
  WAIT;
  asm volatile("s_setprio 1\n s_waitcnt vmcnt(0) & lgkmcnt(0) ; both\n s_barrier\n s_nop 0");
  out[threadIdx.x] = cells[1 - threadIdx.x];
}

using Floats = float __attribute__((ext_vector_type(4)));
using Halves = _Float16 __attribute__((ext_vector_type(4)));

__global__ void product(const Halves* in, Floats* out) {
  const Floats sums = __builtin_amdgcn_mfma_f32_16x16x4f32(1.f, 2.f, Floats{}, 0, 0, 0);
  out[threadIdx.x] = __builtin_amdgcn_mfma_f32_16x16x16f16(in[threadIdx.x], in[0], sums, 0, 0, 0);
}

__global__ void small_floats() {
  assert(__hip_fp8_e4m3_fnuz(1.f).__x == 0x40 && __hip_fp8_e4m3_fnuz(-0.f).__x == 0 && __hip_fp8_e4m3(1.f).__x == 0x38);
  assert(float(__hip_fp8_e4m3_fnuz(1e6f)) == 240 && float(__hip_fp8_e5m2_fnuz(-1e6f)) == -57344);
  assert(__hip_cvt_float_to_fp8(1e6f, __HIP_NOSAT, __HIP_E5M2_FNUZ) == 0x80);
}
