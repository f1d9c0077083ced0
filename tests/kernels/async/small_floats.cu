// 8-bit floats and tf32, at the edges of their ranges.
// gpubmc: --kernel classes --block 1 => verified
// gpubmc: --kernel every_code --block 256 => verified
// gpubmc: --kernel in_ptx --block 1 => verified
// gpubmc: --kernel of_six_bits --block 1 => error "e2m3x2"
#include <cuda_fp8.h>

__global__ void classes() {
  assert(__nv_fp8_e4m3(1).__x == 0x38 && __nv_fp8_e5m2(-1.0).__x == 0xbc && __nv_fp8_e8m0(3.f).__x == 129);
  assert(__nv_fp8_e4m3(1e9f).__x == 0x7e && __nv_fp8_e5m2(__builtin_inff()).__x == 0x7b);
  assert(__nv_cvt_float_to_fp8(464, __NV_NOSAT, __NV_E4M3) == 0x7e &&
         __nv_cvt_float_to_fp8(465, __NV_NOSAT, __NV_E4M3) == 0x7f);
  assert(__nv_cvt_float_to_fp8(61440, __NV_NOSAT, __NV_E5M2) == 0x7c);
  assert(__nv_fp8_e4m3(0x1p-10f).__x == 0 && __nv_fp8_e4m3(0x1.1p-10f).__x == 1 && __nv_fp8_e4m3(0x3p-10f).__x == 2);
  assert(int(__nv_fp8_e4m3(half(17))) == 16 && (signed char)__nv_fp8_e4m3(300) == 127 && !__nv_fp8_e5m2(-0.f));
  const __nv_fp8x4_e4m3 four(make_float4(1, 2, -4, 0.5f));
  assert(four.__x == 0x30c84038 && float4(four).z == -4);
  assert(half2(__nv_fp8x2_e5m2(half2(3, 5))) == half2(3, 5));
  assert(__nv_cvt_float_to_e8m0(3, __NV_NOSAT, cudaRoundZero) == 128 && float(__nv_fp8_e8m0(0)) == 0x1p-127f);
}

__global__ void every_code() {
  const __nv_fp8_interpretation_t formats[] = {__NV_E4M3, __NV_E5M2};
  for (const auto format : formats) {
    const __half_raw wide = __nv_cvt_fp8_to_halfraw(threadIdx.x, format);
    const bool is_nan = threadIdx.x % 128 > (format == __NV_E4M3 ? 0x7e : 0x7c);
    assert(is_nan ? wide.x == 0x7fff : __nv_cvt_halfraw_to_fp8(wide, __NV_NOSAT, format) == threadIdx.x);
  }
}

__global__ void in_ptx() {
  unsigned short pair;
  unsigned word;
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(1000.f), "f"(-1.f));
  assert(pair == 0x7eb8);
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(word) : "h"(pair));
  assert(word == 0x5f00bc00);
  asm("cvt.rn.satfinite.relu.e5m2x2.f16x2 %0, %1;" : "=h"(pair) : "r"(word));
  assert(pair == 0x5f00);
  asm("cvt.rp.satfinite.ue8m0x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(3.f), "f"(1.f));
  asm("cvt.rn.bf16x2.ue8m0x2 %0, %1;" : "=r"(word) : "h"(pair));
  assert(word == 0x40803f80);
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(word) : "f"(0x1.002p0f));
  assert(word == 0x3f802000);
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(word) : "f"(0x1.002p0f));
  assert(word == 0x3f800000);
}

__global__ void of_six_bits(unsigned short* out) {
  asm("cvt.rn.satfinite.e2m3x2.f32 %0, %1, %1;" : "=h"(*out) : "f"(1.f));
}
