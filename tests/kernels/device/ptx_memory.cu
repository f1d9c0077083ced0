// Inline PTX has the order and the scope that it names.
// gpubmc: --kernel pass --grid 2 --arg flag=0 => verified
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="st.global.gpu.release.L2::evict_last.u32 [%0+4-4], 1;"' => verified
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="st.release.cta.u32 [%0], 1;"' => scope-race at 46,48 "has block scope"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="st.relaxed.gpu.u32 [%0], 1;"' => data-race at 45,56 "does not release"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="membar.gl; st.volatile.u32 [%0], 1;"' => verified
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="membar.cta; st.volatile.u32 [%0], 1;"' => data-race at 45,56 "this fence has block scope"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="fence.gpu; st.cg.u32 [%0], 1;"' => data-race
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="fence.sc.sys; atom.inc.u32 _, [%0], 9;"' => verified
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="red.release.gpu.or.b32 [%0], 1;"' => verified
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="atom.release.cta.exch.b32 _, [%0], 1;"' => scope-race
// gpubmc: --kernel reduction_acquires_nothing --grid 2 --arg flag=0 '-DUPDATE="atom.add.u32 _,"' => verified
// gpubmc: --kernel reduction_acquires_nothing --grid 2 --arg flag=0 => data-race at 63,71 "is a reduction"
// gpubmc: --kernel lock --grid 3 --arg flag=0 => verified
// gpubmc: --kernel vectors --block 2 --arg cells=zeros:8 => verified
// gpubmc: --kernel vectors --block 2 --arg cells=zeros:12 -DSTEP=2 => invalid-access|data-race
// gpubmc: --kernel shared --block 4 => verified
// gpubmc: --kernel shared --block 5 => invalid-access at 98 "`even[4]`"
// gpubmc: --kernel shared --block 4 -DBARRIER= => data-race
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="trap;"' => assertion at 46 "a trap is reached"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="st.release.cluster.u32 [%0], 1;"' => scope-race
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="mbarrier.init.b64 [%0], 1;"' => invalid-access at 46 "another kind of memory"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="st.async.u32 [%0], 1;"' => error at 46 "`st.async.u32` in inline assembly"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="st.relaxed.u32 [%0], 1;"' => error at 46 "`st.relaxed.u32` in inline assembly"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="st.u32 [%0, 1;"' => error at 46 "`st.u32` with these operands"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="{ bra NOWHERE; }"' => error at 46 "a branch to `NOWHERE`"
// gpubmc: --kernel pass --grid 2 --arg flag=0 '-DSEND="} {"' => error at 46 "braces do not match"
#include <cassert>

#ifndef SEND
#define SEND "st.release.gpu.u32 [%0], 1;"
#endif
#ifndef UPDATE
#define UPDATE "red.add.u32"
#endif
#ifndef STEP
#define STEP 4
#endif
#ifndef BARRIER
#define BARRIER "bar.sync 0;"
#endif

__global__ void pass(int* flag, int* cells) {
  if (blockIdx.x == 0) {
    cells[0] = 1;
    asm volatile(SEND ::"l"(flag) : "memory");
  } else {
    asm volatile(
        "{\n"
        ".reg .pred p; .reg .b32 seen;  // a comment; with a semicolon\n"
        "$L_wait%=: ld.acquire.gpu.global.b32 seen, [%0];\n"
        "nanosleep.u32 20; setp.eq.b32 p, seen, 0;\n"
        "@p bra.uni $L_wait%=;\n"
        "}" ::"l"(flag)
        : "memory");
    assert(cells[0] == 1);
  }
}

// The flag ends as 3 only if the exchange comes first, and then only the update lies between it and the fence.
__global__ void reduction_acquires_nothing(int* flag, int* cells) {
  if (blockIdx.x == 0) {
    cells[0] = 1;
    asm volatile("atom.release.gpu.exch.b32 _, [%0], 1;" ::"l"(flag) : "memory");
  } else {
    int seen;
    asm volatile(UPDATE " [%1], 2; fence.acq_rel.gpu; ld.relaxed.gpu.b32 %0, [%1];"
                 : "=r"(seen)
                 : "l"(flag)
                 : "memory");
    if (seen == 3) cells[1] = cells[0];
  }
}

__global__ void lock(int* flag, int* cells) {
  for (int old = 1; old != 0;)
    asm volatile("atom.acquire.gpu.cas.b32 %0, [%1], 0, 1;" : "=r"(old) : "l"(flag) : "memory");
  ++cells[0];
  asm volatile("st.release.gpu.b32 [%0], 0;" ::"l"(flag) : "memory");
}

__global__ void vectors(int* cells) {
  int *own = cells + STEP * threadIdx.x, a, b = 1;
  asm volatile("st.global.v4.s32 [%0], {1, %1, 3, -4};" ::"l"(own), "n"(-2) : "memory");
  asm volatile(
      "{ .reg .u64 t; cvta.to.global.u64 t, %2; .reg .s32 u; ld.global.ca.v2.s32 {%0, u}, [t+%3]; add.s32 %1, %1, u; }"
      : "=r"(a), "+r"(b)
      : "l"(own), "n"(8));
  assert(a == 3 && b == -3);
  asm volatile("ld.s8 %0, [%1+-4];" : "=r"(a) : "l"(own + 2));
  assert(a == -2);
}

__global__ void shared() {
  __shared__ int odd[4], even[4];
  const auto cell = [&](unsigned at) { return &(at % 2 ? odd : even)[at]; };
  const unsigned own = __cvta_generic_to_shared(cell(threadIdx.x));
  asm volatile("st.shared.u32 [%0], %1;" BARRIER ::"r"(own), "r"(threadIdx.x) : "memory");
  unsigned next;
  asm volatile("{ .reg .u64 w; .reg .u32 a; cvta.to.shared.u64 w, %1; cvt.u32.u64 a, w; ld.shared::cta.u32 %0, [a]; }"
               : "=r"(next)
               : "l"(cell((threadIdx.x + 1) % 4))
               : "memory");
  assert(next == (threadIdx.x + 1) % 4 && *cell(threadIdx.x) == threadIdx.x);
}
