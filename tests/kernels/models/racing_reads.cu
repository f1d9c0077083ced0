// gpubmc: --kernel twice --grid 2 --block 1 --check assertion => verified
// gpubmc: --kernel twice --grid 2 --block 1 --check assertion --model ptx => assertion
// gpubmc: --kernel twice --grid 2 --block 1 --check assertion --model ptx --engine dpor => inconclusive "race"
// gpubmc: --kernel halves --grid 3 --block 1 --check assertion --model ptx => verified
// gpubmc: --kernel halves --grid 3 --block 1 --model ptx --no-reduce => data-race
// gpubmc: --kernel any_positive --grid 4 --block 64 --check assertion --model ptx => verified
// A proof under scoped RC11 does not carry over past a race, unless nothing looks at the racy location.
__device__ int cell, found;
__device__ unsigned long long pair;

__global__ void twice() {
  if (blockIdx.x == 0) {
    cell = 1;
    return;
  }
  const int first = cell;
  __threadfence_block();
  assert(cell >= first);
}

__global__ void halves() {
  if (blockIdx.x < 2) {
    atomicExch(reinterpret_cast<unsigned*>(&pair) + blockIdx.x, 1);
    return;
  }
  assert((atomicOr(&pair, 0) & ~0x100000001ULL) == 0);
}

__global__ void any_positive(const int* values) {
  if (values[blockIdx.x * blockDim.x + threadIdx.x] > 0) found = 1;
}
