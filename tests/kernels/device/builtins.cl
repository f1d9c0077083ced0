// OpenCL's builtins that return two results, pick lanes or move halves.
// gpubmc: --kernel values --block 1 => verified
// gpubmc: --kernel halves --block 2 --arg cells=zeros:8 => verified
// gpubmc: --kernel halves --block 2 --arg cells=zeros:6 => invalid-access at 23 "out-of-bounds write"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void values() {
  float2 whole;
  int2 exponent;
  assert(all(fract((float2)(2.25f, -0.25f), &whole) == (float2)(0.25f, 0.75f)) && all(whole == (float2)(2, -1)));
  assert(all(frexp((float2)(12, 0), &exponent) == (float2)(0.75f, 0)) && all(exponent == (int2)(4, 0)));
  assert(all(sincos((float2)0, &whole) == 0) && all(whole == 1));
  assert(all(cross((float4)(1, 2, 3, 9), (float4)(4, 5, 6, 9)) == (float4)(-3, 6, -3, 0)));
  assert(all(shuffle2((int2)(1, 2), (int2)(3, 4), (uint4)(3, 0, 6, 1)) == (int4)(4, 1, 3, 2)));
  assert(all(shuffle((int4)(1, 2, 3, 4), (uint2)(7, 0)) == (int2)(4, 1)));
  assert(mad_sat(1 << 30, 4, -1) == INT_MAX && mad_sat((uchar)20, (uchar)20, (uchar)1) == 255);
  assert(smoothstep(0.0f, 2.0f, 1.0f) == 0.5f && maxmag(-3.0f, 2.0f) == -3 && minmag(-3.0f, 2.0f) == 2);
  assert(rootn(-4.0f, 1) == -4 && isnan(rootn(-4.0f, 2)) && isnan(nan(0u)) && !isnormal(1e-40f));
  assert(acospi(-1.0f) == 1 && atan2pi(1.0f, 0.0f) == 0.5f && ldexp(0x1p-140f, 200) == 0x1p60f);
}

kernel void halves(global half* cells) {
  vstorea_half3_rte((float3)(1, 2, 3), get_local_id(0), cells);
  assert(vload_half(4 * get_local_id(0) + 2, cells) == 3);
}
