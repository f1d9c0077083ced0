// The intrinsics whose results are exactly specified give what a GPU gives.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "digest.cuh"

#define ON_SAMPLES(...) \
  for (unsigned n = 0; n < 12; ++n) { \
    const unsigned a = sample(threadIdx.x + n / 8 * 16), b = sample(n), c = sample(n * 5 % 13 + threadIdx.x % 2); \
    const float x = __fdiv_rn((int)a, 1 << c % 30), y = __fdiv_rn((int)(b % 4001 - 2000), 24); \
    __VA_ARGS__; \
  }
#define BOTH(name) d.add(__v##name##2(a, b)), d.add(__v##name##4(a, b))
#define DIRECTED(name, ...) d.add(name##_rz(__VA_ARGS__)), d.add(name##_ru(__VA_ARGS__)), d.add(name##_rd(__VA_ARGS__))

template <class Narrow, class Pair>
__device__ void arithmetic(Narrow p, Narrow q, Digest &d) {
  d.add((float)__hadd_rn(p, q)), d.add((float)__hmul_rn(p, q)), d.add((float)__hfma(p, q, q)), d.add((float)__hmax(p, q));
  d.add((float)__habs(q)), d.add((float)hfloor(q)), d.add(p < q), d.add(p != q), d.add(__hisinf(p));
  const Pair v = __hsub2_rn(Pair(p, q), Pair(q, q));
  d.add(__low2float(v)), d.add(__high2float(v)), d.add(__hgt2_mask(v, Pair(q, q)));
}

__global__ void kernel() {
  Digest d;
  ON_SAMPLES(d.add(__popc(a)), d.add(__clz(a)), d.add(__ffs(a)), d.add(__brev(a)), d.add(__byte_perm(a, b, c & 0x7777)),
             d.add(__mulhi(a, b)), d.add(__mul24(a, b)), d.add(__umul24(a, b)), d.add(__sad(a, b, c)),
             d.add(__funnelshift_lc(a, b, c)), d.add(__funnelshift_r(a, b, c)), d.add(__rhadd(a, b)),
             d.add(__dp4a((int)a, (int)b, (int)c)), d.add(__dp2a_hi(a, b, c)), d.add(__fns(a, b % 32, c % 7 - 3)))
  EXPECT(0);
  ON_SAMPLES(BOTH(add), BOTH(subss), BOTH(addus), BOTH(avgs), BOTH(avgu), BOTH(haddu), BOTH(maxs), BOTH(absdiffs),
             BOTH(cmplts), BOTH(setgeu), BOTH(cmpne), BOTH(sads), BOTH(sadu), d.add(__vabsss4(a)), d.add(__vneg2(a)))
  EXPECT(0);
  ON_SAMPLES(DIRECTED(__fmul, x, y), DIRECTED(__fdiv, x, y), DIRECTED(__fsqrt, y), DIRECTED(__fadd, x, y + 100),
             DIRECTED(__fmaf, x, y, 1), DIRECTED(__ddiv, x, y), DIRECTED(__double2float, __ddiv_rn(x, 7)),
             DIRECTED(__int2float, a), DIRECTED(__ull2double, (u64)a << 32 | b), DIRECTED(__float2int, y))
  EXPECT(0);
  ON_SAMPLES(int e; float whole; const float bits = __uint_as_float(a); d.add(frexpf(bits, &e)), d.add(isnan(bits) ? 0 : e),
             d.add(modff(y, &whole)), d.add(whole), d.add(remainderf(x, y)), d.add(nextafterf(bits, y)),
             d.add(logbf(bits)), d.add(ilogbf(bits)), d.add(ldexpf(y, c % 40)), d.add(fmodf(x, y)))
  EXPECT(0);
  ON_SAMPLES(d.add(__float2half(x)), DIRECTED(__float2half, x), DIRECTED(__half2int, __float2half(y)),
             DIRECTED(__int2half, a >> 18), arithmetic<__half, __half2>(x, y, d))
  EXPECT(0);
  ON_SAMPLES(d.add(__float2bfloat16(x)), DIRECTED(__float2bfloat16, x),
             arithmetic<__nv_bfloat16, __nv_bfloat162>(x, y, d))
  EXPECT(0);

  const double u = (threadIdx.x + 0.01) / 8;
  assert(fabs(erf(erfinv(u)) - u) < 1e-12 && fabs(normcdf(normcdfinv(u)) - u) < 1e-12);
}

int main() {
  kernel<<<1, 8>>>();
  return cudaDeviceSynchronize();
}
