// Addresses and trip counts that are unknown data.
// gpubmc: --kernel count --grid 500000 --block 256 --arg bins=zeros:256 => verified
// gpubmc: --kernel count --grid 500000 --block 256 --arg bins=zeros:255 => invalid-access at 15
// gpubmc: --kernel count --grid 500000 --block 256 -DADD=atomicAdd_block => scope-race at 15
// gpubmc: --kernel segments --grid 500000 --block 256 => verified
// gpubmc: --kernel largest --grid 500000 --block 256 => verified
// gpubmc: --kernel converges --grid 500000 --block 256 => verified
// gpubmc: --kernel waits --grid 500000 --block 256 --engine summary => inconclusive
#ifndef ADD
#define ADD atomicAdd
#endif
#define RANK (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void count(const unsigned char* keys, int* bins) {
  ADD(&bins[keys[RANK]], 1);  // of any key
}

__global__ void segments(const int* starts, const float* values, float* sums) {
  float sum = 0;
  for (int at = starts[RANK]; at < starts[RANK + 1]; ++at) sum += values[at];
  sums[RANK] = sum;
}

__global__ void largest(const float* values, int* best) {
  for (int seen = 0, expected; __int_as_float(seen) < values[RANK];) {
    seen = atomicCAS(best, expected = seen, __float_as_int(values[RANK]));
    if (seen == expected) break;
  }
}

__global__ void converges(float* values, int* steps) {
  int taken = 0;
  for (float x = values[RANK]; x > 1; x = x / 2) ++taken;
  steps[RANK] = taken;
}

// Counting the tries does not make a wait end.
__global__ void waits(int* flag, int* tries) {
  int taken = 0;
  while (atomicAdd(flag, 0) == 0) ++taken;
  tries[RANK] = taken;
}
