// What the device's library returns.
// gpubmc: --block 1 => verified
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include "samples.cuh"

__device__ void integers() {
  assert(__vadd4(0x01ff7f80, 0x01010180) == 0x02008000 && __vaddss4(0x01ff7f80, 0x01010180) == 0x02007f80);
  assert(__vsubus2(0x00010005, 0x00020003) == 2 && __vabsdiffs4(0x807f0001, 0x7f800100) == 0xffff0101);
  assert(__vcmplts4(0x80017f00, 0x7f010001) == 0xff0000ff && __vsetgeu2(0x80000001, 0x7fff0002) == 0x10000);
  assert(__vsadu4(0xff000102, 0x00ff0201) == 512 && __vabsss2(0x8000ffff) == 0x7fff0001);
  assert(__dp4a((int)0xff020304, 0x0201ff01, 10) == 11 && __dp2a_hi(0x00020003u, 0x05070000u, 1u) == 32);
  assert(__fns(0xaa, 2, 2) == 5 && __fns(0xaa, 6, -2) == 3 && __fns(0xaa, 2, 4) == ~0u);
}

__device__ void rounding(float one) {
  const float tiny = 0x1p-60f, up = 1 + 0x1p-23f, down = 1 - 0x1p-24f;
  assert(__fadd_ru(one, tiny) == up && __fadd_rd(one, tiny) == 1 && __fsub_rz(one, tiny) == down);
  assert(__fadd_rz(-one, tiny) == -down && __fmul_ru(up, up) == 1 + 0x3p-23f && __fmaf_rd(one, one, -tiny) == down);
  assert(__fdiv_ru(one, -3) == -0x1.555554p-2f && __fdiv_rd(one, -3) == -0x1.555556p-2f);
  assert(__fsqrt_rd(2 * one) == 0x1.6a09e6p0f && __fsqrt_ru(2 * one) == 0x1.6a09e8p0f && __fsqrt_ru(4 * one) == 2);
  assert(__int2float_rz(0x7fffffff) == 0x7fffff80 && __uint2float_ru(0x1000001) == 0x1000002);
  assert(__double2float_rz(1e300 * one) == CUDART_MAX_NORMAL_F && __double2float_ru(1e-300 * one) == 0x1p-149f);
  assert(signbit(__fsub_rd(one, one)) && !signbit(__fsub_rz(one, one)) && __fma_ru(one, one, 0x1p-99) == 1 + 0x1p-52);
  assert(__dmul_ru(1e-200 * one, 1e-200) == 0x1p-1074 && __dmul_rz(1e200 * one, 1e200) == 0x1.fffffffffffffp1023);
}

__device__ void maths(float one) {
  int exponent;
  float whole;
  assert(frexpf(-12 * one, &exponent) == -0.75f && exponent == 4 && frexp(0x1p-1070 * one, &exponent) == 0.5 &&
         exponent == -1069);
  assert(modff(-2.5f * one, &whole) == -0.5f && whole == -2 && ilogbf(0.75f * one) == -1 && logb(8.0 * one) == 3);
  assert(remainderf(5 * one, 2) == 1 && remainderf(7 * one, 2) == -1 && remainderf(-5.5f * one, 2) == 0.5f);
  assert(nextafterf(-one, 0) == -1 + 0x1p-24f && nextafterf(0, -one) == -0x1p-149f);
  assert(sinpif(one) == 0 && cospi(1.5 * one) == 0 && ldexpf(one - 1, 400) == 0 && remainder(1.7e308, 1e308 * one) < 0);
  assert(!signbit(fmaxf(-0.0f * one, 0)) && signbit(fminf(0, -0.0f * one)) && !signbit(__saturatef(-0.0f * one)));
  assert(isnan(__powf(-2 * one, 2)) && __fdividef(0x1p127f, 0x1p127f * one) == 0 &&
         __float_as_int(CUDART_NAN_F) > 0x7ffffffe);
  for (double u = 0.001; u < 1; u += 0.166)
    assert(fabs(erf(erfinv(u)) - u) < 1e-12 && fabs(normcdf(normcdfinv(u)) - u) < 1e-12);
}

template <class Narrow, class Pair>
__device__ void narrow(float one, float step) {
  const Narrow a = one + step, b = -2 * one;
  assert((float)Narrow(one + step / 2) == 1 && (float)Narrow(one + 1.5f * step) == 1 + 2 * step);
  assert((float)(a * a) == 1 + 2 * step && (float)__hfma(a, a, Narrow(-1 - 2 * step)) == step * step);
  assert(b < a && a != b && (float)__hmax(a, b) == 1 + step && (float)__habs(b) == 2 && (float)-b == 2);
  assert(!signbit((float)__hmax(Narrow(-0.0f), Narrow(0.0f))) && signbit((float)__hmin(Narrow(0.0f), Narrow(-0.0f))));
  const Pair v = __hsub2(Pair(a, b), Pair(b, b));
  assert(__low2float(v) == 3 && __high2float(v) == 0 && __hgt2_mask(v, Pair(a, a)) == 0xffff);
  __shared__ Pair total;
  total = Pair(b, b);
  atomicAdd(&total, v);
  assert((float)atomicAdd(&total.x, b) == 1 && (float)total.x == -1 && (float)total.y == -2);
}

__global__ void kernel() {
  const float one = threadIdx.x + 1;
  integers();
  rounding(one);
  maths(one);
  narrow<__half, __half2>(one, 0x1p-10f);
  narrow<__nv_bfloat16, __nv_bfloat162>(one, 0x1p-7f);
  assert(__half_as_ushort(__float2half_rz(-1.0007f * one)) == 0xbc00 &&
         __half_as_ushort(__float2half_rd(-1.0001f * one)) == 0xbc01);
  assert(__hisinf(__float2half(7e4f * one)) == 1 && __half2int_rn(__float2half(2.5f * one)) == 2);
  assert(__bfloat16_as_ushort(__float2bfloat16_ru(1.0001f * one)) == 0x3f81);
  // Each lies just beyond a tie, by less than a double can hold.
  const long long above_tie = (257ll << 54) + threadIdx.x + 1;
  assert(__bfloat16_as_ushort(__ll2bfloat16_rn(above_tie)) == 0x5e81 && __bfloat16_as_ushort(above_tie) == 0x5e81);
  assert((float)__hfma(__nv_bfloat16(7 * one), __nv_bfloat16(37), __nv_bfloat16(-0x1p-100f)) == 258);
}

int main() {
  kernel<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
