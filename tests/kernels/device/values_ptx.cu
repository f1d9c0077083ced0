// What PTX's arithmetic returns.
// gpubmc: --block 8 => verified
#include "samples.cuh"

#define WORD(text, expected)                       \
  {                                                \
    unsigned r;                                    \
    asm(text : "=&r"(r) : "r"(a), "r"(b), "r"(c)); \
    assert(r == (unsigned)(expected));             \
  }
#define WIDE(text, expected)                        \
  {                                                 \
    u64 r;                                          \
    asm(text : "=&l"(r) : "l"(ab), "r"(a), "r"(b)); \
    assert(r == (u64)(expected));                   \
  }
#define REAL(text, expected)                       \
  {                                                \
    float r;                                       \
    asm(text : "=&f"(r) : "f"(x), "f"(y), "r"(c)); \
    assert(r == (float)(expected));                \
  }

__device__ unsigned field(unsigned a, unsigned first, unsigned length, bool is_signed) {
  first &= 255, length &= 255;
  const unsigned sign = is_signed && length != 0 ? a >> min(first + length - 1, 31u) & 1 : 0;
  unsigned r = 0;
  for (unsigned i = 0; i < 32; ++i) r |= (i < length && first + i < 32 ? a >> (first + i) & 1 : sign) << i;
  return r;
}

__device__ unsigned insert(unsigned a, unsigned into, unsigned first, unsigned length) {
  first &= 255, length &= 255;
  for (unsigned i = 0; i < length && first + i < 32; ++i)
    into = into & ~(1u << (first + i)) | (a >> i & 1) << (first + i);
  return into;
}

__device__ void check(unsigned a, unsigned b, unsigned c) {
  const int s = a, t = b;
  const u64 ab = (u64)b << 32 | a;
  WORD("add.s32 %0, %1, -5;", a - 5)
  WORD("sub.sat.s32 %0, %1, %2;", max(min((long long)s - t, 0x7fffffffll), -0x80000000ll))
  WORD("mul.hi.s32 %0, %1, %2;", (long long)s * t >> 32)
  WORD("mad.lo.u32 %0, %1, %2, %3;", a * b + c)
  WORD("min.s32 %0, %1, %2;", s < t ? s : t)
  WORD("max.u32 %0, %1, %2;", a > b ? a : b)
  WORD("abs.s32 %0, %1;", s < 0 ? -a : a)
  WORD("div.s32 %0, %1, 7;", s / 7)
  WORD("rem.u32 %0, %1, 0x1F;", a % 31)
  WIDE("mul.wide.s32 %0, %2, %3;", (long long)s * t)
  WIDE("mad.wide.u32 %0, %2, %3, %1;", (u64)a * b + ab)
  WORD("add.cc.u32 %0, %1, %2; addc.cc.u32 %0, %3, %2; addc.u32 %0, 0, 0;", ((u64)c << 32 | a) > ~((u64)b << 32 | b))
  WORD("sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %2; subc.u32 %0, 0, 0;", -(((u64)c << 32 | a) < ((u64)b << 32 | b)))
  WORD("mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0;", ((u64)a * b + c) >> 32)

  WORD("shl.b32 %0, %1, %2;", b < 32 ? a << b : 0)
  WORD("shr.s32 %0, %1, %2;", s >> min(b, 31u))
  WIDE("shr.u64 %0, %1, %3;", b < 64 ? ab >> b : 0)
  WORD("shf.l.wrap.b32 %0, %1, %2, %3;", ab << c % 32 >> 32)
  WORD("shf.r.clamp.b32 %0, %1, %2, %3;", ab >> min(c, 32u))
  WORD("lop3.b32 %0, %1, %2, %3, (0xe8 + 2);", a & b | c)
  WORD("bfe.u32 %0, %1, %2, %3;", field(a, b, c, false))
  WORD("bfe.s32 %0, %1, %2, %3;", field(a, b, c, true))
  WORD("bfe.s32 %0, %1, 4, 4;", field(a, 4, 4, true))
  WORD("bfi.b32 %0, %1, %2, 5, %3;", insert(a, b, 5, c))
  WORD("bfi.b32 %0, %1, %2, %3, 7;", insert(a, b, c, 7))
  WORD("bfind.s32 %0, %1;", 31 - __clz(s < 0 ? ~s : s))
  WORD("bfind.shiftamt.u32 %0, %1;", a == 0 ? -1 : __clz(a))
  WORD("prmt.b32 %0, %1, %2, 0xb407;", b >> 24 | (a & 255) << 8 | (b & 255) << 16 | (s < 0 ? 0xff000000 : 0))
  WORD("dp4a.u32.s32 %0, %1, 0x01ff0002, %3;", c + 2 * (a & 255) - (a >> 16 & 255) + (a >> 24))
  WORD("{ .reg .b16 h<2>; mov.b32 {h0, h1}, %1; mov.b32 %0, {h1, h0}; }", a << 16 | a >> 16)

  WORD("{ .reg .pred p, q; setp.lt.s32 p|q, %1, %2; @q mov.u32 %0, 1; @!q mov.u32 %0, %3; }", s < t ? c : 1)
  WORD("{ .reg .pred p; setp.ne.u32 p, %3, 0; setp.hs.and.u32 p, %1, %2, !p; selp.b32 %0, 3, 4, p; }",
       a >= b && !c ? 3 : 4)
  WORD("set.gt.u32.s32 %0, %1, %2;", -(s > t))
  WORD(
      "{ .reg .pred p; .reg .u32 t; mov.u32 %0, 0; mov.u32 t, %1; AGAIN: setp.eq.u32 p, t, 0; @p bra DONE; "
      "shr.u32 t, t, 8; add.u32 %0, %0, 1; bra AGAIN; DONE: }",
      (39 - __clz(a)) / 8)

  const float x = s % 1000 / 4.0f, y = t % 41 / 8.0f;
  WORD("cvt.s32.s8 %0, %1;", (signed char)a)
  WIDE("cvt.s64.s32 %0, %2;", s)
  REAL("cvt.rn.f32.u32 %0, %3;", c)
  REAL("cvt.rmi.f32.f32 %0, %2;", floorf(y))
  REAL("{ .reg .s32 t; cvt.rni.s32.f32 t, %2; cvt.rn.f32.s32 %0, t; }", rintf(y))
  REAL("{ .reg .b32 t; .reg .b16 l, h; cvt.rn.f16x2.f32 t, %1, %2; mov.b32 {l, h}, t; cvt.f32.f16 %0, l; }", y)
  REAL("fma.rn.f32 %0, %1, %2, 0f3F800000;", x * y + 1)
  REAL("add.sat.f32 %0, %2, 0.25;", y > 0.75f ? 1 : y < -0.25f ? 0 : y + 0.25f)
  REAL("abs.f32 %0, %2;", y < 0 ? -y : y)
}

__device__ void edges(unsigned c) {
  const unsigned a = 0x7fc00000 + c, b = 0;
  const u64 ab = (u64)0x7ff80000 << 32 | c;
  const float x = c + 1, y = 0x1p-130f;
  WORD("cvt.rzi.s32.f32 %0, %1;", 0)
  WIDE("cvt.rzi.u64.f32 %0, %2;", 1ull << 63)
  WIDE("{ .reg .s32 t; cvt.rni.s32.f64 t, %1; cvt.u64.u32 %0, t; }", 0x80000000)
  WORD("max.f32 %0, 0f80000000, %2;", 0)
  REAL("add.rp.f32 %0, %1, %2;", nextafterf(x, 99))
  REAL("add.ftz.f32 %0, %2, %2;", 0)
  REAL("mul.ftz.f32 %0, %1, 0f00000400;", 0)
  REAL("{ .reg .pred p; setp.gt.ftz.f32 p, %2, 0f00000000; selp.f32 %0, 1.0, 2.0, p; }", 2)
  REAL("{ .reg .b16 h; cvt.rp.f16.f32 h, %2; cvt.f32.f16 %0, h; }", 0x1p-24f)
  REAL("div.approx.f32 %0, 0f7f000000, 0f7f000000;", 0)
}

__global__ void kernel() {
  edges(threadIdx.x);
  for (unsigned n = 0; n < 10; ++n)
    check(sample(threadIdx.x + n / 8 * 16), sample(n), sample(n * 5 % 13 + threadIdx.x % 2));
}

int main() {
  kernel<<<1, 8>>>();
  return cudaDeviceSynchronize();
}
