// PTX's arithmetic gives what a GPU gives.
#include "digest.cuh"

#define ON_SAMPLES(...) \
  for (unsigned n = 0; n < 12; ++n) { \
    const unsigned a = sample(threadIdx.x + n / 8 * 16), b = sample(n), c = sample(n * 5 % 13 + threadIdx.x % 2); \
    __VA_ARGS__ \
  }
#define WORD(text) { unsigned r; asm(text : "=&r"(r) : "r"(a), "r"(b), "r"(c)); d.add(r); }
#define WIDE(text) { u64 r; asm(text : "=&l"(r) : "l"((u64)a << 32 | c), "l"((u64)b << 32 | a), "r"(b), "r"(c)); d.add(r); }
#define REAL(text) { float r; asm(text : "=&f"(r) : "f"((int)a / 64.0f), "f"((int)(b % 41 - 20) / 8.0f), "r"(c)); d.add(r); }

__global__ void kernel() {
  Digest d;
  ON_SAMPLES(WORD("add.s32 %0, %1, -5;") WORD("sub.sat.s32 %0, %1, %2;") WORD("mul.hi.s32 %0, %1, %2;")
             WORD("mad.lo.u32 %0, %1, %2, %3;") WORD("min.s32 %0, %1, %2;") WORD("max.u32 %0, %1, %2;")
             WORD("abs.s32 %0, %1;") WORD("neg.s32 %0, %1;") WORD("div.s32 %0, %1, 7;") WORD("rem.u32 %0, %1, 0x1F;")
             WIDE("mul.wide.s32 %0, %3, %4;") WIDE("mad.wide.u32 %0, %3, %4, %1;") WIDE("mul.hi.u64 %0, %1, %2;"))
  EXPECT(0);
  ON_SAMPLES(WORD("add.cc.u32 %0, %1, %2; addc.cc.u32 %0, %3, %2; addc.u32 %0, %0, 0;")
             WORD("mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0;"))
  EXPECT(0);
  ON_SAMPLES(WORD("sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %2; subc.u32 %0, %0, 0;"))
  EXPECT(0);
  ON_SAMPLES(WORD("shl.b32 %0, %1, %2;") WORD("shr.s32 %0, %1, %2;") WORD("shr.u32 %0, %1, %2;") WIDE("shr.s64 %0, %1, %3;")
             WORD("shf.l.wrap.b32 %0, %1, %2, %3;") WORD("shf.r.clamp.b32 %0, %1, %2, %3;")
             WORD("lop3.b32 %0, %1, %2, %3, (0xe8 + 2);") WORD("cnot.b32 %0, %1;") WORD("not.b32 %0, %1;"))
  EXPECT(0);
  ON_SAMPLES(WORD("bfe.u32 %0, %1, %2, %3;") WORD("bfe.s32 %0, %1, %2, %3;") WORD("bfe.s32 %0, %1, 28, 8;")
             WORD("bfe.s32 %0, %1, 4, 4;") WORD("bfi.b32 %0, %1, %2, 5, %3;") WORD("bfi.b32 %0, %1, %2, %3, 7;"))
  EXPECT(0);
  ON_SAMPLES(WORD("popc.b32 %0, %1;") WORD("clz.b32 %0, %1;") WORD("brev.b32 %0, %1;") WORD("bfind.s32 %0, %1;")
             WORD("bfind.shiftamt.u32 %0, %1;") WORD("prmt.b32 %0, %1, %2, %3;") WORD("dp4a.u32.s32 %0, %1, %2, %3;")
             WORD("{ .reg .b16 h<2>; mov.b32 {h0, h1}, %1; mov.b32 %0, {h1, h0}; }") WIDE("mov.b64 %0, {%3, %4};"))
  EXPECT(0);
  ON_SAMPLES(WORD("{ .reg .pred p, q; setp.lt.s32 p|q, %1, %2; @q mov.u32 %0, 1; @!q mov.u32 %0, %3; }")
             WORD("{ .reg .pred p; setp.ne.u32 p, %3, 0; setp.hs.and.u32 p, %1, %2, !p; selp.b32 %0, 3, 4, p; }")
             WORD("set.gt.u32.s32 %0, %1, %2;")
             WORD("{ .reg .pred p; .reg .u32 t; mov.u32 %0, 0; mov.u32 t, %1; AGAIN: setp.eq.u32 p, t, 0; @p bra DONE; "
                  "shr.u32 t, t, 8; add.u32 %0, %0, 1; bra AGAIN; DONE: }"))
  EXPECT(0);
  ON_SAMPLES(WORD("cvt.s32.s8 %0, %1;") WIDE("cvt.s64.s32 %0, %3;") WIDE("cvt.u64.u32 %0, %3;") REAL("cvt.rn.f32.u32 %0, %3;")
             REAL("cvt.rmi.f32.f32 %0, %2;") REAL("{ .reg .s32 t; cvt.rni.s32.f32 t, %2; cvt.rn.f32.s32 %0, t; }")
             REAL("{ .reg .b32 t; .reg .b16 l, h; cvt.rn.f16x2.f32 t, %1, %2; mov.b32 {l, h}, t; cvt.f32.f16 %0, l; }")
             REAL("fma.rn.f32 %0, %1, %2, 0f3F800000;") REAL("add.sat.f32 %0, %2, 0.25;") REAL("max.f32 %0, %1, %2;")
             REAL("div.rn.f32 %0, %1, %2;") REAL("sqrt.rn.f32 %0, %2;") REAL("abs.f32 %0, %2;"))
  EXPECT(0);
}

int main() {
  kernel<<<1, 8>>>();
  return cudaDeviceSynchronize();
}
