// Inputs that the solver has to reason about, and loops that depend on them.
// gpubmc: --engine smt --kernel scatter --block 4 => data-race
// gpubmc: --engine smt --kernel scatter --block 4 --arg to=3,1,0,2 => verified
// gpubmc: --engine smt --kernel strided --block 3 --arg stride=1..1000 => verified
// gpubmc: --engine smt --kernel strided --block 3 --arg stride=-5..5 --no-reduce=probe => data-race
// gpubmc: --engine smt --kernel needle --block 2 => assertion at 37
// gpubmc: --engine smt --kernel same_cell --block 1 => verified
// gpubmc: --engine smt --kernel lookup --block 1 --arg at=0..7 --arg table=any:8 => verified
// gpubmc: --engine smt --kernel lookup --block 1 --arg at=0..8 --arg table=any:8 => invalid-access at 43 "`table[8]`"
// gpubmc: --engine smt --kernel count_up --block 1 --arg n=0..9 => verified
// gpubmc: --engine smt --kernel count_up --block 1 --arg n=0..9 --unroll 8 => inconclusive at 47 "beyond its bound of 8 iterations"
// gpubmc: --engine smt --kernel count_up --block 1 --arg n=0..9 --unroll 9 => verified
// gpubmc: --engine smt --kernel count_up --block 1 --arg n=0..12 => assertion at 48
// gpubmc: --engine smt --kernel repeatable --block 1 => verified
// gpubmc: --engine smt --kernel square --block 1 => inconclusive at 56 "rests on floating-point results"
// gpubmc: --engine smt --kernel assumed --block 1 --arg n=0..9 => verified
// gpubmc: --engine smt --kernel assumed --block 1 --arg n=0..3 => inconclusive "an assumption fails in every execution"
// gpubmc: --engine smt --kernel uneven_barrier --block 2 --arg n=2..9 => verified
// gpubmc: --engine smt --kernel uneven_barrier --block 2 --arg n=1..9 => barrier-divergence at 65 "which has exited"
// gpubmc: --engine smt --kernel uneven_barrier --block 2 --arg n=1..9 --allow-early-exit => verified
// gpubmc: --engine smt --kernel matrix --grid 2,2 --block 16,16 --arg width=1..4096 => verified
// gpubmc: --engine smt --kernel matrix --block 4,4 --arg width=3..4096 -DSLACK=1 --no-reduce=probe => data-race
// gpubmc: --engine smt --kernel matrix --block 2,8 --no-reduce=probe => data-race
// gpubmc: --engine smt --kernel checked_index --grid 8 --block 256 => verified
// gpubmc: --engine smt --kernel checked_index --block 2 -DSLACK=1 => invalid-access
// gpubmc: --kernel assumed_of_thread --block 2 --arg n=0..9 => verified
#include <cassert>

#ifndef SLACK
#define SLACK 0
#endif

__global__ void scatter(const int* to, int* out) { out[to[threadIdx.x]] = 1; }

__global__ void strided(int* out, int stride) { out[static_cast<int>(threadIdx.x) * stride] = 1; }

__global__ void needle(const unsigned* in) { assert((in[threadIdx.x] ^ in[5]) != 0xbadc0de); }

__global__ void same_cell(const int* in, int a, int b) {
  if (a == b) assert(in[a] == in[b]);
}

__global__ void lookup(const int* table, int at, int* out) { *out = table[at]; }

__global__ void count_up(int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += 2;
  assert(sum < 22);
}

__global__ void repeatable(const float* in, int a, int b) {
  if (a == b) assert(!(in[a] * 3 < in[b] * 3));
}

// True, but not to one who does not know what a product is.
__global__ void square(float x) { assert(!(x * x + 1 < 0.5F)); }

__global__ void assumed(int n) {
  __builtin_assume(n > 3);
  assert(n != 2);
}

__global__ void uneven_barrier(int n) {
  if (static_cast<int>(threadIdx.x) >= n) return;
  __syncthreads();
}

// At any width at all, the product can wrap.
__global__ void matrix(int* out, int width) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width + SLACK) out[row * width + column] = 1;
}

__device__ int bins[64];

__global__ void checked_index(const int* in) {
  const int bin = in[blockIdx.x * blockDim.x + threadIdx.x];
  if (bin >= 0 && bin < 64 + SLACK) atomicAdd(&bins[bin], 1);
}

__global__ void assumed_of_thread(unsigned n) {
  __builtin_assume(n > threadIdx.x);
  assert(n != 0);
}
