// What --warps assumes.
// gpubmc: --kernel masks --block 40 --warps converged => verified
// gpubmc: --kernel masks --block 40 --warps lock-step => verified
// gpubmc: --kernel voters --block 4 --arg in=any:4 --warps converged => verified
// gpubmc: --kernel largest --block 32 --arg in=any:64 --warps lock-step => verified
// gpubmc: --kernel largest --block 32 --arg in=any:64 --warps converged => data-race
// gpubmc: --kernel largest --block 32 --arg in=any:64 --warps lock-step --warp-size 16 => data-race
// gpubmc: --kernel largest --block 32 --arg in=any:64 --warps lock-step -DRESULT=true => data-race
// gpubmc: --kernel leaves --block 4 --warps lock-step => verified
// gpubmc: --kernel in_turn --block 4 --warps lock-step => verified
#include <cassert>

#ifndef RESULT
#define RESULT threadIdx.x == 0
#endif

__global__ void masks() {
  const unsigned lane = threadIdx.x % 32, present = threadIdx.x < 32 ? ~0u : 0xff;
  assert(__activemask() == present);
  if (lane == 7) return;
  if (lane < 2 || lane == 5) {
    assert(__activemask() == 0x23);
  } else {
    assert(__activemask() == (present & ~0xa3));
  }
  unsigned last = 0;
  for (unsigned round = 0; round < lane % 4; ++round) {
    if (lane >= 4) continue;
    last = __activemask();
  }
  assert(last == (lane == 0 || lane >= 4 ? 0 : 0xf >> lane << lane));
  assert(__activemask() == (present & ~0x80));
}

__global__ void voters(const int* in) {
  const unsigned chosen = __ballot_sync(0xf, in[threadIdx.x] > 0);
  if (in[threadIdx.x] > 0) assert(__activemask() == chosen);
}

__global__ void largest(const int* in, int* out) {
  __shared__ int best[64];
  best[threadIdx.x] = in[threadIdx.x];
  best[threadIdx.x + 32] = in[threadIdx.x + 32];
  for (int step = 32; step > 0; step /= 2) {
    if (best[threadIdx.x] < best[threadIdx.x + step]) best[threadIdx.x] = best[threadIdx.x + step];
  }
  if (RESULT) *out = best[0];
}

__global__ void leaves(int* out) {
  __shared__ int ranks[4];
  ranks[threadIdx.x] = threadIdx.x;
  if (threadIdx.x == 0) *out = ranks[1];
}

__global__ void in_turn(int* total) {
  for (unsigned waiting = 0xf; waiting != 0; waiting &= waiting - 1) {
    if (threadIdx.x == __ffs(waiting) - 1) ++*total;
  }
}
