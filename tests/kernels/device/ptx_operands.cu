// Operands and architectures that PTX has rules for.
// gpubmc: --kernel literals --block 1 => verified
// gpubmc: --kernel as_local --block 1 => invalid-access "another kind of memory"
// gpubmc: --kernel as_constant --block 1 => invalid-access "another kind of memory"
// gpubmc: --kernel no_arrival --block 1 --arch sm_90 => invalid-access "is 0"
// gpubmc: --kernel fences --block 1 --arch sm_90 => verified
// gpubmc: --kernel fences --block 1 --arch sm_80 => error "--arch sm_90"
#include <cassert>

__global__ void literals() {
  float signalling;
  int one;
  asm("mov.f32 %0, 0f7F800001;" : "=f"(signalling));
  asm("mov.b32 %0, !0;" : "=r"(one));
  assert(__float_as_uint(signalling) == 0x7f800001 && one == 1);
}

__global__ void as_local(int* global) { asm volatile("st.local.u32 [%0], 1;" : : "l"(global) : "memory"); }

__global__ void as_constant(int* global) { asm volatile("ld.const.u32 %0, [%1];" : "=r"(global[1]) : "l"(global)); }

__global__ void no_arrival() {
  __shared__ unsigned long barrier;
  const unsigned address = __cvta_generic_to_shared(&barrier);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.shared.b64 _, [%0], 0;" : : "r"(address) : "memory");
}

__global__ void fences() { asm volatile("fence.proxy.async;" : : : "memory"); }
