// elect.sync picks one lane of those that come, and by default the lowest.
// gpubmc: --kernel one_leader --block 32 --arg mask=0xffffffff => verified
// gpubmc: --kernel one_leader --block 4 --arg mask=0xffffffff --strict-async => verified
// gpubmc: --kernel one_leader --block 8 --arg mask=0x64 --strict-async => verified
// gpubmc: --kernel lowest --block 8 --arg mask=0x64 => verified
// gpubmc: --kernel lowest --block 8 --arg mask=0x64 --strict-async => assertion
// gpubmc: --kernel lowest --block 4 --arg mask=0xffffffff --strict-async => assertion
__device__ bool elect(unsigned mask, unsigned& leader) {
  unsigned is_elected;
  asm volatile("{ .reg .pred p; elect.sync %0|p, %2; selp.u32 %1, 1, 0, p; }"
               : "=r"(leader), "=r"(is_elected)
               : "r"(mask));
  return is_elected;
}

__global__ void one_leader(unsigned mask) {
  if ((mask >> threadIdx.x & 1) == 0) return;
  unsigned first, second;
  assert(elect(mask, first) == (first == threadIdx.x));
  elect(mask, second);
  assert(first == second && first < blockDim.x && (mask >> first & 1) != 0);
}

__global__ void lowest(unsigned mask) {
  unsigned leader;
  if ((mask >> threadIdx.x & 1) != 0 && elect(mask, leader)) assert(leader == __ffs(mask) - 1);
}
