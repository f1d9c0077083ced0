// OpenCL's functions where its specification prescribes an exact result, and where it leaves one open.
// gpubmc: --kernel exact --block 1 --arg in=1 => verified
// gpubmc: --kernel open --block 1 --arg in=1 '-DVALUE=convert_int(*in*3e10f)' -DUSUAL=INT_MAX => assertion
// gpubmc: --kernel open --block 1 --arg in=1 '-DVALUE=mul24((int)*in<<23,2)' -DUSUAL=0x1000000 => assertion
// gpubmc: --kernel open --block 1 --arg in=1 '-DVALUE=clamp((int)*in,5,3)' -DUSUAL=3 => assertion
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define SAME(a, b) (as_uint(a) == as_uint(b))

kernel void exact(global float* in) {
  const float one = *in, inf = one / 0;
  assert(SAME(cospi(2.5f * one), 0.0f) && SAME(sinpi(-3 * one), -0.0f) && cospi(0x1p30f * one) == 1);
  assert(SAME(tanpi(3 * one), -0.0f) && tanpi(0.5f * one) == inf && tanpi(1.5f * one) == -inf);
  assert(asinpi(one) == 0.5f && acospi(-one) == 1 && atan2pi(inf, -inf) == 0.75f);
  assert(isnan(powr(-one, 2)) && isnan(powr(one - 1, 0)) && isnan(powr(one, inf)) && powr(-0.0f * one, -1) == inf);
  assert(pown(-one, 0x1000001) == -1 && isnan(rootn(2 * one, 0)) && rootn(-0.0f * one, -3) == -inf);
  assert(ldexp(0x1p-149f * one, 276) == 0x1p127f && ldexp(one - 1, 1000) == 0 && ilogb(inf - inf) == FP_ILOGBNAN);
  float whole;
  assert(SAME(fract(-inf, &whole), -0.0f) && SAME(fract(-0.0f * one, &whole), -0.0f));
  assert(length((float2)(0x3p100f, 0x4p100f) * one) == 0x5p100f && normalize((float2)(-inf, 7)).x == -1);
  assert(convert_int_sat(inf - inf) == 0 && convert_uchar_sat_rtp(254.1f * one) == 255 &&
         convert_char(-128.5f * one) == -128);
  assert(convert_float_rtz((int)one * INT_MAX) == 0x7fffff80 &&
         convert_float_rtn(-0x1000001 * (long)one) == -0x1000002);
  ushort stored;
  vstore_half_rtz(1e6f * one, 0, (half*)&stored);
  assert(stored == 0x7bff && 1 << 33 * (int)one == 2 && mul24(-0x800000 * (int)one, 2) == -0x1000000);
}

#ifdef VALUE
kernel void open(global float* in) { assert(VALUE == USUAL); }
#endif
